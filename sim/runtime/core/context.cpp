#include "sim/runtime/core/context.hpp"

#include <bit>
#include <climits>
#include <set>
#include <system_error>
#include <thread>

#include <cstring>

#include "icd/between_tests.hpp"
#include "icd/checks.hpp"
#include "icd/faults/fault_injector.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/freed_svm.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/checks/host/hot_loops.hpp"
#include "sim/checks/host/leaks.hpp"
#include "sim/checks/host/program_memory.hpp"
#include "sim/checks/kernel/shadow_memory.hpp"
#include "sim/engine/rounding.hpp"
#include "sim/runtime/core/callback_thread.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/core/scheduler.hpp"
#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/core/text_fields.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

struct AddressPlan {
  // What an overrun must cross to reach the next allocation. Also their alignment.
  std::uint64_t gap;
  std::uint64_t end;
};

constexpr AddressPlan narrow_plan{std::uint64_t{1} << 12U, std::uint64_t{1} << 32U};
// Linux maps memory from the top of a larger space downwards, so SVM lies beyond the end.
constexpr AddressPlan wide_plan{std::uint64_t{1} << 20U, std::uint64_t{1} << 44U};

constexpr std::uint64_t widest_type = sizeof(cl_long16);

// Under the StateLock. A memory budget covers them together.
std::set<const Context*>& all_contexts = *new std::set<const Context*>;
const AtEndOfDriver forget_contexts([] { all_contexts.clear(); });

// Some drivers never refuse memory, but a budget must hold even so.
Status refuse_over_budget() {
  const Reaction reaction = Platform::get().profile().conduct.reactions_to(Rule::memory_fits_device).in(current_call);
  return reaction.action == Reaction::Action::skip ? Status(CL_MEM_OBJECT_ALLOCATION_FAILURE)
                                                   : refuse(Rule::memory_fits_device);
}

std::uint64_t next_start(const AddressPlan& plan, std::uint64_t address, std::uint64_t size) {
  return round_up(address + size + plan.gap, plan.gap);
}

bool can_share(const void* used, std::uint64_t size) {
  const auto alignment = static_cast<std::uint64_t>(behaviours().host_pointer_sharing_alignment);
  return alignment != 0 && to_word(used) % alignment == 0 && size % alignment == 0;
}

bool is_new_memory_zeroed() { return behaviours().new_memory_is_zeroed && !is_seeded(); }

// Junk is put in afterwards.
HostBlock::Contents new_contents() {
  return is_new_memory_zeroed() ? HostBlock::Contents::zeros : HostBlock::Contents::any;
}

bool is_coarse(cl_svm_mem_flags flags) { return (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0; }

bool has_device_copy(cl_svm_mem_flags flags, std::size_t size) {
  return is_coarse(flags) && (behaviours().coarse_svm_is_copied || is_copied_for_check("coarse_svm_is_copied", size));
}

HostView::Sharing sharing_of(bool is_shared, bool could_be_shared) {
  if (is_shared) {
    return HostView::Sharing::shared;
  }
  return could_be_shared ? HostView::Sharing::copied_for_check : HostView::Sharing::copied;
}

}  // namespace

// The extra byte keeps a pointer to the end from being the start of anything else.
SvmAllocation::SvmAllocation(cl_svm_mem_flags given_flags, std::size_t given_size, std::size_t alignment)
    : flags(given_flags),
      size(given_size),
      block(std::max(size + 1, alignment), new_contents(), std::max<std::size_t>(alignment, widest_type)),
      device_copy(has_device_copy(flags, size) ? HostBlock(size, new_contents()) : HostBlock()) {
  // The program may touch it with no further call.
  for (HostBlock* each : {&block, &device_copy}) {
    if (each->data() != nullptr && !is_new_memory_zeroed()) {
      each->put_junk(size, 0);
    }
  }
  if (is_enabled(Check::uninitialised) && (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0) {
    shadow = std::make_shared<ShadowMemory>(device_data(), size, false);
  }
}

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
                 ErrorCallback callback, bool lists_devices)
    : devices_(std::move(devices)),
      properties_(std::move(properties)),
      error_callback_(callback),
      lists_devices_(lists_devices),
      has_narrow_addresses_(
          any_device([](const Device& device) { return device.profile().number(CL_DEVICE_ADDRESS_BITS) == 32; })),
      base_alignment_(std::bit_ceil(std::max(greatest(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT, widest_type))) {
  for (const Ref<Device>& root : devices_.front()->platform().devices()) {
    if (any_device([&](const Device& device) { return device.is_part_of(*root); })) {
      capacity_ = saturated_sum(capacity_, root->profile().number(CL_DEVICE_GLOBAL_MEM_SIZE));
    }
  }
  const StateLock lock;
  all_contexts.insert(this);
}

// A driver that destroys objects on a thread of its own still waits for it when a context goes.
Context::~Context() {
  {
    const StateLock lock;
    all_contexts.erase(this);
  }
  if (!destructor_callbacks_.is_empty()) {
    tell_destruction(*this);
  }
  deliver_late_callbacks();
  if (destructor_callbacks_.post_if_late(handle())) {
    return;
  }
  const auto call = [this] { destructor_callbacks_.call(handle()); };
  if (behaviours().memory_destructors_on_caller || destructor_callbacks_.is_empty()) {
    call();
    return;
  }
  try {
    std::thread(call).join();
  } catch (const std::system_error&) {
    call();
  }
}

void Context::tell(std::string text, const Device& device) const {
  if (error_callback_.function == nullptr || text.empty() || is_catching_up()) {
    return;
  }
  const auto is_whole = [&](const Ref<Device>& own) { return device.is_part_of(*own); };
  text = filled(text, {{"device", std::string(device.profile().text(CL_DEVICE_NAME))},
                       {"index", std::to_string(std::ranges::find_if(devices_, is_whole) - devices_.begin())}});
  const StateLock lock;
  post_callback(lock, [callback = error_callback_, text = std::move(text)] {
    callback.function(text.c_str(), nullptr, 0, callback.user_data);
  });
}

bool Context::has_device(const Device& device) const {
  return lists_devices_ && any_device([&](const Device& own) { return device.is_part_of(own); });
}

std::uint64_t Context::greatest(cl_device_info query) const {
  std::uint64_t answer = 0;
  for (const Ref<Device>& device : devices_) {
    answer = std::max(answer, device->profile().number(query));
  }
  return answer;
}

Status Context::check_room(std::uint64_t size) const {
  if (FaultInjector& faults = FaultInjector::get(); faults.has_budget() && size != 0 && !is_catching_up()) {
    std::uint64_t bytes = size;
    for (const Context* context : all_contexts) {
      bytes = saturated_sum(bytes, context->bytes_used_);
    }
    if (faults.exceeds_budget(bytes)) {
      return refuse_over_budget();
    }
  }
  const std::uint64_t largest = saturated_product(capacity_, behaviours().largest_allocation_percent) / 100;
  return require(Rule::memory_fits_device, size <= largest && saturated_sum(bytes_used_, size) <= capacity_);
}

// Work that lags keeps the memory that the program has released, and a seed must not make it run out.
void Context::make_room(std::uint64_t size) const {
  constexpr std::uint64_t plenty = 256U << 20U;
  if (!is_seeded()) {
    return;
  }
  StateLock lock;
  const bool is_short = saturated_sum(bytes_used_, size) > std::min(capacity_ / 2, plenty);
  lock.unlock();
  if (is_short || FaultInjector::get().has_budget()) {
    run_lagging_work();
  }
}

Result<void*> Context::allocate_svm(cl_svm_mem_flags flags, std::size_t size, std::size_t alignment) {
  make_room(size);
  TRY(require(Rule::memory_has_addresses, size < wide_plan.end));
  const auto allocation = std::make_shared<const SvmAllocation>(flags, size, alignment);
  if (is_coarse(flags)) {
    allocation->watch.view =
        HostView::open(Region::linear(allocation->address(), size), to_word(allocation->device_data()),
                       sharing_of(allocation->device_copy.data() == nullptr, !behaviours().coarse_svm_is_copied), true);
  }
  StateLock lock;
  TRY(check_room(size));
  svm_.emplace(allocation->address(), allocation);
  bytes_used_ += size;
  svm_with_atomics_ += (flags & CL_MEM_SVM_ATOMICS) != 0 ? 1 : 0;
  lock.unlock();
  note_svm_for_leaks(*allocation);
  return allocation->block.data();
}

void Context::free_svm(void* pointer, CallStack freed_at) {
  StateLock lock;
  const auto freed = svm_.extract(to_word(pointer));
  if (freed) {
    bytes_used_ -= freed.mapped()->size;
    svm_with_atomics_ -= (freed.mapped()->flags & CL_MEM_SVM_ATOMICS) != 0 ? 1 : 0;
  }
  lock.unlock();
  if (freed) {
    note_svm_freed(freed.mapped(), freed_at);
  } else {
    check_stray_free(pointer, freed_at);
  }
}

std::shared_ptr<const SvmAllocation> Context::find_svm(const void* pointer) const {
  const StateLock lock;
  const auto after = svm_.upper_bound(to_word(pointer));
  if (after == svm_.begin()) {
    return nullptr;
  }
  const auto& allocation = std::prev(after)->second;
  return allocation->offset_of(pointer) <= allocation->size ? allocation : nullptr;
}

Reachable Context::reachable() const {
  Reachable found;
  StateLock lock;
  // With room for them all, no reference is dropped under the lock. Nor can a slot be reused while it is listed.
  found.memory.reserve(ranges_.size());
  found.allocations.reserve(ranges_.size() + svm_.size());
  for (const auto& [address, range] : ranges_) {
    if (Ref<Memory> buffer = range.buffer.lock()) {
      found.allocations.push_back(buffer->storage().allocation());
      found.memory.emplace_back(std::move(buffer));
    }
  }
  for (const auto& [address, allocation] : svm_) {
    found.allocations.push_back(allocation->allocation());
    found.svm.push_back(allocation);
  }
  lock.unlock();
  for (const Ref<Object>& buffer : found.memory) {
    static_cast<const Memory&>(*buffer).storage().prepare_for_use(0);
  }
  return found;
}

// `from` is clear of every range that starts before it.
std::optional<std::uint64_t> Context::first_gap(std::uint64_t from, std::uint64_t size) const {
  const AddressPlan& plan = has_narrow_addresses_ ? narrow_plan : wide_plan;
  if (size >= plan.end) {
    return std::nullopt;
  }
  for (auto next = ranges_.lower_bound(from); next != ranges_.end(); ++next) {
    if (next_start(plan, from, size) <= next->first) {
      return from;
    }
    from = next_start(plan, next->first, next->second.size);
  }
  return next_start(plan, from, size) <= plan.end ? std::optional(from) : std::nullopt;
}

// For first_gap. Narrow addresses are scattered only a little, so that the largest buffers still find room.
std::uint64_t Context::choose_start(Dice& dice) const {
  constexpr std::uint64_t narrow_spread = 16U << 20U;
  constexpr std::size_t most_in_narrow_spread = 256;
  if (has_narrow_addresses_ && ranges_.size() > most_in_narrow_spread) {
    return next_address_;
  }
  const AddressPlan& plan = has_narrow_addresses_ ? narrow_plan : wide_plan;
  const std::uint64_t start =
      first_global_address + plan.gap * dice.below((has_narrow_addresses_ ? narrow_spread : plan.end / 2) / plan.gap);
  const auto after = ranges_.lower_bound(start);
  return after == ranges_.begin()
             ? start
             : std::max(start, next_start(plan, std::prev(after)->first, std::prev(after)->second.size));
}

// Addresses are reused only when they run out, so that a pointer to a freed buffer leads nowhere.
std::optional<std::uint64_t> Context::claim_addresses(std::uint64_t size) {
  const StateLock lock;
  std::uint64_t start = next_address_;
  std::uint64_t skew = 0;
  if (is_seeded()) {
    Dice dice = next_shared_dice(Topic::device_addresses);
    start = choose_start(dice);
    skew = base_alignment_ * dice.below(std::max<std::uint64_t>(narrow_plan.gap / base_alignment_, 1));
  }
  std::optional<std::uint64_t> address = first_gap(start, saturated_sum(size, skew));
  if (!address) {
    address = first_gap(first_global_address, saturated_sum(size, skew));
  }
  if (address) {
    *address += skew;
    ranges_.emplace(*address, AddressRange{size, {}});
    next_address_ = next_start(has_narrow_addresses_ ? narrow_plan : wide_plan, *address, size);
  }
  return address;
}

void Context::free_addresses(std::uint64_t address) {
  const StateLock lock;
  ranges_.erase(address);
}

Result<std::unique_ptr<Storage>> Storage::create(Context& context, std::uint64_t size) {
  std::unique_ptr<Storage> storage(new Storage(context, size, nullptr));
  storage->find_room(HostBlock::Contents::zeros);
  TRY(storage->claim(size));
  return storage;
}

Result<std::unique_ptr<Storage>> Storage::for_object(Context& context, std::uint64_t size, cl_mem_flags flags,
                                                     void* used) {
  context.make_room(size);
  std::unique_ptr<Storage> storage(new Storage(context, size, static_cast<char*>(used)));
  storage->svm_ = used == nullptr ? nullptr : context.find_svm(used);
  if (storage->svm_) {
    storage->address_ = to_word(used);
    storage->data_ = storage->svm_->device_data() + storage->svm_->offset_of(used);
    storage->unclaimed_ = size + 1;
    storage->shadow_ = storage->svm_->shadow;
    return storage;
  }
  storage->cost_per_byte_ = (flags & CL_MEM_ALLOC_HOST_PTR) != 0 ? behaviours().host_allocation_cost : 1;
  const bool meets_leftovers = storage->would_meet_leftovers();
  const bool is_zeroed = is_new_memory_zeroed();
  storage->find_room_for_object(flags, meets_leftovers && is_zeroed ? HostBlock::Contents::leftovers : new_contents());
  storage->is_new_ =
      !is_zeroed && used == nullptr && storage->block_ && !(meets_leftovers && storage->block_->has_leftovers());
  if (is_enabled(Check::uninitialised) && storage->data_ != nullptr) {
    const bool is_set = used != nullptr || (flags & CL_MEM_COPY_HOST_PTR) != 0;
    storage->shadow_ = std::make_shared<ShadowMemory>(storage->data_, size, is_set);
  }
  const bool cannot_hold_copy = (flags & CL_MEM_COPY_HOST_PTR) != 0 && storage->data_ == nullptr;
  if (!behaviours().allocates_at_first_use || cannot_hold_copy) {
    TRY(storage->claim(size));
  }
  return storage;
}

Storage::~Storage() {
  if (address_ == 0 || svm_) {
    return;
  }
  StateLock lock;
  context_->bytes_used_ -= cost_;
  context_->small_objects_ -= unclaimed_ != 0 && is_small() ? 1 : 0;
  lock.unlock();
  if (block_ && !is_new_ && would_meet_leftovers()) {
    block_->leave_contents();
  }
  context_->free_addresses(address_);
}

void Storage::find_room(HostBlock::Contents contents, bool may_share) {
  address_ = context_->claim_addresses(size_).value_or(0);
  if (address_ != 0) {
    data_ = used_ != nullptr && may_share && can_share(used_, size_)
                ? used_
                : block_.emplace(size_, contents, context_->base_alignment()).data();
  }
}

void Storage::find_room_for_object(cl_mem_flags flags, HostBlock::Contents contents) {
  // Kernels leave nothing in a read-only object to go stale, and its memory may not be writable.
  const bool is_copied = used_ != nullptr && (flags & CL_MEM_READ_ONLY) == 0 &&
                         is_copied_for_check("host_pointer_sharing_alignment", size_) &&
                         can_read_now(to_word(used_), size_);
  find_room(contents, !is_copied);
  if (used_ != nullptr && data_ != nullptr && is_enabled(Check::host_pointer)) {
    const bool is_watched = count_current_call().is_watched || is_copied;
    (is_watched ? watch_.view : watch_.unwatched_view) =
        HostView::open(Region::linear(to_word(used_), size_), to_word(data_),
                       sharing_of(data_ == used_, can_share(used_, size_)), false, is_watched);
  }
}

void Storage::settle_contents(std::optional<std::uint64_t> expected_use) {
  std::call_once(settling_, [&] {
    if (expected_use && block_) {
      block_->put_junk(size_, *expected_use);
    }
    is_new_ = false;
  });
}

Status Storage::claim_more(std::uint64_t bytes) {
  bytes = std::min(bytes, size_);
  const std::uint64_t cost = saturated_product(bytes, cost_per_byte_);
  StateLock lock;
  const std::uint64_t more = cost - std::min(cost, cost_);
  TRY(context_->check_room(more));
  TRY(require(Rule::memory_has_addresses, data_ != nullptr));
  context_->bytes_used_ += more;
  cost_ += more;
  lock.unlock();
  if (used_ != nullptr && used_ != data_) {
    std::call_once(upload_, [&] {
      // If the program has freed it, the check says so when the command runs.
      if (!watch_.view || can_read_now(to_word(used_), size_)) {
        std::memcpy(data_, used_, size_);
      }
    });
  }
  lock.lock();
  context_->small_objects_ += unclaimed_ == 0 && is_small() ? 1 : 0;
  unclaimed_ = std::max(unclaimed_.load(), bytes + 1);
  return {};
}

bool Storage::is_small() const { return std::cmp_less_equal(size_, behaviours().largest_reused_memory); }

// A driver may cut small objects from one large block, and hand that back to be cleared when the last one goes.
bool Storage::would_meet_leftovers() const {
  if (!is_small() || is_seeded()) {
    return false;
  }
  const StateLock lock;
  return !behaviours().memory_reuse_needs_neighbour || context_->small_objects_ != 0;
}

void Storage::make_reachable(const Memory& buffer) {
  if (address_ != 0 && !svm_) {
    const StateLock lock;
    context_->ranges_.at(address_).buffer = buffer;
  }
}

}  // namespace clmimic::sim

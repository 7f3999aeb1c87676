#include "sim/runtime/core/object.hpp"

#include <array>
#include <deque>

#include "icd/file.hpp"
#include "icd/leak_checker.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/released.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/reactions.hpp"
#include "sim/runtime/core/state_lock.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

// Only addresses are reserved. Fewer slots are used where a limit on those leaves no room.
constexpr std::size_t most_slots = std::size_t{1} << 24U;
constexpr std::size_t fewest_slots = std::size_t{1} << 16U;
// A stale handle stays invalid until at least this many other objects of its sort have been destroyed.
constexpr std::size_t slots_kept_free = std::size_t{1} << 15U;
// A leak checker reads every slot that it is told of.
constexpr std::size_t slots_announced_at_once = fewest_slots;

const cl_icd_dispatch* the_dispatch = nullptr;
LeakChecker leak_checker;
HandleSlot* slots = nullptr;
std::size_t slot_count = 0;
// Under the StateLock. The oldest is first.
std::size_t slots_used = 0;
// The first ones, which were a replay's. They are never used again.
std::size_t slots_adopted = 0;
std::array<std::deque<HandleSlot*>, 2>* all_free_slots = nullptr;

// Events have their own, as a program may make one for each command.
std::deque<HandleSlot*>& free_slots_for(unsigned kind) { return (*all_free_slots)[kind == event_handle ? 1 : 0]; }

HandleSlot& take_slot(HandleKind kind) {
  if (is_taking_over() && !impositions.handles->empty()) [[unlikely]] {
    const Word imposed = impositions.handles->back();
    impositions.handles->pop_back();
    if (imposed != 0) {
      return *from_word<HandleSlot*>(imposed);
    }
  }
  const StateLock lock;
  std::deque<HandleSlot*>& free_slots = free_slots_for(kind);
  if (free_slots.size() <= slots_kept_free && slots_used < slot_count) {
    if (slots_used % slots_announced_at_once == 0) {
      leak_checker.add_roots(&slots[slots_used], slots_announced_at_once * sizeof(HandleSlot));
    }
    HandleSlot& slot = slots[slots_used++];
    slot.dispatch = the_dispatch;
    return slot;
  }
  if (free_slots.empty()) {
    throw std::bad_alloc();
  }
  HandleSlot& slot = *free_slots.front();
  free_slots.pop_front();
  return slot;
}

HandleSlot* slot_at(const void* handle) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(slots);
  const bool is_slot = offset < slot_count * sizeof(HandleSlot) && offset % sizeof(HandleSlot) == 0;
  return is_slot ? &slots[offset / sizeof(HandleSlot)] : nullptr;
}

// Adds one or minus one, unless the count is zero.
bool change_unless_zero(std::atomic<std::uint32_t>& count, int change) {
  std::uint32_t seen = count.load(std::memory_order_relaxed);
  while (seen != 0 && !count.compare_exchange_weak(seen, seen + change, std::memory_order_acquire)) {
  }
  return seen != 0;
}

void begin_handles(const cl_icd_dispatch& dispatch) {
  the_dispatch = &dispatch;
  leak_checker = LeakChecker::find();
  all_free_slots = new std::array<std::deque<HandleSlot*>, 2>;
}

}  // namespace

void adopt_handles(const cl_icd_dispatch& dispatch, std::span<char> room, std::size_t used) {
  begin_handles(dispatch);
  slots = reinterpret_cast<HandleSlot*>(room.data());
  slot_count = room.size() / sizeof(HandleSlot);
  slots_used = slots_adopted = used;
  for (std::size_t first = 0; first < used; first += slots_announced_at_once) {
    leak_checker.add_roots(&slots[first], slots_announced_at_once * sizeof(HandleSlot));
  }
}

void open_handles(const cl_icd_dispatch& dispatch) {
  begin_handles(dispatch);
  for (std::size_t count = most_slots; slots == nullptr; count /= 4) {
    try {
      const auto* pages = new clmimic::Mapping(count * sizeof(HandleSlot));
      abandon(pages);
      slots = reinterpret_cast<HandleSlot*>(pages->data());
      slot_count = count;
    } catch (const SystemFailure&) {
      if (count <= fewest_slots) {
        throw;
      }
    }
  }
}

Object::Object(HandleKind kind) : slot_(take_slot(kind)) {
  slot_.object = this;
  slot_.kind.store(kind, std::memory_order_relaxed);
  slot_.generation.store(slot_.generation + 1, std::memory_order_relaxed);
  slot_.made_at = current_call_stack();
  slot_.was_released.store(false, std::memory_order_relaxed);
  slot_.is_lent.store(false, std::memory_order_relaxed);
  slot_.forks_before = forks_so_far;
}

Object::~Object() {
  const StateLock lock;
  if (&slot_ >= slots + slots_adopted) {
    free_slots_for(slot_.kind).push_back(&slot_);
  }
}

void Object::retain_for_program() const {
  retain();
  slot_.program_references.fetch_add(1, std::memory_order_relaxed);
}

bool Object::release_for_program() const {
  if (!change_unless_zero(slot_.program_references, -1)) {
    return false;
  }
  if (!is_held_by_program()) {
    slot_.released_at.store(current_call_stack(), std::memory_order_relaxed);
    slot_.was_released.store(true, std::memory_order_relaxed);
  }
  release();
  return true;
}

Object* retain_by_handle(const void* handle, unsigned kinds) {
  HandleSlot* slot = slot_at(handle);
  if (slot == nullptr || !change_unless_zero(slot->references, 1)) {
    return nullptr;
  }
  if ((slot->kind.load(std::memory_order_relaxed) & kinds) == 0) {
    slot->object->release();
    return nullptr;
  }
  return slot->object;
}

bool admits_unheld(const void* handle, const Object* object) {
  if (const HandleSlot* slot = slot_at(handle); slot != nullptr && slot->was_released.load(std::memory_order_relaxed)) {
    check_unheld_handle(*slot);
  }
  // Root devices have no references, and an event's callback may ask about it.
  constexpr unsigned never_ending = platform_handle | device_handle | event_handle | user_event_handle;
  return object != nullptr && ((object->slot().kind & never_ending) != 0 || !behaviours().handles_end_at_release);
}

void lend(const void* handle) {
  HandleSlot* slot = slot_at(handle);
  if (slot != nullptr && !slot->is_lent.load(std::memory_order_relaxed) && !is_own_query()) {
    slot->is_lent.store(true, std::memory_order_relaxed);
  }
}

HandleState state_of(const void* handle, unsigned kinds) {
  constexpr unsigned memory = buffer_handle | image_handle;
  const HandleSlot* slot = slot_at(handle);
  if (slot == nullptr) {
    return handle == nullptr ? HandleState::null : HandleState::foreign;
  }
  if (slot->references == 0) {
    return HandleState::dead;
  }
  return (slot->kind & ((kinds & memory) != 0 ? memory : kinds)) == 0 ? HandleState::other_kind
                                                                      : HandleState::right_kind;
}

Status refuse_handle(const void* handle, unsigned kinds, Rule validity, bool is_first) {
  const HandleState state = state_of(handle, kinds);
  TRY(require(Rule::handle_is_object, state != HandleState::foreign));
  if (state == HandleState::dead) {
    const Rule if_first =
        slot_at(handle)->kind == user_event_handle ? Rule::user_event_alive : Rule::first_handle_alive;
    TRY(refuse(is_first ? if_first : Rule::later_handle_alive));
  }
  TRY(require(Rule::handle_is_of_kind, state != HandleState::other_kind));
  return refuse(validity);
}

Status release_by_program(const Object& object, Rule validity) {
  if (object.release_for_program()) {
    return {};
  }
  TRY(refuse(Rule::release_has_reference));
  return refuse(validity);
}

std::vector<Ref<Object>> living_objects(unsigned kinds) {
  StateLock lock;
  const std::size_t count = slots_used;
  lock.unlock();
  std::vector<Ref<Object>> found;
  for (std::size_t index = 0; index < count; ++index) {
    if (Object* object = retain_by_handle(&slots[index], kinds)) {
      found.push_back(Ref<Object>::adopt(object));
    }
  }
  return found;
}

}  // namespace clmimic::sim

#include "sim/runtime/takeover/takeover.hpp"

#include <cstring>

#include "icd/findings/stack_table.hpp"
#include "sim/checks/host/command_watch.hpp"
#include "sim/checks/host/hot_loops.hpp"
#include "sim/checks/host/kernel_knowledge.hpp"
#include "sim/checks/host/unset_reads.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/core/command.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/programs/compiler_process.hpp"
#include "sim/runtime/programs/disk_cache.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

static_assert(sizeof(HandleSlot) == handle_size);

constexpr unsigned any_kind = ~0U;

template <typename T>
Ref<T> object_at(Word handle) {
  return Ref<T>::adopt(static_cast<T*>(retain_by_handle(from_word<const void*>(handle), T::kinds)));
}

HandleKind kind_of(const DeadHandle& dead) {
  switch (dead.kind) {
    case ObjectKind::memory:
      if (dead.type == CL_MEM_OBJECT_PIPE) {
        return pipe_handle;
      }
      return dead.type == CL_MEM_OBJECT_BUFFER ? buffer_handle : image_handle;
    case ObjectKind::event:
      return dead.type == CL_COMMAND_USER ? user_event_handle : event_handle;
    case ObjectKind::context:
      return context_handle;
    case ObjectKind::queue:
      return queue_handle;
    case ObjectKind::sampler:
      return sampler_handle;
    case ObjectKind::program:
      return program_handle;
    case ObjectKind::kernel:
      return kernel_handle;
    default:
      return device_handle;
  }
}

// All of the owner's bytes, and where `position` is among them.
std::optional<Location> locate_owner(Word owner, Word& position) {
  if (const Ref<Memory> memory = object_at<Memory>(owner)) {
    if (!memory->claim().ok()) {
      return std::nullopt;
    }
    const Region whole = is_image_type(memory->type()) ? static_cast<const Image&>(*memory).whole()
                                                       : Region::linear(0, memory->backed_size());
    return Location{whole.moved_to(to_word(memory->data())), memory};
  }
  const Ref<Context> context = object_at<Context>(owner);
  const auto svm = context ? context->find_svm(from_word<const void*>(position)) : nullptr;
  if (!svm) {
    return std::nullopt;
  }
  position -= svm->address();
  return Location{.region = Region::linear(to_word(svm->device_data()), svm->size), .svm = svm};
}

// Calls visit(location, offset from `position`) for each unbroken run.
template <typename Visitor>
bool for_each_run(Word owner, Word position, Word size, const Visitor& visit) {
  const std::optional<Location> whole = locate_owner(owner, position);
  if (!whole || saturated_sum(position, size) > whole->region.size()) {
    return false;
  }
  whole->region.for_each_run(position, size, [&](Word address, Word packed, Word length) {
    visit(Location{Region::linear(address, length), whole->memory, whole->svm}, packed - position);
  });
  return true;
}

// An exception must not reach the host, which has a C++ runtime of its own.
template <typename Work>
auto guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& failure) {
    report_failure(failure.what());
    return decltype(work())();
  }
}

class Simulator final : public Takeover {
 public:
  bool start(const TakeoverHost& host) override {
    host_table_ = host.table;
    after_null_access_ = host.after_null_access;
    impositions.handles = new std::vector<Word>;
    impositions.stage = TakeoverStage::catching_up;
    prepare_compilers_for_forks();
    return start_for(host);
  }

  void end_catching_up(cl_ulong clock) override {
    if (clock != 0) {
      set_clock(clock);
    }
    forget_hot_loops();
    impositions.stage = TakeoverStage::handing_over;
  }

  void finish() override {
    impose_call_stack(CallStack::unknown);
    impositions.stage = TakeoverStage::none;
    begin_calls_from_host(*host_table_, after_null_access_);
  }

  [[nodiscard]] const cl_icd_dispatch& calls() const override { return intercepted_entries(); }
  [[nodiscard]] const cl_icd_dispatch& extension_calls() const override { return extension_entries(); }
  [[nodiscard]] const KernelKnowledge& kernels() const override { return kernel_knowledge(); }

  CallStack import_stack(std::span<const std::uintptr_t> addresses) override { return intern_stack(addresses); }
  void impose_stack(CallStack stack) override { impose_call_stack(stack); }
  void impose_handles(std::span<const Word> handles) override {
    impositions.handles->assign(handles.rbegin(), handles.rend());
  }
  void impose_map(const Region& host, bool is_filled) override { impositions.map = {host, is_filled}; }

  bool adopt_svm(Word context_handle, cl_svm_mem_flags flags, Word address, Word size) override {
    const Ref<Context> context = object_at<Context>(context_handle);
    impositions.block = from_word<char*>(address);
    const bool is_made = context && guarded([&] { return context->allocate_svm(flags, size, 0).ok(); });
    impositions.block = nullptr;
    if (is_made) {
      const auto svm = context->find_svm(from_word<const void*>(address));
      if (svm->device_copy.data() != nullptr) {
        std::memcpy(svm->device_data(), svm->block.data(), size);
      }
      follow_write({.region = Region::linear(to_word(svm->device_data()), size), .svm = svm});
    }
    return is_made;
  }

  void make_event(Word queue_handle, cl_command_type type, cl_int status) override {
    if (const Ref<Queue> queue = object_at<Queue>(queue_handle)) {
      guarded([&] {
        auto command = std::make_shared<Command>();
        command->type = type;
        command->enqueued_at = current_call_stack();
        command->is_profiled = (queue->flags() & CL_QUEUE_PROFILING_ENABLE) != 0;
        command->status = command->failure = status;
        command->is_ready = command->has_started = true;
        command->order.is_learnt = true;
        hand_out(make_object<Event>(queue->context(), queue, std::move(command)));
      });
    }
  }

  void bury(const DeadHandle& dead) override {
    HandleSlot& slot = *from_word<HandleSlot*>(dead.handle);
    slot.kind = kind_of(dead);
    slot.made_at = dead.made_at;
    slot.released_at = dead.released_at;
    slot.was_released = true;
    slot.is_lent = dead.was_lent;
  }

  void lend(Word handle) override { sim::lend(from_word<const void*>(handle)); }
  void hold(Word handle) override { retain_by_handle(from_word<const void*>(handle), any_kind); }
  void let_go(Word handle) override {
    if (const HandleSlot& slot = *from_word<const HandleSlot*>(handle); slot.references != 0) {
      slot.object->release();
    }
  }

  bool read(Word owner, Word position, std::span<char> into) override {
    return guarded([&] {
      return for_each_run(owner, position, into.size(), [&](const Location& run, Word offset) {
        prepare_for_use(run);
        std::memcpy(into.data() + offset, from_word<const char*>(run.region.start), run.region.size());
      });
    });
  }

  bool write(Word owner, Word position, std::string_view bytes) override {
    return guarded([&] {
      return for_each_run(owner, position, bytes.size(), [&](const Location& run, Word offset) {
        prepare_for_writing(run);
        CommandWatch watch({CL_COMMAND_WRITE_BUFFER, current_call_stack()});
        if (watch.begin_transfer(run, MemoryUse::Kind::overwrite).ok()) {
          follow_write(run);
          std::memcpy(from_word<char*>(run.region.start), bytes.data() + offset, run.region.size());
        }
      });
    });
  }

  void keep_binary(const Digest& key, std::string_view binary) override {
    guarded([&] { DiskCache().store(key, binary); });
  }
  std::optional<std::string> find_binary(const Digest& key) override {
    return guarded([&] { return DiskCache().find(key); });
  }

 private:
  const cl_icd_dispatch* host_table_ = nullptr;
  void (*after_null_access_)() = nullptr;
};

}  // namespace

Takeover& the_takeover() {
  static Simulator& simulator = *new Simulator;
  return simulator;
}

void impose_root_handles(const TakeoverHost& host, const Profile& profile) {
  std::vector<Word> handles;
  Word platform = 0;
  const auto add = [&](const std::vector<DeviceProfile>& devices) {
    handles.push_back(host.root_handle(platform, std::nullopt));
    for (Word device = 0; device < devices.size(); ++device) {
      handles.push_back(host.root_handle(platform, device));
    }
    handles.resize(handles.size() + (devices.empty() ? 0 : profile.conduct.behaviours.offline_device_names.size()));
    ++platform;
  };
  std::ranges::for_each(profile.platforms_before, add, &OtherPlatform::devices);
  add(profile.devices);
  std::ranges::for_each(profile.platforms_after, add, &OtherPlatform::devices);
  the_takeover().impose_handles(handles);
}

}  // namespace clmimic::sim

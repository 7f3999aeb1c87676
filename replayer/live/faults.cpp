#include "replayer/live/faults.hpp"

#include "icd/between_tests.hpp"
#include "icd/faults/call_facts.hpp"
#include "icd/faults/fault_injector.hpp"
#include "icd/faults/plain_ending.hpp"
#include "icd/report.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/switching.hpp"

namespace clmimic {
namespace {

// What the program has been given while there was a budget. Under the replay's mutex.
class DeviceMemory {
 public:
  void add(const std::shared_ptr<Allocation>& allocation) {
    allocations_.emplace_back(allocation, allocation->size);
    bytes_ += allocation->size;
  }

  // Of those that are still alive.
  std::uint64_t count_bytes() {
    std::erase_if(allocations_, [&](const auto& entry) {
      bytes_ -= entry.first.expired() ? entry.second : 0;
      return entry.first.expired();
    });
    return bytes_;
  }

 private:
  std::vector<std::pair<std::weak_ptr<Allocation>, std::uint64_t>> allocations_;
  std::uint64_t bytes_ = 0;
};

DeviceMemory& device_memory = *new DeviceMemory;
const AtEndOfDriver forget_memory([] { device_memory = {}; });

std::string kernel_name(Word handle) {
  Replay& replay = Replay::get();
  if (fallback::Simulation* simulation = replay.simulation_for_caller()) {
    std::array<char, 4096> name{};
    simulate_call(*simulation, CallId::clGetKernelInfo,
                  {handle, CL_KERNEL_FUNCTION_NAME, name.size() - 1, to_word(name.data())}, false);
    return name.data();
  }
  const std::lock_guard lock(replay.mutex);
  const Kernel* kernel = replay.model.objects.find<Kernel>(handle);
  return kernel == nullptr ? "" : kernel->name;
}

void after_firing() {
  const std::lock_guard lock(Replay::get().mutex);
  Replay::get().playback.score().may_leave_leftovers = true;
}

// A sub-buffer, or an image over a buffer, takes none.
bool takes_memory(const CallSpec& spec, const Arguments& arguments) {
  if (spec.kind != CallKind::create || !has_size(spec)) {
    return false;
  }
  Call call(spec.id, arguments);
  capture_inputs(call);
  return load<cl_image_desc>(call.bytes("image_desc")).buffer == nullptr;
}

// A trace does not say when its driver took the memory, so here that is at the creation.
CallOutcome allocate_within_budget(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  Replay& replay = Replay::get();
  std::unique_lock lock(replay.mutex);
  const std::uint64_t taken = device_memory.count_bytes();
  lock.unlock();
  if (FaultInjector::get().exceeds_budget(taken + std::min(size_of(spec, arguments), UINT64_MAX - taken))) {
    return {CL_MEM_OBJECT_ALLOCATION_FAILURE};
  }
  const CallOutcome outcome = proceed(arguments);
  lock.lock();
  const Memory* memory = replay.model.objects.find<Memory>(outcome.made);
  if (const auto allocation = memory != nullptr ? memory->allocation : replay.model.allocation_of(outcome.made)) {
    device_memory.add(allocation);
  }
  return outcome;
}

}  // namespace

void open_faults() {
  try {
    FaultInjector::open({.kernel_name = kernel_name, .end_call = end_call_plainly, .after_firing = after_firing});
  } catch (const Failure& failure) {
    give_up(failure.what());
  }
}

CallOutcome answer_with_faults(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  FaultInjector& faults = FaultInjector::get();
  return faults.intercept(spec, arguments, [&](const Arguments& passed) {
    const bool counts = faults.has_budget() && Replay::get().simulation == nullptr && takes_memory(spec, passed);
    return counts ? allocate_within_budget(spec, passed, proceed) : proceed(passed);
  });
}

}  // namespace clmimic

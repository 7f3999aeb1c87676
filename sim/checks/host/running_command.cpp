#include "sim/checks/host/running_command.hpp"

#include "sim/checks/host/host_transfers.hpp"
#include "sim/checks/host/unordered.hpp"
#include "sim/runtime/core/memory.hpp"

namespace clmimic::sim {
namespace {

constexpr std::uint64_t most_items_traced_in_case = 4096;

// Only if it is traced, or calls the host.
thread_local const Command* running_command = nullptr;
// It spares most programs a look at that.
std::atomic<bool> has_entered = false;

}  // namespace

void RunningCommand::enter(const Command& command) {
  has_entered.store(true, std::memory_order_relaxed);
  place_ = &running_command;
  outer_ = std::exchange(*place_, &command);
}

bool is_in_commands_work() { return running_command != nullptr && running_command->calls_host(); }

KernelOrder::KernelOrder(std::uint64_t work_items) : has_transfers_(has_host_transfers()) {
  if (has_entered.load(std::memory_order_relaxed) && running_command != nullptr && running_command->order.is_traced) {
    const bool is_too_dear = running_command->order.is_traced_in_case && work_items > most_items_traced_in_case;
    command_ = is_too_dear ? nullptr : running_command;
  }
}

void KernelOrder::add(const CommandAccess& access) {
  // Other memory of the device's is lent only through a map, and a map that lags may be behind the kernel.
  const bool may_be_lent = access.svm != nullptr || access.memory->used_memory() != nullptr || work_may_lag();
  if (has_transfers_ && may_be_lent) {
    const StateLock lock;
    settle_transfers(lock, {}, access);
  }
  if (wants_footprints()) {
    accesses_.push_back(access);
  }
}

void KernelOrder::add(const Memory& memory, bool may_write) {
  // A pointer into SVM is good for all of its allocation.
  if (const SvmAllocation* svm = memory.storage().svm()) {
    add(*svm, may_write);
  } else {
    add({Region::linear(to_word(memory.data()), memory.backed_size()), &memory, nullptr, may_write});
  }
}

void KernelOrder::add(const SvmAllocation& svm, bool may_write) {
  add({Region::linear(to_word(svm.device_data()), svm.size), nullptr, &svm, may_write});
}

void KernelOrder::add(const Reachable& reachable) {
  if (!is_interested()) {
    return;
  }
  for (const Ref<Object>& buffer : reachable.memory) {
    add(static_cast<const Memory&>(*buffer), true);
  }
  for (const std::shared_ptr<const SvmAllocation>& svm : reachable.svm) {
    add(*svm, true);
  }
}

void KernelOrder::check(std::string_view kernel, std::shared_ptr<const TouchedBytes> touched) const {
  if (wants_footprints() && touched) {
    const auto trace = std::make_shared<KernelTrace>(KernelTrace{std::string(kernel), std::move(touched)});
    for (const CommandAccess& access : accesses_) {
      trace->extent += access.region.size();
    }
    const StateLock lock;
    check_kernel(lock, *command_, trace, accesses_);
  }
}

}  // namespace clmimic::sim

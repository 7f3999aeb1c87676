// What a command's work tells the checks of time and order.
#pragma once

#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {

// It lives for as long as the work of any command goes on.
class RunningCommand {
 public:
  explicit RunningCommand(const Command& command) {
    if (command.order.is_traced || command.calls_host()) {
      enter(command);
    }
  }
  RunningCommand(const RunningCommand&) = delete;
  RunningCommand& operator=(const RunningCommand&) = delete;
  ~RunningCommand() {
    if (place_ != nullptr) {
      *place_ = outer_;
    }
  }

 private:
  void enter(const Command& command);

  const Command** place_ = nullptr;
  const Command* outer_ = nullptr;
};

// Whether this thread is in a native kernel, or in the callback of clEnqueueSVMFree.
bool is_in_commands_work();

// For the work of any kernel. Hold no lock.
class KernelOrder {
 public:
  explicit KernelOrder(std::uint64_t work_items);

  [[nodiscard]] bool wants_footprints() const { return command_ != nullptr; }
  // Whether it needs to be told of the kernel's memory.
  [[nodiscard]] bool is_interested() const { return wants_footprints() || has_transfers_; }
  // Before the kernel touches it. The last may come from any of the kernel's threads.
  void add(const Memory& memory, bool may_write);
  void add(const SvmAllocation& svm, bool may_write);
  void add(const Reachable& reachable);
  void check(std::string_view kernel, std::shared_ptr<const TouchedBytes> touched) const;

 private:
  void add(const CommandAccess& access);

  const Command* command_ = nullptr;
  bool has_transfers_;
  std::vector<CommandAccess> accesses_;
};

}  // namespace clmimic::sim

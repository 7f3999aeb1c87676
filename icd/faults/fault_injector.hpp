// Applies fault rules to the program's calls, in the same way for the simulator and the replayer. A library has one
// injector. Any thread may call any of this.
#pragma once

#include <memory>

#include "icd/faults/failed_builds.hpp"
#include "icd/faults/failed_commands.hpp"
#include "icd/faults/fault_control.hpp"
#include "icd/faults/fault_rule.hpp"
#include "icd/faults/fault_tally.hpp"

namespace clmimic {

struct FaultDriver {
  // Empty if the handle is no kernel's.
  std::string (*kernel_name)(Word kernel);
  // Crashes, aborts or hangs. `reason` names the rule.
  void (*end_call)(CallId call, FaultResult::Kind kind, std::string_view reason);

  // The rest may be null.
  void (*after_firing)() = nullptr;
  // Waits for all of a queue's work.
  void (*finish)(Word queue) = nullptr;
  // What the vendor's driver returns once its device is lost, or CL_SUCCESS if that is not known.
  cl_int (*error_after_loss)(CallId call, bool waits) = nullptr;
};

class FaultInjector {
 public:
  // Once, with the rules in the environment and then `more_rules`, and before any lock that a fork takes is set up.
  // Throws a Failure if a rule is wrong.
  static void open(FaultDriver driver, const std::vector<std::string>& more_rules = {});
  // It does nothing until it has been opened.
  static FaultInjector& get() { return the_injector; }
  static const FaultControl& control();

  // While this is false, no call need come to `intercept`.
  [[nodiscard]] bool is_active() const { return is_active_.load(std::memory_order_relaxed); }
  CallOutcome intercept(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed);
  // The loader is asking for the platforms. What else it asks before it returns is not the program's.
  void note_loader_starting();

  [[nodiscard]] bool has_budget() const { return has_budget_.load(std::memory_order_relaxed); }
  // If so, that rule has fired.
  bool exceeds_budget(std::uint64_t bytes);

  // As in FaultControl.
  std::uint64_t add(FaultRule rule);
  std::uint64_t remove(std::uint64_t number);

 private:
  struct Armed {
    FaultRule rule;
    std::uint64_t number = 0;
    FaultTally::Counts own = {};
    // The launcher's, or null.
    FaultTally::Counts* shared = nullptr;
  };
  using Rules = std::vector<std::shared_ptr<Armed>>;

  std::shared_ptr<Armed> arm(FaultRule rule, FaultTally::Counts* shared);
  void set_rules(Rules rules);
  [[nodiscard]] std::shared_ptr<const Rules> rules() const;
  [[nodiscard]] bool is_loaders_own(const CallSpec& spec);
  [[nodiscard]] bool matches(const FaultRule& rule, const CallSpec& spec, const Arguments& arguments) const;
  std::shared_ptr<Armed> rule_that_fires(const CallSpec& spec, const Arguments& arguments);
  void count_firing(Armed& armed) const;

  CallOutcome carry_out(const std::shared_ptr<Armed>& armed, const CallSpec& spec, const Arguments& arguments,
                        const Proceed& proceed);
  CallOutcome go_on(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed);
  CallOutcome refuse(const CallSpec& spec, const Arguments& arguments, cl_int error, const Proceed& proceed) const;
  [[nodiscard]] cl_int error_after_loss(const CallSpec& spec, const Arguments& arguments) const;

  // Never destroyed, since programs call OpenCL from their own destructors.
  static FaultInjector& the_injector;

  FaultDriver driver_{};
  std::atomic<bool> is_active_ = false;
  std::atomic<bool> has_budget_ = false;
  std::atomic<std::uintptr_t> loaders_start_ = 0;
  FailedCommands failed_commands_;
  FailedBuilds failed_builds_;

  // Under the FaultLock.
  std::shared_ptr<const Rules> rules_ = std::make_shared<Rules>();
  std::uint64_t last_number_ = 0;
  // The rule through which the device was lost, or null.
  std::shared_ptr<Armed> loss_;
};

}  // namespace clmimic

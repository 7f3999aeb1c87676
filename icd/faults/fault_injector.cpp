#include "icd/faults/fault_injector.hpp"

#include <fnmatch.h>
#include <pthread.h>
#include <unistd.h>

#include "icd/call.hpp"
#include "icd/faults/call_facts.hpp"
#include "icd/faults/call_sites.hpp"
#include "icd/faults/sweep_notes.hpp"
#include "icd/host_memory.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

using Kind = FaultResult::Kind;

bool is_failed_build(const CallSpec& spec, cl_int error) {
  return (spec.id == CallId::clBuildProgram || spec.id == CallId::clCompileProgram) &&
         (error == CL_BUILD_PROGRAM_FAILURE || error == CL_COMPILE_PROGRAM_FAILURE);
}

// What drivers write even though the call fails.
void write_outputs(const Call& call, cl_int error) {
  const bool finds_none = call.spec().kind == CallKind::query && !call.has("param_name") &&
                          (error == CL_DEVICE_NOT_FOUND || error == CL_PLATFORM_NOT_FOUND_KHR);
  if (auto* count = from_word<cl_uint*>(call.value(Role::count_out)); count != nullptr && finds_none) {
    *count = 0;
  }
  if (auto* statuses = from_word<cl_int*>(call.value("binary_status"));
      statuses != nullptr && error == CL_INVALID_BINARY) {
    std::fill_n(statuses, from_word<cl_uint>(call.value("num_devices")), error);
  }
}

}  // namespace

FaultInjector& FaultInjector::the_injector = *new FaultInjector;

void FaultInjector::open(FaultDriver driver, const std::vector<std::string>& more_rules) {
  std::vector<FaultRule> rules = parse_fault_rules(settings::fail.value());
  std::ranges::transform(more_rules, std::back_inserter(rules), parse_fault_rule);
  pthread_atfork([] { FaultLock::the_mutex.lock(); }, [] { FaultLock::the_mutex.unlock(); },
                 [] {
                   for (const std::shared_ptr<Armed>& armed : *get().rules_) {
                     armed->own.matches = 0;
                   }
                   FaultLock::the_mutex.unlock();
                 });
  get().driver_ = driver;
  get().is_active_ = is_sweep_listing_sites();
  if (rules.empty()) {
    return;
  }

  static const auto* const tally = reach_launcher<FaultTally>(settings::fault_tally.value());
  static Rules& unreported = *new Rules;
  for (FaultRule& rule : rules) {
    FaultTally::Counts* shared = tally == nullptr ? nullptr : tally->counts_of(rule.text);
    if (auto armed = get().arm(std::move(rule), shared); shared == nullptr) {
      unreported.push_back(std::move(armed));
    }
  }
  static const pid_t first_process = getpid();
  std::ignore = std::atexit([] {
    for (const std::shared_ptr<Armed>& armed : unreported) {
      if (armed->own.firings == 0 && getpid() == first_process) {
        report(unfired_text(armed->rule.text, armed->own.matches));
      }
    }
  });
}

const FaultControl& FaultInjector::control() {
  static constexpr FaultControl control{.add = [](const char* rule, char* problem, std::size_t room) -> std::uint64_t {
                                          try {
                                            return get().add(parse_fault_rule(rule));
                                          } catch (const Failure& failure) {
                                            std::ignore = std::snprintf(problem, room, "%s", failure.what());
                                            return 0;
                                          }
                                        },
                                        .remove = [](std::uint64_t number) { return get().remove(number); }};
  return control;
}

void FaultInjector::set_rules(Rules rules) {
  has_budget_ = std::ranges::any_of(rules, [](const auto& armed) { return armed->rule.memory_budget.has_value(); });
  rules_ = std::make_shared<const Rules>(std::move(rules));
  // For good, since what a rule has done outlasts it.
  is_active_ = true;
}

std::shared_ptr<const FaultInjector::Rules> FaultInjector::rules() const {
  const FaultLock lock;
  return rules_;
}

std::shared_ptr<FaultInjector::Armed> FaultInjector::arm(FaultRule rule, FaultTally::Counts* shared) {
  auto armed = std::make_shared<Armed>();
  armed->rule = std::move(rule);
  armed->shared = shared;
  const FaultLock lock;
  armed->number = ++last_number_;
  Rules rules = *rules_;
  rules.push_back(armed);
  set_rules(std::move(rules));
  return armed;
}

std::uint64_t FaultInjector::add(FaultRule rule) { return arm(std::move(rule), nullptr)->number; }

std::uint64_t FaultInjector::remove(std::uint64_t number) {
  const FaultLock lock;
  Rules rules = *rules_;
  const auto found = std::ranges::find(rules, number, [](const auto& armed) { return armed->number; });
  if (found == rules.end()) {
    return 0;
  }
  const std::uint64_t firings = (*found)->own.firings;
  loss_ = loss_ == *found ? nullptr : loss_;
  rules.erase(found);
  set_rules(std::move(rules));
  return firings;
}

void FaultInjector::note_loader_starting() {
  if (is_active()) {
    loaders_start_ = entry_into_loader(current_call_stack());
  }
}

bool FaultInjector::is_loaders_own(const CallSpec& spec) {
  if (loaders_start_ == 0 || spec.id == CallId::clGetPlatformIDs) {
    return false;
  }
  if (entry_into_loader(current_call_stack()) != loaders_start_) {
    loaders_start_ = 0;
  }
  return loaders_start_ != 0;
}

bool FaultInjector::matches(const FaultRule& rule, const CallSpec& spec, const Arguments& arguments) const {
  if (!rule.calls[static_cast<std::size_t>(spec.id)] || (rule.size && !rule.size->has(size_of(spec, arguments))) ||
      (rule.site && *rule.site != site_of(current_call_stack()))) {
    return false;
  }
  if (rule.kernel.empty()) {
    return true;
  }
  const Call call(spec.id, arguments);
  const std::string name = call.has("kernel_name")
                               ? std::string(readable_text(call.value("kernel_name")))
                               : driver_.kernel_name(call.value("kernel") + call.value("source_kernel"));
  return fnmatch(rule.kernel.c_str(), name.c_str(), 0) == 0;
}

void FaultInjector::count_firing(Armed& armed) const {
  ++armed.own.firings;
  if (armed.shared != nullptr) {
    ++armed.shared->firings;
  }
  if (driver_.after_firing != nullptr) {
    driver_.after_firing();
  }
}

std::shared_ptr<FaultInjector::Armed> FaultInjector::rule_that_fires(const CallSpec& spec, const Arguments& arguments) {
  // Every rule counts the call, whichever of them wins.
  std::shared_ptr<Armed> winner;
  const std::shared_ptr<const Rules> all = rules();
  for (const std::shared_ptr<Armed>& armed : *all) {
    if (!matches(armed->rule, spec, arguments)) {
      continue;
    }
    if (armed->shared != nullptr) {
      ++armed->shared->matches;
    }
    if (armed->rule.times.has(++armed->own.matches) && !winner) {
      winner = armed;
      count_firing(*winner);
    }
  }
  return winner;
}

bool FaultInjector::exceeds_budget(std::uint64_t bytes) {
  bool is_exceeded = false;
  const std::shared_ptr<const Rules> all = rules();
  for (const std::shared_ptr<Armed>& armed : *all) {
    if (bytes > armed->rule.memory_budget.value_or(UINT64_MAX)) {
      count_firing(*armed);
      is_exceeded = true;
    }
  }
  return is_exceeded;
}

// A call that waits still does so. The program can't be asked to keep its memory for work that it has no way to await.
CallOutcome FaultInjector::refuse(const CallSpec& spec, const Arguments& arguments, cl_int error,
                                  const Proceed& proceed) const {
  const Call call(spec.id, arguments);
  if (is_wait(spec.id)) {
    proceed(arguments);
  } else if (is_blocking(spec, arguments) && driver_.finish != nullptr) {
    driver_.finish(call.value("command_queue"));
  }
  write_outputs(call, error);
  return {error};
}

cl_int FaultInjector::error_after_loss(const CallSpec& spec, const Arguments& arguments) const {
  if (!needs_device(spec)) {
    return CL_SUCCESS;
  }
  if (const FaultLock lock; !loss_ || loss_->rule.result.error != CL_SUCCESS) {
    return loss_ ? loss_->rule.result.error : CL_SUCCESS;
  }
  if (spec.made == ObjectKind::context) {
    return CL_DEVICE_NOT_AVAILABLE;
  }
  const bool waits = is_wait(spec.id) || is_blocking(spec, arguments);
  const cl_int vendors = driver_.error_after_loss == nullptr ? CL_SUCCESS : driver_.error_after_loss(spec.id, waits);
  return vendors == CL_SUCCESS ? CL_OUT_OF_RESOURCES : vendors;
}

CallOutcome FaultInjector::go_on(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  cl_int error = error_after_loss(spec, arguments);
  if (error == CL_SUCCESS && failed_commands_.is_watching() && is_blocking(spec, arguments)) {
    error = failed_commands_.take_error_for_blocking(spec, arguments);
  }
  if (error != CL_SUCCESS) {
    return refuse(spec, arguments, error, proceed);
  }
  if (failed_builds_.is_watching() &&
      (spec.slots[0].object == ObjectKind::program || spec.made == ObjectKind::program)) {
    return failed_builds_.follow(spec, arguments, proceed);
  }
  return failed_commands_.is_watching() ? failed_commands_.follow(spec, arguments, CL_SUCCESS, proceed)
                                        : proceed(arguments);
}

CallOutcome FaultInjector::carry_out(const std::shared_ptr<Armed>& armed, const CallSpec& spec,
                                     const Arguments& arguments, const Proceed& proceed) {
  const FaultResult result = armed->rule.result;
  const std::string reason = fmt::format("the fault rule '{}'", printable(armed->rule.text));
  if (result.kind != Kind::error && result.kind != Kind::later && result.kind != Kind::device_lost) {
    driver_.end_call(spec.id, result.kind, reason);
  }
  const cl_int error = result.error == CL_SUCCESS ? CL_OUT_OF_RESOURCES : result.error;
  const bool is_enqueued = result.kind != Kind::error && spec.kind == CallKind::command &&
                           !is_blocking(spec, arguments) && error_after_loss(spec, arguments) == CL_SUCCESS;
  if (result.kind == Kind::device_lost) {
    const FaultLock lock;
    loss_ = armed;
  }
  if (is_enqueued) {
    return failed_commands_.follow(spec, arguments, error, proceed);
  }
  if (result.kind == Kind::device_lost) {
    return go_on(spec, arguments, proceed);
  }
  if (is_failed_build(spec, error)) {
    failed_builds_.add(spec, arguments, fmt::format("error: clmimic failed this build for {}\n", reason));
  }
  return refuse(spec, arguments, error, proceed);
}

CallOutcome FaultInjector::intercept(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  if (is_loaders_own(spec)) {
    return proceed(arguments);
  }
  tell_sweep_of_call(spec.id);
  const std::shared_ptr<Armed> armed = rule_that_fires(spec, arguments);
  return armed ? carry_out(armed, spec, arguments, proceed) : go_on(spec, arguments, proceed);
}

}  // namespace clmimic

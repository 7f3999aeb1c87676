// Notices a program that goes on to use what a failed call should have made, and names the first such call.
//
// A null or stray handle counts as that only after a call that makes handles of its kind has failed, and only until
// something shows that the program has dealt with the failure. Any thread may call any of this.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "icd/undone_work.hpp"

namespace clmimic {

class FailedCalls {
 public:
  // Each of the driver's handles leads to `table`. `kernels` may be null. The log of findings must be open.
  FailedCalls(const cl_icd_dispatch* table, const KernelKnowledge* kernels);

  // While this is false, a call that succeeds means nothing here.
  [[nodiscard]] bool is_watching() const { return is_watching_.load(std::memory_order_relaxed); }

  // `proceed` makes the call, unless the loader would crash on a handle that was never set.
  template <typename Proceed>
  CallOutcome watch(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
    const bool was_watching = is_watching();
    const cl_int refusal = was_watching ? before(spec, arguments) : CL_SUCCESS;
    const CallOutcome outcome = refusal == CL_SUCCESS ? proceed() : CallOutcome{refusal};
    if (was_watching || outcome.status != CL_SUCCESS) {
      after(spec, arguments, outcome);
    }
    return outcome;
  }

  // A null buffer is a valid argument, so it takes a kernel that follows the pointer to show the mistake.
  void after_null_access();

 private:
  struct Missing {
    Cause cause;
    // Then the failure may have been dealt with, and a newer one is more likely to matter.
    bool has_one_been_made_since = false;
  };
  struct FailedBuild {
    Cause cause;
    bool was_log_read = false;
  };
  struct Stray {
    ObjectKind kind = ObjectKind::none;
    Word handle = 0;
  };

  static unsigned bit_of(ObjectKind kind) { return 1U << static_cast<unsigned>(kind); }
  [[nodiscard]] bool is_missing(ObjectKind kind) const { return (missing_kinds_ & bit_of(kind)) != 0; }
  Missing& missing(ObjectKind kind) { return missing_[static_cast<std::size_t>(kind)]; }
  void set_missing(ObjectKind kind, Cause cause);
  void update_watching();

  [[nodiscard]] cl_int before(const CallSpec& spec, const Arguments& arguments);
  void after(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome);
  [[nodiscard]] Stray find_stray(const CallSpec& spec, const Arguments& arguments, unsigned kinds) const;
  void after_success(const CallSpec& spec, const Arguments& arguments, Word made);
  // `cause` is null unless the call relied on work that an earlier one left undone.
  void after_failure(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome, Cause cause);
  Cause report_use_of_undone_work(const CallSpec& spec, const Arguments& arguments, cl_int status);
  Cause earlier_cause(const CallSpec& spec, const Arguments& arguments, cl_int status);
  const FailedBuild* failed_build_used_by(const CallSpec& spec, const Arguments& arguments, cl_int status) const;
  void report(const Cause& cause, std::string_view use) const;

  const cl_icd_dispatch* table_;
  std::atomic<bool> is_watching_ = false;
  std::atomic<unsigned> missing_kinds_ = 0;
  std::atomic<bool> has_undone_work_ = false;
  // Whether the program is one that provokes errors to see what they are.
  std::atomic<bool> tests_errors_ = false;

  // The rest is under a lock.
  std::array<Missing, static_cast<std::size_t>(ObjectKind::event) + 1> missing_;
  std::map<Word, FailedBuild> failed_builds_;
  // Those that no earlier one explains.
  std::set<std::pair<CallId, cl_int>> separate_errors_;
  Cause null_argument_;
  UndoneWork undone_work_;
};

}  // namespace clmimic

// Decides what each difference from the recording means, and tells the user.
#pragma once

#include "replayer/rerun/board.hpp"
#include "replayer/script/step.hpp"

namespace clmimic::rerun {

// Whether the steps after a call rest on its success.
bool must_succeed(const script::Issue& step);

class Judge {
 public:
  enum class Course : std::uint8_t {
    go_on,
    // Finish the work that has been enqueued, and issue no more of the trace.
    wind_down,
    stop,
  };

  explicit Judge(const Job& job) : job_(job) {}

  // `log` is that of the last build, if it failed.
  Course hear_call(const script::Issue& step, cl_int status, const std::string& log);
  Course hear_command(const script::ExpectStatus& step, cl_int status);
  void hear_difference(Serial command, const std::vector<std::string>& lines);

  // Not once the recording has had a failure that this run has not, since their data is then no reference.
  [[nodiscard]] bool wants_results() const { return job_.options.compares_data && is_reference_; }

  // Says what became of a failure in the recording, now that all the work is done.
  void conclude();

 private:
  // As in "clFinish (#12) returned".
  struct Outcome {
    std::string subject;
    cl_int recorded = CL_SUCCESS;
    cl_int here = CL_SUCCESS;
  };

  void hear_same_refusal(const script::Issue& step, const Outcome& outcome, const std::string& log);
  Course hear_fault(Outcome outcome);
  void hear_other_status(const Outcome& outcome, const std::vector<std::string>& more_lines = {});
  void tell(const std::vector<std::string>& lines, std::atomic<std::uint64_t>& count);

  const Job& job_;
  bool is_reference_ = true;
  bool is_winding_down_ = false;
  // It is looked for only once some data differs.
  std::optional<Serial> spoilt_from_;
  // It is looked for only once a call is refused.
  std::optional<Serial> first_failure_;
  // The recording's first device fault, and the first of its failures that an edit may have mended.
  std::optional<Outcome> fault_;
  std::optional<Outcome> mended_;
  std::optional<std::string> unfinished_call_;
};

}  // namespace clmimic::rerun

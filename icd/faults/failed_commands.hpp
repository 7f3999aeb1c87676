// Makes a command that the driver has accepted look as if it had failed on the device. Any thread may call any of this.
//
// Its event ends with the error. So do those of the commands that wait for it, and of those that its queue is given
// until a wait, a blocking call or a poll has told the program, or the test has ended.
#pragma once

#include <atomic>
#include <map>

#include "icd/faults/common.hpp"

namespace clmimic {

class Call;

// Set while a call is passed on whose command should do nothing. A driver that can oblige takes it.
inline thread_local bool is_command_doomed = false;

class FailedCommands {
 public:
  // While this is false, only a command that is to fail need come here.
  [[nodiscard]] bool is_watching() const { return is_watching_.load(std::memory_order_relaxed); }

  // The error that a blocking command must return because of earlier ones, or CL_SUCCESS.
  cl_int take_error_for_blocking(const CallSpec& spec, const Arguments& arguments);

  // `error` is what the call's own command is to end with, or CL_SUCCESS.
  CallOutcome follow(const CallSpec& spec, const Arguments& arguments, cl_int error, const Proceed& proceed);

 private:
  struct FailedEvent {
    Word queue;
    cl_int error;
  };

  CallOutcome enqueue(const Call& call, cl_int error, const Proceed& proceed);
  CallOutcome ask_about_event(const Call& call, const Proceed& proceed);
  cl_int tell_of_event(Word event);
  [[nodiscard]] cl_int error_of_event(Word event) const;
  void forget(Word handle);

  std::atomic<bool> is_watching_ = false;
  // Under the FaultLock. An entry stays until its handle is given out again.
  std::map<Word, FailedEvent> events_;
};

}  // namespace clmimic

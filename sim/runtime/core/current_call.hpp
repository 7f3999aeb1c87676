// Which of the program's calls this thread is in.
#pragma once

#include <utility>

#include "icd/call_table.hpp"

namespace clmimic::sim {

// On the simulator's own threads, and outside any call, it is CallId::extension_function.
inline thread_local CallId current_call = CallId::extension_function;

// Sets it for as long as it lives. A callback may make calls of its own, so they nest.
class CurrentCall {
 public:
  explicit CurrentCall(CallId id) : place_(current_call), outer_(std::exchange(place_, id)) {}
  CurrentCall(const CurrentCall&) = delete;
  CurrentCall& operator=(const CurrentCall&) = delete;
  ~CurrentCall() { place_ = outer_; }

 private:
  // Finding a thread's variable takes a function call in a library that is loaded late.
  CallId& place_;
  CallId outer_;
};

}  // namespace clmimic::sim

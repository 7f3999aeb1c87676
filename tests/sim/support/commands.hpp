// Small commands whose order can be seen, for tests that run under a profile of their own.
#pragma once

#include <chrono>
#include <thread>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

// A buffer of one `int`, which starts at 0.
struct CellRig : Rig {
  using WaitList = std::vector<cl_event>;

  [[nodiscard]] Event user_event() const { return CREATE(clCreateUserEvent, context); }

  Event store(cl_command_queue on, cl_int value, const WaitList& after = {}) const {
    Event event;
    CALL(clEnqueueFillBuffer, on, cell, &value, 4, 0, 4, after.size(), after.empty() ? nullptr : after.data(),
         event.receive());
    return event;
  }

  [[nodiscard]] cl_int value() const { return read<cl_int>(cell).front(); }

  Mem cell = buffer_of(std::vector<cl_int>{0});
};

inline cl_ulong time_of(cl_event event, cl_profiling_info name) {
  return query<cl_ulong>(clGetEventProfilingInfo, event, name);
}

inline cl_ulong duration_of(cl_event event) {
  CALL(clWaitForEvents, 1, &event);
  return time_of(event, CL_PROFILING_COMMAND_END) - time_of(event, CL_PROFILING_COMMAND_START);
}

// It makes no OpenCL call. The test's own time limit ends a wait that fails.
template <class Condition>
void sleep_until(Condition holds) {
  while (!holds()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace simtest

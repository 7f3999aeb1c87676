// Programs with a mistake for the simulator to find. No real driver should be given them.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "rig.hpp"

namespace scenario {
namespace {

void overrun_buffer() {
  const Rig rig;
  const Kernel kernel =
      rig.kernel("overrun", "kernel void overrun(global uint* out) { out[get_global_id(0) + 1] = 1; }");
  const Mem out = rig.empty_buffer();
  set_arguments(kernel, out);
  for (int repeat = 0; repeat < 3; ++repeat) {
    launch(rig.queue, kernel);
  }
  CALL(clFinish, rig.queue);
}

// Its output has no line ends, so that it stays in the buffer.
void overrun() {
  if (varied("in-a-child")) {
    if (fork() == 0) {
      overrun_buffer();
      _exit(0);
    }
    wait(nullptr);
    return;
  }
  if (varied("at-exit")) {
    expect(std::atexit(overrun_buffer) == 0, "a handler can be added");
    return;
  }
  expect(std::atexit([] { std::printf(" handler"); }) == 0, "a handler can be added");
  overrun_buffer();
  std::printf("buffered");
  if (varied("then-crash")) {
    std::abort();
  }
  if (varied("then-_exit")) {
    _exit(0);
  }
  if (varied("then-fail")) {
    std::exit(3);
  }
}

// Only the third launch overruns, and none needs another's results.
void late_overrun() {
  const Rig rig;
  const Kernel kernel =
      rig.kernel("shifted", "kernel void shifted(global uint* out, uint by) { out[get_global_id(0) + by] = 1; }");
  for (const cl_uint shift : {0, 0, 1, 0}) {
    const Mem out = rig.empty_buffer();
    set_arguments(kernel, out, shift);
    launch(rig.queue, kernel);
    CALL(clFinish, rig.queue);
  }
}

// The variation says which call waits for a user event that is never set.
void stuck() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  CALL(clEnqueueBarrierWithWaitList, rig.queue, 1, gate.address(), nullptr);
  if (varied("clEnqueueReadBuffer")) {
    read(rig.queue, buffer);
  }
  CALL(clFinish, rig.queue);
}

const Registration mistakes_registration{
    {"overrun", overrun, Kind::special},
    {"late-overrun", late_overrun, Kind::special},
    {"stuck", stuck, Kind::special},
};

}  // namespace
}  // namespace scenario

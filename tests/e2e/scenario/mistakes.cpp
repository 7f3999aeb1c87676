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

const Registration registration{{"overrun", overrun, Kind::special}};

}  // namespace
}  // namespace scenario

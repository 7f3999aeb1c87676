// A program that probes its device and then works in rounds, for the mock driver to spoil at any point.

#include <cstdio>
#include <cstdlib>

#include "rig.hpp"
#include "tests/e2e/mock/features.hpp"

namespace scenario {
namespace {

void probe(const Rig& rig) {
  cl_uint answer = 0;
  expect(clGetDeviceInfo(rig.device, 0x7777, sizeof answer, &answer, nullptr) != CL_SUCCESS, "the query is unknown");
  expect(clCreateBuffer(rig.context, CL_MEM_READ_WRITE, mock::max_allocation + 1, nullptr, nullptr) == nullptr,
         "the buffer is too large");
}

// The variation is the number of rounds. Each has a buffer of its own, which holds the round's number, and two
// launches.
void jobs() {
  const Rig rig;
  probe(rig);
  const mock::Module module = {mock::il_magic, 5};
  const Program program = CREATE(clCreateProgramWithIL, rig.context, &module, sizeof module);
  CALL(clBuildProgram, program, 1, &rig.device, "", nullptr, nullptr);
  const Kernel kernel = CREATE(clCreateKernel, program, mock::kernel_name);
  const cl_uint rounds = varied("abort") ? 1 : std::stoul(variation());
  for (cl_uint round = 1; round <= rounds; ++round) {
    const Mem buffer = rig.buffer_of({round});
    set_arguments(kernel, buffer);
    launch(rig.queue, kernel);
    Event second;
    CALL(clEnqueueNDRangeKernel, rig.queue, kernel, 1, nullptr, &word_count, nullptr, 0, nullptr, second.receive());
    if (varied("abort")) {
      std::abort();
    }
    CALL(clFinish, rig.queue);
    expect(read(rig.queue, buffer, 1) == Words{round + 2 * module.amount}, "both launches ran");
  }
  std::printf("rounds: %u\n", rounds);
}

const Registration jobs_registration = {{"jobs", jobs, Kind::special}};

}  // namespace
}  // namespace scenario

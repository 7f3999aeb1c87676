// Tests for process_test.cpp to run in a process of their own. They are disabled because some are meant to fail.

#include <clmimic/testing.hpp>
#include <cstdio>
#include <cstdlib>

#include "tests/testing/rig.hpp"

namespace {

using namespace clmimic;
using namespace rig;
using namespace testing;

void overrun() { Rig().add(1, 5); }

TEST(DISABLED_SpecimenFindings, First) { overrun(); }
TEST(DISABLED_SpecimenFindings, Innocent) { Rig().add(1); }
TEST(DISABLED_SpecimenFindings, Repeat) { overrun(); }
TEST(DISABLED_SpecimenFindings, Lagging) {
  const Profile driver("nvidia-h100");
  overrun();
}
TEST(DISABLED_SpecimenFindings, AlsoInnocent) { Rig().add(1); }

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for the prefix.
struct DISABLED_SpecimenSuite : Test {
  static void SetUpTestSuite() {
    static const Rig& kept = *new Rig;
    kept.add(1, 5);
  }
};
TEST_F(DISABLED_SpecimenSuite, Innocent) { Rig().add(1); }

TEST(DISABLED_SpecimenLeaks, Leaking) {
  const Profile driver;
  clRetainMemObject(Rig().buffer);
}
TEST(DISABLED_SpecimenLeaks, Innocent) {
  const Profile driver;
  const Rig rig;
  cl_mem unset = clCreateBuffer(rig.context, 0, sizeof(Numbers), nullptr, nullptr);
  {
    const StandIn kernel("add", [](const Launch& launch) { std::ranges::fill(launch.memory<int>(0), 1); });
    rig.add(1);
    clSetKernelArg(rig.kernel, 0, sizeof unset, &unset);
    clEnqueueTask(rig.queue, rig.kernel, 0, nullptr, nullptr);
  }
  clEnqueueCopyBuffer(rig.queue, unset, rig.buffer, 0, 0, sizeof(Numbers), 0, nullptr, nullptr);
  rig.add(1);
  EXPECT_THAT(rig.read(), Each(2));
  clReleaseMemObject(unset);
}

TEST(DISABLED_SpecimenDefault, Device) { std::printf("the device is %s\n", device_name().c_str()); }
TEST(DISABLED_SpecimenDefault, Scoped) {
  const Profile driver;
  std::printf("the scope's device is %s\n", device_name().c_str());
}

void print_what_the_seed_chose() {
  const Rig rig;
  const char* source = "kernel void show(global int* any) { printf(\"the seed chose %p\\n\", any); }";
  cl_program program = clCreateProgramWithSource(rig.context, 1, &source, nullptr, nullptr);
  ASSERT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "show", nullptr);
  clSetKernelArg(kernel, 0, sizeof rig.buffer, &rig.buffer);
  clEnqueueTask(rig.queue, kernel, 0, nullptr, nullptr);
  clFinish(rig.queue);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

TEST(DISABLED_SpecimenSeeds, First) { print_what_the_seed_chose(); }
TEST(DISABLED_SpecimenSeeds, Second) { print_what_the_seed_chose(); }

// The tests share a queue, and each leaves behind a command that has a callback and can't start.
void print_which_commands_lag() {
  static const Rig& shared = *new Rig;
  std::string marks;
  for (int command = 0; command < 24; ++command) {
    cl_event event = nullptr;
    clEnqueueCopyBuffer(shared.queue, shared.buffer, shared.buffer, 0, 8, 4, 0, nullptr, &event);
    clFlush(shared.queue);
    cl_int status = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    marks += status == CL_COMPLETE ? '.' : 'L';
    clFinish(shared.queue);
    clReleaseEvent(event);
  }
  std::printf("these lag: %s\n", marks.c_str());

  cl_command_queue other = clCreateCommandQueue(shared.context, shared.device, 0, nullptr);
  cl_event gate = clCreateUserEvent(shared.context, nullptr);
  cl_event stuck = nullptr;
  clEnqueueMarkerWithWaitList(other, 1, &gate, &stuck);
  clSetEventCallback(stuck, CL_COMPLETE, [](cl_event, cl_int, void*) {}, nullptr);
}

TEST(DISABLED_SpecimenLag, First) { print_which_commands_lag(); }
TEST(DISABLED_SpecimenLag, Second) { print_which_commands_lag(); }

TEST(DISABLED_SpecimenUnhandled, Finding) {
  clmimic_handle_findings(nullptr, nullptr);
  overrun();
}

TEST(DISABLED_SpecimenCassettes, First) {
  const Cassette cassette("new é/first.trace");
  const CallLog log;
  {
    const Rig rig;
    rig.add(std::getenv("DIVERGE") == nullptr ? 1 : 2);
    EXPECT_THAT(rig.read(), ElementsAre(2, 3, 4, 5));
  }
  EXPECT_THAT(log.calls("clEnqueueND*"), ElementsAre(OfKernel("add")));
  EXPECT_THAT(log.leaks(), IsEmpty());
  std::printf("%s %s\n", cassette.is_recording() ? "recording" : "replaying", device_name().c_str());
}
TEST(DISABLED_SpecimenCassettes, Simulated) { EXPECT_THAT(Rig().read(), ElementsAre(1, 2, 3, 4)); }
TEST(DISABLED_SpecimenCassettes, Second) {
  const Cassette cassette("second.trace");
  const Rig rig;
  const Fault fault("clEnqueueNDRangeKernel:add@1=CL_OUT_OF_RESOURCES");
  EXPECT_EQ(rig.add(5), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(rig.add(5), CL_SUCCESS);
  EXPECT_THAT(rig.read(), ElementsAre(6, 7, 8, 9));
}

TEST(DISABLED_SpecimenGpu, Cassette) {
  const Cassette cassette("gpu.trace");
  std::printf("%s %s\n", cassette.is_recording() ? "recording" : "replaying", device_name().c_str());
}

// As with a loader that has no layers, such as CUDA's.
const int without_layer = std::getenv("NO_LAYER") == nullptr ? 0 : unsetenv("OPENCL_LAYERS");

}  // namespace

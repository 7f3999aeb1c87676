#include "tests/sim/calls/launcher.hpp"
#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

constexpr std::size_t too_large = std::size_t{1} << 40U;
constexpr const char* store_source = "kernel void store(global int* out, int wanted) { if (wanted) *out = 1; }";

// As under the launcher. It must come before the first call.
Rig rig_with_layer() {
  setenv("OPENCL_LAYERS", CLMIMIC_TEST_SIMULATOR, 1);
  return {};
}

cl_mem unchecked_buffer(const Rig& rig, std::size_t size) {
  return clCreateBuffer(rig.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
}

cl_int write_to(const Rig& rig, cl_mem buffer, cl_event* event = nullptr, std::size_t offset = 0) {
  const cl_int value = 0;
  return clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, offset, sizeof value, &value, 0, nullptr, event);
}

Program failed_build(const Rig& rig) {
  Program program = rig.unbuilt("kernel void k() { mistake; }");
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  return program;
}

void launch_with_null_buffer(const Rig& rig, cl_int follows_it) {
  const Kernel kernel = rig.kernel(store_source, "store");
  set_arguments(kernel, unchecked_buffer(rig, too_large), follows_it);
  rig.launch(kernel, {1});
}

void expect_blame(const char* pattern, void (*body)(const Rig&)) { EXPECT_FINDING(body(rig_with_layer()), pattern); }

void expect_no_finding(void (*body)(const Rig&)) {
  EXPECT_EXIT((body(rig_with_layer()), std::exit(0)), testing::ExitedWithCode(0), "");
}

TEST(FailedCall, IsNamedWhenItsNullResultIsUsed) {
  expect_blame("clCreateBuffer failed with CL_INVALID_BUFFER_SIZE .-61.*size=0.*null memory object to clEnqueueWrite",
               [](const Rig& rig) {
                 cl_mem input = unchecked_buffer(rig, 0);
                 const Mem output = rig.empty_buffer(4);
                 write_to(rig, input);
               });
}

TEST(FailedCall, IsNamedWithNoLayerIfTheCallReachesTheDriver) {
  EXPECT_FINDING(
      {
        const Rig rig;
        write_to(rig, unchecked_buffer(rig, 0));
      },
      "clCreateBuffer failed");
}

TEST(FailedCall, IsNamedWhenTheLoaderAnswersTheUse) {
  expect_blame(
      "clCreateKernel failed with CL_INVALID_KERNEL_NAME.*\"stor\".*null kernel to clSetKernelArg",
      [](const Rig& rig) { clSetKernelArg(clCreateKernel(rig.build(store_source), "stor", nullptr), 0, 0, nullptr); });
}

TEST(FailedCall, IsNamedForAHandleThatItNeverSet) {
  expect_blame("clEnqueueWriteBuffer failed with CL_INVALID_VALUE.*never set", [](const Rig& rig) {
    auto* event = reinterpret_cast<cl_event>(0x1234);
    write_to(rig, rig.empty_buffer(4), &event, 100);
    clWaitForEvents(1, &event);
  });
}

TEST(FailedCall, IsABuildWhoseProgramIsUsed) {
  expect_blame("clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE.*program to clCreateKernel",
               [](const Rig& rig) { clCreateKernel(failed_build(rig), "k", nullptr); });
}

TEST(FailedCall, IsTheFirstOfAChain) {
  expect_blame("clBuildProgram failed.*null kernel to clEnqueueTask", [](const Rig& rig) {
    const Program program = failed_build(rig);
    std::ignore = rig.build_log(program);
    clEnqueueTask(rig.queue, clCreateKernel(program, "k", nullptr), 0, nullptr, nullptr);
  });
}

TEST(FailedCall, ExplainsAKernelsNullPointer) {
  expect_blame("out-of-bounds write.*clCreateBuffer failed", [](const Rig& rig) { launch_with_null_buffer(rig, 1); });
  expect_no_finding([](const Rig& rig) { launch_with_null_buffer(rig, 0); });
}

TEST(FailedCall, IsNoFindingIfTheProgramFallsBackOrCleansUp) {
  expect_no_finding([](const Rig& rig) {
    clReleaseMemObject(unchecked_buffer(rig, too_large));
    CALL(write_to, rig, unchecked_buffer(rig, 4));
  });
  expect_no_finding([](const Rig& rig) {
    const Program program = failed_build(rig);
    std::ignore = rig.build_log(program);
    CALL(clBuildProgram, program, 0, nullptr, "-Dmistake=", nullptr, nullptr);
    clReleaseKernel(CREATE(clCreateKernel, program, "k"));
  });
}

TEST(FailedCall, IsNoFindingInAProgramThatTestsErrors) {
  expect_no_finding([](const Rig& rig) {
    clFinish(nullptr);
    write_to(rig, unchecked_buffer(rig, 0));
  });
  expect_no_finding([](const Rig& /*rig*/) {
    cl_device_id device = nullptr;
    clGetDeviceIDs(the_platform(), CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    std::ignore = all_devices();
    clGetDeviceInfo(nullptr, CL_DEVICE_NAME, 0, nullptr, nullptr);
  });
  expect_no_finding([](const Rig& rig) {
    clCreateSampler(rig.context, CL_FALSE, 0, 0, nullptr);
    clCreateCommandQueue(rig.context, rig.device, ~0U, nullptr);
    write_to(rig, rig.empty_buffer(4), nullptr, 100);
    write_to(rig, unchecked_buffer(rig, 0));
  });
}

using Checks = e2e::LauncherTest;

TEST_F(Checks, AreChosenByNamesAndSets) {
  for (const char* list : {"default", "all", "bounds", "none,bounds", "-failed-call"}) {
    EXPECT_TRUE(e2e::ended(simulate(e2e::scenario("overrun"), {std::string("--check=") + list}), 86)) << list;
  }
  for (const char* list : {"none", "all,-bounds", "-bounds", "failed-call,build-log"}) {
    const e2e::Outcome outcome = simulate(e2e::scenario("overrun"), {std::string("--check=") + list});
    EXPECT_TRUE(e2e::succeeded(outcome)) << list;
    EXPECT_EQ(outcome.err, "");
  }
  EXPECT_TRUE(e2e::ended(simulate({"true"}, {"--check", "bound"}), 125, {"no check named 'bound'", "'bounds'"}));
}

TEST_F(Checks, NameTheFirstFailedCallInAReplay) {
  sandbox.add_file("empty.toml", "devices = []");
  register_simulator("empty.toml");
  const e2e::Arguments program = e2e::example("unchecked-errors");
  // The loader follows the handle that was never set.
  EXPECT_TRUE(e2e::ended(sandbox.record(program), 139));
  EXPECT_TRUE(e2e::ended(sandbox.replay(program), 86, {"clGetDeviceIDs failed with CL_DEVICE_NOT_FOUND"}));
  EXPECT_TRUE(e2e::ended(sandbox.replay(program, {"--report", "r.json"}), 86));
  EXPECT_TRUE(e2e::contains(e2e::read_file(sandbox.root / "r.json"), R"("check": "failed-call")"));
  EXPECT_TRUE(e2e::ended(sandbox.replay(program, {"--check", "none"}), 139));
}

}  // namespace
}  // namespace simtest

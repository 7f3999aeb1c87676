#include <csignal>

#include "tests/sim/calls/launcher.hpp"
#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using Statuses = std::vector<cl_int>;

Statuses finish(const Rig& rig, std::size_t times) {
  Statuses statuses(times);
  std::ranges::generate(statuses, [&] { return clFinish(rig.queue); });
  return statuses;
}

cl_int create_buffer(const Rig& rig, std::size_t size, cl_mem_flags flags = 0) {
  cl_int status = 1;
  const Mem buffer = clCreateBuffer(rig.context, flags, size, nullptr, &status);
  EXPECT_EQ(buffer == nullptr, status != CL_SUCCESS);
  return status;
}

cl_int launch(const Rig& rig, const char* name, const char* options, std::size_t group) {
  const Kernel kernel = rig.kernel("kernel void one() {} kernel void other() {}", name, options);
  return clEnqueueNDRangeKernel(rig.queue, kernel, 1, nullptr, &group, &group, 0, nullptr, nullptr);
}

TEST(CallRule, ActsAtOrFromTheNthTimeAndTheFirstRuleWins) {
  expect_under_profile(
      "calls = [{ call = 'clFinish', at = 2, error = -5 }, { call = 'clFinish', at = 5, error = -6 },"
      "         { call = 'clFinish', from = 4, error = -9999 }]",
      [] { EXPECT_EQ(finish(Rig(), 6), Statuses({0, -5, 0, -9999, -6, -9999})); });
}

TEST(CallRule, CountsOnlyTheCallsThatMeetItsCondition) {
  expect_under_profile(R"([[calls]]
                          call = "clCreateBuffer"
                          when = ["size > 100", "flags has CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS"]
                          at = 2
                          error = "CL_MEM_OBJECT_ALLOCATION_FAILURE")",
                       [] {
                         const Rig rig;
                         constexpr cl_mem_flags both = CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
                         EXPECT_EQ(create_buffer(rig, 101, both), CL_SUCCESS);
                         EXPECT_EQ(create_buffer(rig, 100, both), CL_SUCCESS);
                         EXPECT_EQ(create_buffer(rig, 101, CL_MEM_READ_ONLY), CL_SUCCESS);
                         EXPECT_EQ(create_buffer(rig, 101, both), CL_MEM_OBJECT_ALLOCATION_FAILURE);
                       });
}

TEST(CallRule, AsksAboutTheKernelItsBuildAndTheDevice) {
  expect_under_profile(
      R"([[calls]]
                          call = "clEnqueueNDRangeKernel"
                          when = ["kernel.CL_KERNEL_FUNCTION_NAME == 'one'", "local_work_size[0] >= 64",
                                  "kernel.CL_PROGRAM_BUILD_OPTIONS has '-DA'", "kernel.CL_KERNEL_LOCAL_MEM_SIZE == 0",
                                  "kernel.CL_KERNEL_COMPILE_WORK_GROUP_SIZE[2] < 1",
                                  "command_queue.CL_DEVICE_TYPE lacks CL_DEVICE_TYPE_CPU"]
                          error = -5)",
      [] {
        const Rig rig;
        EXPECT_EQ(launch(rig, "one", "-DA -DB", 64), -5);
        EXPECT_EQ(launch(rig, "other", "-DA -DB", 64), CL_SUCCESS);
        EXPECT_EQ(launch(rig, "one", "-DB", 64), CL_SUCCESS);
        EXPECT_EQ(launch(rig, "one", "-DA -DB", 32), CL_SUCCESS);
        EXPECT_EQ(clEnqueueNDRangeKernel(rig.queue, nullptr, 1, nullptr, nullptr, nullptr, 0, nullptr, nullptr),
                  CL_INVALID_KERNEL);
      });
}

TEST(CallRule, ReportsAtALaterCallOnceOrForEver) {
  expect_under_profile("calls = [{ call = 'clCreateBuffer', error = -4, later = ['clFinish'] }]", [] {
    const Rig rig;
    EXPECT_EQ(finish(rig, 1), Statuses({0}));
    EXPECT_EQ(create_buffer(rig, 4), CL_SUCCESS);
    EXPECT_EQ(clFlush(rig.queue), CL_SUCCESS);
    EXPECT_EQ(finish(rig, 2), Statuses({-4, 0}));
  });
  expect_under_profile("calls = [{ call = 'clFinish', at = 2, error = -36, later = true, lasts = true }]",
                       [] { EXPECT_EQ(finish(Rig(), 4), Statuses({0, 0, -36, -36})); });
}

TEST(CallRule, AnIgnoredCommandDoesNothingButHasAnEventThatWaitsItsTurn) {
  expect_under_profile("calls = [{ call = 'clEnqueueWriteBuffer', action = 'ignore' }]", [] {
    const Rig rig;
    const Mem buffer = rig.buffer_of<cl_int>({1});
    const Event gate = CREATE(clCreateUserEvent, rig.context);
    const cl_int value = 2;
    Event event;
    CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, sizeof value, &value, 1, gate.address(),
         event.receive());
    EXPECT_EQ(query<cl_command_type>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), CL_COMMAND_WRITE_BUFFER);
    EXPECT_GT(status_of(event), CL_COMPLETE);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clWaitForEvents, 1, event.address());
    EXPECT_EQ(rig.read<cl_int>(buffer), std::vector{1});
  });
}

TEST(CallRule, WithTheLayerCountsTheProgramsCallsAndNotTheLoaders) {
  expect_under_profile(
      "calls = [{ call = 'clGetPlatformInfo', at = 1, error = -6 },"
      "         { call = 'clGetPlatformIDs', at = 2, error = -6 }]",
      [] {
        setenv("OPENCL_LAYERS", CLMIMIC_TEST_SIMULATOR, 1);
        cl_platform_id platform = the_platform();
        EXPECT_EQ(clGetPlatformIDs(1, &platform, nullptr), -6);
        EXPECT_EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, nullptr), -6);
        EXPECT_EQ(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, nullptr, nullptr), CL_SUCCESS);
      });
}

TEST(CallRule, ACrashSaysWhatItImitates) {
  EXPECT_EXIT(
      {
        use_profile("rules.buffer_not_empty = { action = 'crash', evidence = 'measured' }");
        create_buffer(Rig(), 0);
      },
      testing::KilledBySignal(SIGSEGV), "imitating .* crash in clCreateBuffer: rule buffer_not_empty .measured");
}

TEST(Condition, LimitsARulesReaction) {
  expect_under_profile("rules.buffer_not_empty = { error = -5, when = 'flags == CL_MEM_READ_ONLY' }", [] {
    const Rig rig;
    EXPECT_EQ(create_buffer(rig, 0, CL_MEM_READ_ONLY), -5);
    EXPECT_EQ(create_buffer(rig, 4, CL_MEM_READ_ONLY), CL_SUCCESS);
    EXPECT_EQ(create_buffer(rig, 0), CL_INVALID_BUFFER_SIZE);
  });
}

TEST(Condition, AsksAboutTheEnvironment) {
  const std::string profile = R"(calls = [{ call = "clFinish", error = -5, when = "env.LEVEL >= 2" }]
                                 behaviours.lists_no_platform = { value = true, when = "env.LEVEL == 'off'" })";
  expect_under_profile(profile, [] { EXPECT_EQ(finish(Rig(), 1), Statuses({0})); });
  expect_under_profile(profile, [] {
    setenv("LEVEL", "10", 1);
    EXPECT_EQ(finish(Rig(), 1), Statuses({-5}));
  });
  expect_under_profile(profile, [] {
    setenv("LEVEL", "off", 1);
    cl_uint count = 0;
    EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), -1001);
  });
}

using CallRuleFile = e2e::LauncherTest;

TEST_F(CallRuleFile, IsRefusedWithItsLineAndTheNearestName) {
  const std::pair<const char*, const char*> cases[] = {
      {"call = 'clFinsh', error = -5", "the nearest is 'clFinish'"},
      {"call = 'clFinish'", "an error or an action"},
      {"call = 'clFinish', action = 'skip'", "must be one of"},
      {"call = 'clFinish', error = -5, at = 0", "from 1"},
      {"call = 'clFinish', error = -5, at = 1, from = 2", "both 'at' and 'from'"},
      {"call = 'clFinish', error = -5, lasts = true", "together with 'later'"},
      {"call = 'clFinish', error = -5, when = 'size > 1'", "a fact that clFinish lacks"},
      {"call = 'clFinish', error = -5, when = 'sise > 1'", "the nearest is 'size'"},
      {"call = 'clFinish', error = -5, when = 'size>1'", "a fact, a relation and a value"},
      {"call = 'clFinish', error = -5, when = 'size > big'", "no number, constant or text"},
      {"call = 'clFinish', error = -5, when = 'region[3] > 1'", "index of 0, 1 or 2"},
      {"call = 'clFinish', error = -5, when = 'command_queue.CL_MEM_SIZE > 1'", "can never hold"},
      {"call = 'clFinish', error = -5, when = 'flags has CL_MEM_READONLY'", "the nearest is 'CL_MEM_READ_ONLY'"},
  };
  for (const auto& [keys, message] : cases) {
    sandbox.add_file("bad.toml", std::string("\ncalls = [{ ") + keys + " }]");
    EXPECT_TRUE(e2e::ended(simulate({"true"}, {"--as", "bad.toml"}), 125, {"bad.toml:2: ", message})) << keys;
  }
}

}  // namespace
}  // namespace simtest

// The library as a user's tests meet it. Those called LibraryWithLayer need a loader that has layers.

#include <CL/cl_ext.h>
#include <gtest/gtest-spi.h>

#include <clmimic/testing.hpp>
#include <csignal>
#include <thread>

#include "tests/e2e/harness/sandbox.hpp"
#include "tests/testing/rig.hpp"

namespace {

using namespace clmimic;
using namespace rig;
using namespace testing;

template <typename Misuse>
std::string refusal_of(const Misuse& misuse) {
  try {
    misuse();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

const std::string corpus_trace = std::string(e2e::paths::corpus) + "/saxpy.trace";

// Profiles

class LibraryOnEach : public ProfileTest {
 protected:
  Rig rig;
};
CLMIMIC_INSTANTIATE_PROFILES(LibraryOnEach, "generic", "nvidia-h100", "intel-cpu-2013", "pocl", "apple-m1-max");

TEST_P(LibraryOnEach, RunsKernelsInAFixturesOwnObjects) {
  ASSERT_EQ(rig.add(10), CL_SUCCESS);
  EXPECT_THAT(rig.read(), ElementsAre(11, 12, 13, 14));
}

TEST_P(LibraryOnEach, GivesBackThePlatformThatItListed) {
  cl_platform_id owner = nullptr;
  clGetDeviceInfo(rig.device, CL_DEVICE_PLATFORM, sizeof owner, &owner, nullptr);
  EXPECT_EQ(owner, first_platform());

  const std::array<cl_context_properties, 3> given{CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(owner)};
  cl_context context = clCreateContextFromType(given.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr, nullptr);
  std::array<cl_context_properties, 3> told{};
  EXPECT_EQ(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof told, told.data(), nullptr), CL_SUCCESS);
  EXPECT_EQ(told, given);
  clReleaseContext(context);
}

TEST(Library, SwitchesProfilesAndGoesBackToTheDefault) {
  const std::string usual = device_name();
  for (const auto& [profile, name] : {std::pair<std::string, std::string>("nvidia-h100", "H100"),
                                      {"arm-mali-g610", "Mali"},
                                      {corpus_trace, "H100"}}) {
    const Profile driver(profile);
    EXPECT_THAT(device_name(), HasSubstr(name));
  }
  EXPECT_EQ(device_name(), usual);
}

TEST(Library, AProfilesFaultRulesEndWithIt) {
  const e2e::Sandbox sandbox;
  {
    const Profile driver(sandbox.add_file("failing é.toml", "extends = 'generic'\nfail = ['clCreateBuffer:64=-5']\n"));
    EXPECT_EQ(Rig().try_buffer(), CL_OUT_OF_RESOURCES);
  }
  EXPECT_EQ(Rig().try_buffer(), CL_SUCCESS);
}

TEST(Library, EachUseStartsTheClockAfresh) {
  const auto end_of_launch = [] {
    const Profile driver("nvidia-h100");
    const Rig rig;
    rig.add(1);
    cl_event event = nullptr;
    clEnqueueMarker(rig.queue, &event);
    clFinish(rig.queue);
    cl_ulong time = 0;
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr), CL_SUCCESS);
    clReleaseEvent(event);
    return time;
  };
  EXPECT_EQ(end_of_launch(), end_of_launch());
}

TEST(Library, AFaultOfTheDeviceDoesNotOutlastItsProfile) {
  const auto findings = findings_of([] {
    const Profile driver("nvidia-h100");
    const Rig rig;
    rig.add(1, 1U << 21U);
    EXPECT_NE(clFinish(rig.queue), CL_SUCCESS);
  });
  EXPECT_THAT(findings, Contains(HasSubstr("out-of-bounds")));
  const Profile driver("nvidia-h100");
  EXPECT_THAT(Rig().read(), ElementsAre(1, 2, 3, 4));
}

TEST(Library, RefusesAnUnknownProfileAndASecondOne) {
  EXPECT_THAT(refusal_of([] { Profile("nvidia-h10"); }), AllOf(HasSubstr("nvidia-h10'"), HasSubstr("nvidia-h100")));
  const Profile driver("pocl");
  EXPECT_THAT(refusal_of([] { Profile("generic"); }), HasSubstr("the profile 'pocl' is still in use"));
  EXPECT_THAT(Rig().read(), ElementsAre(1, 2, 3, 4));
}

TEST(Library, NamesObjectsThatAreLeftFromAnEarlierUse) {
  std::optional<Rig> kept;
  {
    const Profile driver("pocl");
    kept.emplace();
  }
  const Profile driver("generic");
  EXPECT_THAT(
      findings_of([&] { EXPECT_EQ(kept->try_buffer(), CL_INVALID_CONTEXT); }),
      ElementsAre(AllOf(HasSubstr("use of a context that is left from an earlier test"),
                        ContainsRegex("clCreateContext at .*rig.hpp:[0-9]+"), HasSubstr("the profile 'pocl'"))));
  EXPECT_THAT(findings_of([&] { device_name(kept->device); }), ElementsAre(HasSubstr("use of a device")));
  const Rig rig;
  EXPECT_THAT(findings_of([&] { clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &kept->buffer); }),
              ElementsAre(HasSubstr("use of a memory object")));
  EXPECT_THAT(findings_of([&] { kept.reset(); }), IsEmpty());
}

TEST(Library, TheLastReleaseOfALeftoverDestroysIt) {
  static int destroyed = 0;
  destroyed = 0;
  std::optional<Rig> kept;
  {
    const Profile driver("generic");
    kept.emplace();
    clSetMemObjectDestructorCallback(kept->buffer, [](cl_mem, void*) { ++destroyed; }, nullptr);
    clSetContextDestructorCallback(kept->context, [](cl_context, void*) { ++destroyed; }, nullptr);
    kept->add(1);
  }
  const Profile driver("nvidia-h100");
  cl_mem buffer = kept->buffer;
  EXPECT_EQ(clRetainMemObject(buffer), CL_SUCCESS);
  kept.reset();
  clmimic_catch_up();
  EXPECT_EQ(destroyed, 0);
  EXPECT_EQ(clReleaseMemObject(buffer), CL_SUCCESS);
  clmimic_catch_up();
  EXPECT_EQ(destroyed, 2);
  EXPECT_THAT(Rig().read(), ElementsAre(1, 2, 3, 4));
}

TEST(Library, ALeftoverEventCanBeWaitedForButTakesNoCallback) {
  cl_event event = nullptr;
  {
    const Profile driver("generic");
    clEnqueueMarker(Rig().queue, &event);
  }
  EXPECT_THAT(findings_of([&] {
                EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
                const auto callback = [](cl_event, cl_int, void*) {};
                EXPECT_EQ(clSetEventCallback(event, CL_COMPLETE, callback, nullptr), CL_INVALID_EVENT);
                EXPECT_EQ(clReleaseEvent(event), CL_SUCCESS);
              }),
              ElementsAre(AllOf(HasSubstr("use of an event that is left"), HasSubstr("clSetEventCallback"))));
}

TEST(LibraryWithLayer, ListsAsManyPlatformsAsTheProfileHas) {
  const e2e::Sandbox sandbox;
  std::array<cl_platform_id, 4> platforms{};
  cl_uint count = 9;
  {
    const Profile driver("nvidia-no-platform");
    EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), CL_PLATFORM_NOT_FOUND_KHR);
    EXPECT_EQ(count, 0);
  }
  const Profile driver(
      sandbox.add_file("two.toml", "extends = 'generic'\nquirks = ['mesa.platform-without-devices']\n"));
  ASSERT_EQ(clGetPlatformIDs(platforms.size(), platforms.data(), &count), CL_SUCCESS);
  ASSERT_EQ(count, 2);
  EXPECT_EQ(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
}

// Findings

TEST(Library, AFindingFailsEveryTestThatRepeatsIt) {
  const Rig rig;
  for (int test = 0; test < 2; ++test) {
    EXPECT_NONFATAL_FAILURE(rig.add(1, 5), "out-of-bounds write in kernel 'add'");
    clmimic_end_test();
  }
}

TEST(Library, BringsOutTheFindingsOfWorkThatNobodyWaitedFor) {
  const Profile driver("nvidia-h100");
  const Rig rig;
  EXPECT_THAT(findings_of([&] { rig.add(1, 5); }), Contains(HasSubstr("out-of-bounds")));
  Numbers numbers{};
  EXPECT_THAT(findings_of([&] {
                clEnqueueReadBuffer(rig.queue, rig.buffer, CL_FALSE, 0, sizeof numbers, numbers.data(), 0, nullptr,
                                    nullptr);
              }),
              ElementsAre(HasSubstr("never waited")));
}

TEST(Library, FindingsOfLeavesThoseOfEarlierWorkToTheTest) {
  const Profile driver("nvidia-h100");
  const Rig rig;
  std::vector<std::string> expected;
  EXPECT_NONFATAL_FAILURE(
      {
        rig.add(1, 5);
        expected = findings_of([] {});
      },
      "out-of-bounds write in kernel 'add'");
  EXPECT_THAT(expected, IsEmpty());
}

TEST(Library, AReadThatOutlastsItsTestStillDelivers) {
  const Profile driver("generic");
  const Rig rig;
  Numbers numbers{};
  EXPECT_THAT(findings_of([&] {
                clEnqueueReadBuffer(rig.queue, rig.buffer, CL_FALSE, 0, sizeof numbers, numbers.data(), 0, nullptr,
                                    nullptr);
              }),
              ElementsAre(HasSubstr("never waited")));
  clFinish(rig.queue);
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3, 4));
}

TEST(Library, TheEndOfATestLeavesAloneTheMemoryOfAReadThatIsInUseAgain) {
  const Profile driver("generic");
  const Rig rig;
  Numbers numbers{};
  findings_of([&] {
    clEnqueueReadBuffer(rig.queue, rig.buffer, CL_FALSE, 0, sizeof numbers, numbers.data(), 0, nullptr, nullptr);
    numbers.back() = 9;
  });
  EXPECT_EQ(numbers.back(), 9);
}

TEST(Library, EachTestGetsItsCallbacksInTheSameOrder) {
  const Profile driver("nvidia-h100");
  const Rig rig;
  const auto order_in_a_test = [&] {
    static std::string order;
    cl_event gate = clCreateUserEvent(rig.context, nullptr);
    for (const char* name : {"a", "b", "c"}) {
      const auto note = [](cl_event, cl_int, void* text) { order += static_cast<const char*>(text); };
      clSetEventCallback(gate, CL_COMPLETE, note, const_cast<char*>(name));
    }
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    clmimic_end_test();
    return std::exchange(order, {});
  };
  const std::string first = order_in_a_test();
  EXPECT_THAT(first, SizeIs(3));
  EXPECT_EQ(order_in_a_test(), first);
}

TEST(Library, ADeadlockEndsTheWaitAndNotTheProcess) {
  const Rig rig;
  EXPECT_THAT(findings_of([&] {
                cl_event gate = clCreateUserEvent(rig.context, nullptr);
                clEnqueueBarrierWithWaitList(rig.queue, 1, &gate, nullptr);
                clReleaseEvent(gate);
                clFinish(rig.queue);
              }),
              Contains(HasSubstr("deadlock in clFinish")));
}

TEST(LibraryWithLayer, SeesTheUseOfWhatAFailedCallShouldHaveMade) {
  const Profile driver("generic");
  const Rig rig;
  const Fault fault("clCreateCommandQueue=CL_OUT_OF_HOST_MEMORY");
  EXPECT_THAT(findings_of([&] { clFinish(clCreateCommandQueue(rig.context, rig.device, 0, nullptr)); }),
              ElementsAre(HasSubstr("clCreateCommandQueue failed with CL_OUT_OF_HOST_MEMORY")));
}

// Faults

TEST(Library, AFaultCountsFromItsScopeAndEndsWithIt) {
  const Rig rig;
  {
    Fault fault("clCreateBuffer@2+=CL_OUT_OF_RESOURCES");
    EXPECT_EQ(rig.try_buffer(), CL_SUCCESS);
    EXPECT_EQ(rig.try_buffer(), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(rig.try_buffer(), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(fault.end(), 2);
  }
  EXPECT_EQ(rig.try_buffer(), CL_SUCCESS);
}

TEST(Library, AFailedCommandThatNobodyAskedAboutEndsWithItsTest) {
  const Rig rig;
  {
    const Fault fault("clEnqueueNDRangeKernel=later");
    rig.add(100);
  }
  clmimic_end_test();
  rig.add(10);
  EXPECT_THAT(rig.read(), ElementsAre(11, 12, 13, 14));
}

TEST(Library, ABudgetLeavesOutWhatEarlierUsesLeaked) {
  {
    const Profile driver("generic");
    ASSERT_NE(clCreateBuffer(Rig().context, 0, 1U << 20U, nullptr, nullptr), nullptr);
  }
  const Profile driver("generic");
  const Rig rig;
  const Fault budget("memory=1M");
  EXPECT_EQ(rig.try_buffer(1U << 19U), CL_SUCCESS);
  EXPECT_EQ(rig.try_buffer(1U << 21U), CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST(LibraryDeathTest, ARuleThatCrashesDoesSo) {
  const Rig rig;
  EXPECT_EXIT(
      {
        const Fault fault("clFinish=crash");
        clFinish(rig.queue);
      },
      KilledBySignal(SIGSEGV), "crash in clFinish");
}

TEST(Library, RefusesFaultsThatCannotWork) {
  EXPECT_THAT(refusal_of([] { Fault("clCreateBufer=-5"); }), HasSubstr("the nearest is 'clCreateBuffer'"));
  EXPECT_NONFATAL_FAILURE({ const Fault unused("clFlush=-5"); }, "the fault rule 'clFlush=-5' never fired");
  Fault early("clFlush=-5");
  EXPECT_THAT(refusal_of([] { Profile("pocl"); }), HasSubstr("choose the profile or the cassette first"));
  EXPECT_EQ(early.end(), 0);
}

// Calls

TEST(Library, LogsCallsWithTheirArgumentsAndResults) {
  const Rig rig;
  const CallLog log;
  std::thread([&] { rig.add(7); }).join();
  EXPECT_EQ(rig.try_buffer(0), CL_INVALID_BUFFER_SIZE);
  EXPECT_THAT(log.calls(), ElementsAre(AllOf(Named("clSetKernelArg"), OfKernel("add"), WithNumber("arg_index", 0)),
                                       Named("clSetKernelArg"),
                                       AllOf(OfKernel("add"), WithSizes("global_work_size", ElementsAre(4)),
                                             WithSizes("local_work_size", IsEmpty()), Returned(CL_SUCCESS)),
                                       AllOf(WithNumber("size", Lt(1)), Returned(CL_INVALID_BUFFER_SIZE))));
  EXPECT_EQ(log.calls("clSetKernelArg")[1].value<int>("arg_value"), 7);
  EXPECT_EQ(log.count("clEnqueue*"), 1);
  EXPECT_THAT(log.calls(), Contains(WithNumber("size", 0)).Times(1));
  EXPECT_THAT(log.calls().back(), Not(WithNumber("size", 1)));
  EXPECT_THAT(PrintToString(log.calls().back()), EndsWith("size=0) = CL_INVALID_BUFFER_SIZE"));

  clReleaseKernel(clCreateKernel(rig.program, "add", nullptr));
  EXPECT_THAT(log.calls("cl*Kernel"), ElementsAre(_, WithText("kernel_name", "add"), OfKernel("add")));
}

TEST(Library, RefusesQuestionsThatCouldOnlyMislead) {
  const CallLog log;
  Rig().add(7);
  const Call call = log.calls("clSetKernelArg")[1];
  EXPECT_THAT(refusal_of([&] { return log.count("clFinnish"); }), HasSubstr("the nearest is 'clFinish'"));
  EXPECT_THAT(refusal_of([] { WithNumber("sise", 1); }), HasSubstr("the nearest is 'size'"));
  EXPECT_THAT(refusal_of([&] { return call.number("index"); }), HasSubstr("it has kernel, arg_index, arg_size"));
  EXPECT_THAT(refusal_of([&] { return call.value<double>("arg_value"); }), HasSubstr("has 4 bytes, and was read as 8"));
}

TEST(Library, CountsTheBytesThatEachKindOfTransferMoves) {
  const Profile driver("generic");
  const Rig rig;
  std::array<char, 256> host{};
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{3, 2, 1};
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  using Bytes = std::array<std::uint64_t, 3>;
  const auto moved_by = [](const std::function<void()>& work) {
    const CallLog log;
    work();
    return Bytes{log.bytes_to_device(), log.bytes_from_device(), log.bytes_within_device()};
  };
  const auto map = [&](cl_map_flags flags) {
    void* mapped = clEnqueueMapBuffer(rig.queue, rig.buffer, CL_TRUE, flags, 4, 8, 0, nullptr, nullptr, nullptr);
    clEnqueueUnmapMemObject(rig.queue, rig.buffer, mapped, 0, nullptr, nullptr);
  };
  cl_mem image = nullptr;
  void* svm = clSVMAlloc(rig.context, 0, 64, 0);
  cl_command_queue queue = rig.queue;

  EXPECT_EQ(moved_by([&] {
              image = clCreateImage2D(rig.context, CL_MEM_COPY_HOST_PTR, &format, 4, 4, 32, host.data(), nullptr);
            }),
            (Bytes{64, 0, 0}));
  EXPECT_EQ(moved_by([&] {
              clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, host.data(), 0, nullptr,
                                 nullptr);
            }),
            (Bytes{0, 24, 0}));
  EXPECT_EQ(
      moved_by([&] { clEnqueueWriteBuffer(queue, rig.buffer, CL_TRUE, 4, 12, host.data(), 0, nullptr, nullptr); }),
      (Bytes{12, 0, 0}));
  EXPECT_EQ(
      moved_by([&] { clEnqueueWriteBuffer(queue, rig.buffer, CL_TRUE, 4, 99, host.data(), 0, nullptr, nullptr); }),
      (Bytes{0, 0, 0}));
  EXPECT_EQ(moved_by([&] { clEnqueueCopyBuffer(queue, rig.buffer, rig.buffer, 0, 8, 4, 0, nullptr, nullptr); }),
            (Bytes{0, 0, 4}));
  EXPECT_EQ(moved_by([&] { map(CL_MAP_READ); }), (Bytes{0, 8, 0}));
  EXPECT_EQ(moved_by([&] { map(CL_MAP_WRITE_INVALIDATE_REGION); }), (Bytes{8, 0, 0}));
  EXPECT_EQ(moved_by([&] {
              clEnqueueSVMMemcpy(queue, CL_TRUE, static_cast<char*>(svm) + 8, host.data(), 5, 0, nullptr, nullptr);
            }),
            (Bytes{5, 0, 0}));
  clSVMFree(rig.context, svm);
  clReleaseMemObject(image);
}

TEST(Library, NamesEachKindOfLeakUntilItIsGivenBack) {
  const Profile driver("generic");
  const Rig rig;
  const CallLog log;
  cl_event event = nullptr;
  void* mapped = clEnqueueMapBuffer(rig.queue, rig.buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, &event, nullptr);
  void* svm = clSVMAlloc(rig.context, 0, 64, 0);
  clRetainKernel(rig.kernel);
  clRetainDevice(rig.device);
  EXPECT_THAT(log.leaks(),
              UnorderedElementsAre(ContainsRegex("^1 map from clEnqueueMapBuffer at .*library_test.cpp:[0-9]+"),
                                   StartsWith("1 event from clEnqueueMapBuffer"),
                                   StartsWith("1 SVM allocation from clSVMAlloc"),
                                   StartsWith("1 kernel from clCreateKernelsInProgram")));
  clEnqueueUnmapMemObject(rig.queue, rig.buffer, mapped, 0, nullptr, nullptr);
  clEnqueueSVMFree(rig.queue, 1, &svm, nullptr, nullptr, 0, nullptr, nullptr);
  clReleaseEvent(event);
  clReleaseKernel(rig.kernel);
  EXPECT_THAT(log.leaks(), IsEmpty());
}

TEST(Library, LogsTheFunctionsOfExtensions) {
  const Profile driver("intel-neo-uhd-adl-n");
  const Rig rig;
  const auto create = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(first_platform(), "clCreateCommandQueueWithPropertiesKHR"));
  ASSERT_NE(create, nullptr);
  const CallLog log;
  cl_command_queue queue = create(rig.context, rig.device, nullptr, nullptr);
  EXPECT_THAT(log.calls(), ElementsAre(AllOf(Named("clCreateCommandQueueWithProperties"), Returned(CL_SUCCESS))));
  EXPECT_THAT(log.leaks(), SizeIs(1));
  clReleaseCommandQueue(queue);
}

// Stand-ins

TEST_P(LibraryOnEach, AStandInHasTheLaunchesOfItsScopeAndNoOthers) {
  rig.add(10);
  {
    const StandIn kernel("add", [](const Launch& launch) {
      EXPECT_EQ(launch.global_size(), 2);
      for (int& number : launch.memory<int>(0)) {
        number *= launch.value<int>(1);
      }
    });
    rig.add(2, 2);
  }
  rig.add(100);
  EXPECT_THAT(rig.read(), ElementsAre(122, 124, 126, 128));
}

TEST(Library, AMockStandsInForAKernel) {
  const Rig rig;
  MockFunction<void(const Launch&)> kernel;
  EXPECT_CALL(kernel, Call(Property(&Launch::dimensions, 1))).Times(2);
  const StandIn stand_in("add", kernel.AsStdFunction());
  rig.add(1);
  rig.add(1);
  EXPECT_THAT(rig.read(), ElementsAre(1, 2, 3, 4));
}

TEST(Library, AStandInIsLentAnImagesPixels) {
  const Profile driver("generic");
  const Rig rig;
  const char* source = "kernel void paint(write_only image2d_t image, local int* scratch) {}";
  cl_program program = clCreateProgramWithSource(rig.context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "paint", nullptr);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_mem image = clCreateImage2D(rig.context, 0, &format, 2, 2, 0, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof image, &image);
  clSetKernelArg(kernel, 1, 40, nullptr);
  const StandIn painter("paint", [](const Launch& launch) {
    const std::size_t row = launch.argument(0).row_pitch / sizeof(int);
    for (const std::size_t pixel : {0UL, 1UL, row, row + 1}) {
      launch.memory<int>(0)[pixel] = static_cast<int>(launch.argument(1).size + pixel / row);
    }
  });
  clEnqueueTask(rig.queue, kernel, 0, nullptr, nullptr);
  Numbers pixels{};
  const std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{2, 2, 1};
  clEnqueueReadImage(rig.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0, nullptr, nullptr);
  EXPECT_THAT(pixels, ElementsAre(40, 40, 41, 41));
  clReleaseMemObject(image);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

TEST(Library, AWrongStandInFailsTheTest) {
  const Profile driver("generic");
  const auto launch_with = [](const char* name, void (*function)(const Launch&)) {
    const Rig rig;
    const StandIn kernel(name, function);
    rig.add(1);
  };
  EXPECT_NONFATAL_FAILURE(launch_with("ad", [](const Launch&) {}), "the stand-in for kernel 'ad' never ran");
  EXPECT_NONFATAL_FAILURE(launch_with("add", [](const Launch& launch) { launch.memory<int>(0)[4] = 0; }),
                          "used element 4 of 4");
  EXPECT_NONFATAL_FAILURE(launch_with("add", [](const Launch& launch) { std::ignore = launch.value<int>(0); }),
                          "argument 'numbers' of kernel 'add' is memory");
  EXPECT_NONFATAL_FAILURE(launch_with("add", [](const Launch& launch) { std::ignore = launch.argument(2); }),
                          "has no argument 2");
}

// Cassettes

TEST(Library, RefusesCassettesThatCannotWork) {
  EXPECT_THAT(refusal_of([] { Cassette("/no such/file.trace"); }),
              AllOf(HasSubstr("'/no such/file.trace' does not exist"), HasSubstr("CLMIMIC_RECORD_CASSETTES=1")));
  EXPECT_THAT(refusal_of([] { Cassette(SOURCE_DIRECTORY "/README.md"); }), HasSubstr("README.md' is not a"));
  const auto leftovers = findings_of([] {
    const Cassette cassette(corpus_trace);
    EXPECT_THAT(device_name(), HasSubstr("H100"));
    EXPECT_THAT(refusal_of([] { StandIn("add", [](const Launch&) {}); }), HasSubstr("needs the simulator"));
  });
  EXPECT_THAT(leftovers, ElementsAre(HasSubstr("2 recorded commands left over")));
}

TEST(Library, TheCInterfaceRefusesNullPointers) {
  EXPECT_NE(clmimic_use_cassette(nullptr), 0);
  EXPECT_STREQ(clmimic_error(), "the cassette's path is null");
  EXPECT_EQ(clmimic_add_fault(nullptr), nullptr);
  EXPECT_EQ(clmimic_add_stand_in("add", nullptr, nullptr), nullptr);
  EXPECT_NE(clmimic_visit_calls(nullptr, "*", nullptr, nullptr), 0);
  EXPECT_NE(clmimic_visit_leaks(nullptr, nullptr, nullptr), 0);
  EXPECT_EQ(clmimic_find_argument(nullptr, "size"), nullptr);
  EXPECT_EQ(clmimic_remove_fault(nullptr) + clmimic_remove_stand_in(nullptr), 0);
}

}  // namespace

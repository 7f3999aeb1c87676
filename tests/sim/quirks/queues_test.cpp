#include <pthread.h>

#include <atomic>

#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

constexpr cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;
constexpr cl_command_queue_properties out_of_order = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

TEST(QueueQuirks, NvidiaWantsThePlatformProperty) {
  expect_with_quirk("nvidia.context-needs-platform-property", [] {
    cl_device_id device = all_devices().front();
    EXPECT_EQ(error_of(clCreateContext, nullptr, 1, &device, nullptr, nullptr), CL_INVALID_PLATFORM);
    const cl_context_properties named[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<std::intptr_t>(the_platform()), 0};
    const Context context = CREATE(clCreateContext, named, 1, &device, nullptr, nullptr);
  });
}

TEST(QueueQuirks, NvidiaFinishesALargeWriteThatShouldNotBlock) {
  expect_with_quirk("nvidia.non-blocking-write-blocks", [] {
    const Rig rig;
    std::vector<char> bytes(std::size_t{1} << 20U, 1);
    const Mem buffer = rig.empty_buffer(bytes.size());
    Event event;
    CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr, event.receive());
    bytes.back() = 2;
    EXPECT_EQ(status_of(event), CL_COMPLETE);
    EXPECT_EQ(rig.read<char>(buffer).back(), 1);
  });
}

TEST(QueueQuirks, NvidiaSpinsWhileItWaits) {
  expect_with_quirk("nvidia.wait-spins-cpu", [] {
    const CellRig rig;
    const Event gate = rig.user_event();
    rig.store(rig.queue, 1, {gate});
    clockid_t clock{};
    ASSERT_EQ(pthread_getcpuclockid(pthread_self(), &clock), 0);
    const auto milliseconds_computed = [clock] {
      timespec time{};
      clock_gettime(clock, &time);
      return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
    };
    // A thread that slept in its wait would never get the gate opened.
    const std::jthread opener([&, start = milliseconds_computed()] {
      sleep_until([&] { return milliseconds_computed() > start + 20; });
      CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    });
    EXPECT_EQ(rig.value(), 1);
  });
}

bool do_overlap(cl_context first_context, cl_context second_context) {
  std::vector<Event> events;
  for (cl_context context : {first_context, second_context}) {
    const Queue queue = CREATE(clCreateCommandQueue, context, all_devices()[events.size()], profiling);
    const Mem buffer = CREATE(clCreateBuffer, context, 0, 1U << 20U, nullptr);
    const cl_int zero = 0;
    CALL(clEnqueueFillBuffer, queue, buffer, &zero, 4, 0, 1U << 20U, 0, nullptr, events.emplace_back().receive());
  }
  for (const Event& event : events) {
    CALL(clWaitForEvents, 1, event.address());
  }
  return time_of(events[1], CL_PROFILING_COMMAND_START) < time_of(events[0], CL_PROFILING_COMMAND_END);
}

TEST(QueueQuirks, NvidiaGpusOverlapOnlyInContextsOfTheirOwn) {
  expect_under_profile("quirks = ['nvidia.shared-context-serialises-gpus']\n[[devices]]\n[[devices]]", [] {
    const std::vector<cl_device_id> devices = all_devices();
    const Context shared = CREATE(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
    const Context other = CREATE(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
    EXPECT_FALSE(do_overlap(shared, shared));
    EXPECT_TRUE(do_overlap(shared, other));
  });
}

TEST(QueueQuirks, AmdOffersNoOutOfOrderQueue) {
  expect_with_quirk("amd.no-host-out-of-order", [] {
    turn_off_check("unordered");
    const Rig rig;
    EXPECT_EQ(rig.device_info<cl_command_queue_properties>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES), profiling);
    const Queue queue = rig.new_queue(out_of_order);
    const Event gate = CREATE(clCreateUserEvent, rig.context);
    const Mem buffer = rig.empty_buffer(1);
    const char byte = 1;
    Event second;
    CALL(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, 0, 1, &byte, 1, gate.address(), nullptr);
    CALL(clEnqueueWriteBuffer, queue, buffer, CL_FALSE, 0, 1, &byte, 0, nullptr, second.receive());
    EXPECT_GT(status_of(second), CL_COMPLETE);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clFinish, queue);
  });
}

TEST(QueueQuirks, AmdDoesNotProfileMarkers) {
  expect_with_quirk("amd.marker-has-no-profiling", [] {
    const CellRig rig;
    const Queue queue = rig.new_queue(profiling);
    Event marker;
    CALL(clEnqueueMarker, queue, marker.receive());
    EXPECT_GT(duration_of(rig.store(queue, 1)), 0U);
    cl_ulong time = 0;
    EXPECT_EQ(clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  });
}

TEST(QueueQuirks, IntelsBlockingWriteReturnsBeforeItLands) {
  expect_with_quirk("intel.cpu-blocking-write-returns-early", [] {
    const CellRig rig;
    const Queue writer = rig.new_queue();
    const Event gate = rig.user_event();
    cl_int value = 5;
    CALL(clEnqueueWriteBuffer, writer, rig.cell, CL_TRUE, 0, sizeof value, &value, 1, gate.address(), nullptr);
    value = 6;
    EXPECT_EQ(rig.value(), 0);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clFinish, writer);
    EXPECT_EQ(rig.value(), 5);
  });
}

TEST(QueueQuirks, IntelReordersSubDevices) {
  expect_with_quirk("intel.cpu-sub-device-order", [] {
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 1, 0, 0};
    cl_device_id parts[2];
    CALL(clCreateSubDevices, all_devices().front(), counts, 2, parts, nullptr);
    EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[0], CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
    EXPECT_EQ(query<cl_uint>(clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 2U);
  });
}

TEST(QueueQuirks, IntelCallsBackOnlyAfterTheRelease) {
  expect_with_quirk("intel.gpu-callback-at-release", [] {
    static std::atomic<bool> was_called = false;
    const CellRig rig;
    Event event = rig.store(rig.queue, 1);
    CALL(clSetEventCallback, event, CL_COMPLETE, [](cl_event, cl_int, void*) { was_called = true; }, nullptr);
    CALL(clFinish, rig.queue);
    EXPECT_FALSE(was_called);
    event = {};
    sleep_until([] { return was_called.load(); });
  });
}

TEST(QueueQuirks, NeoHoldsAnOutOfOrderQueueBehindAUserEvent) {
  expect_with_quirk("intel.neo-out-of-order-serialises", [] {
    turn_off_check("unordered");
    const CellRig rig;
    const Queue loose = rig.new_queue(out_of_order);
    const Event gate = rig.user_event();
    rig.store(loose, 1, {gate});
    const Event later = rig.store(loose, 2);
    EXPECT_GT(status_of(later), CL_RUNNING);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clFinish, loose);
    EXPECT_EQ(rig.value(), 2);
  });
}

TEST(QueueQuirks, AppleSiliconGivesTimesInTicks) {
  expect_under_profile("quirks = ['apple.silicon-profiling-in-ticks']\n[[devices]]\ncommand_nanoseconds = 125000", [] {
    const CellRig rig;
    EXPECT_NEAR(duration_of(rig.store(rig.new_queue(profiling), 1)), 3000, 2);
  });
}

TEST(QueueQuirks, AppleHd4000SometimesGivesNoEndTime) {
  expect_with_quirk("apple.hd4000-end-time-zero", [] {
    const CellRig rig;
    const Queue queue = rig.new_queue(profiling);
    int zeros = 0;
    for (int command = 0; command < 16; ++command) {
      const Event event = rig.store(queue, command);
      EXPECT_NE(time_of(event, CL_PROFILING_COMMAND_START), 0U);
      zeros += time_of(event, CL_PROFILING_COMMAND_END) == 0 ? 1 : 0;
    }
    EXPECT_EQ(zeros, 2);
  });
}

TEST(QueueQuirks, AppleCallsTheCustomTypeAnInvalidValue) {
  expect_with_quirk("apple.custom-type-invalid-value", [] {
    const cl_context_properties named[] = {CL_CONTEXT_PLATFORM, reinterpret_cast<std::intptr_t>(the_platform()), 0};
    EXPECT_EQ(error_of(clCreateContextFromType, named, CL_DEVICE_TYPE_CUSTOM, nullptr, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(error_of(clCreateContextFromType, named, CL_DEVICE_TYPE_CPU, nullptr, nullptr), CL_DEVICE_NOT_FOUND);
  });
}

TEST(QueueQuirks, MaliStartsNothingInAnUnflushedQueue) {
  expect_with_quirk("arm.mali-no-implicit-flush", [] {
    const CellRig rig;
    const Queue first = rig.new_queue();
    const Queue second = rig.new_queue();
    const Event later = rig.store(second, 2, {rig.store(first, 1)});
    CALL(clFlush, second);
    EXPECT_EQ(rig.value(), 0);
    EXPECT_GT(status_of(later), CL_RUNNING);
    CALL(clFlush, first);
    CALL(clWaitForEvents, 1, later.address());
    EXPECT_EQ(rig.value(), 2);
  });
}

TEST(QueueQuirks, PoclReordersCommandsWithNoEventsBetweenThem) {
  expect_with_quirk("pocl.out-of-order-really-reorders", [] {
    turn_off_check("unordered");
    const CellRig rig;
    const Queue loose = rig.new_queue(out_of_order);
    const Event gate = rig.user_event();
    rig.store(loose, 1, {gate});
    rig.store(loose, 2, {gate});
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    CALL(clFinish, loose);
    EXPECT_EQ(rig.value(), 1);
    rig.store(loose, 4, {rig.store(loose, 3)});
    CALL(clFinish, loose);
    EXPECT_EQ(rig.value(), 4);
  });
}

TEST(QueueQuirks, OldPoclWaitsInAFlush) {
  expect_with_quirk("pocl.flush-is-finish", [] {
    const CellRig rig;
    const Event gate = rig.user_event();
    const Event event = rig.store(rig.queue, 1, {gate});
    const std::jthread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    });
    CALL(clFlush, rig.queue);
    EXPECT_EQ(status_of(event), CL_COMPLETE);
  });
}

}  // namespace
}  // namespace simtest

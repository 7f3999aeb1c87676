// The order of commands, callbacks, the clock, and the programs that could hang a driver that runs work at once.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

using Ints = std::vector<cl_int>;

class Events : public testing::Test, public CellRig {
 protected:
  // Starts a kernel that runs until the host sets what this returns.
  std::atomic<cl_int>& start_spinning() {
    const Kernel spin = kernel(
        "kernel void spin(global atomic_int* flag, global int* out) {"
        "  while (atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_devices) == 0) {}"
        "  *out = atomic_load(flag);"
        "}",
        "spin", "-cl-std=CL3.0");
    void* flag = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
    *static_cast<cl_int*>(flag) = 0;
    CALL(clSetKernelArgSVMPointer, spin, 0, flag);
    set_argument(spin, 1, cell);
    CALL(clEnqueueTask, queue, spin, 0, nullptr, nullptr);
    return *static_cast<std::atomic<cl_int>*>(flag);
  }
};

TEST(UnflushedEvents, AnInOrderQueueWaitsBehindAUserEvent) {
  expect_under_profile("", [] {
    turn_off_check("unflushed");
    const CellRig rig;
    const Event gate = rig.user_event();
    const Event first = rig.store(rig.queue, 1, {gate});
    const Event second = rig.store(rig.queue, 2);
    EXPECT_GT(status_of(second), CL_RUNNING);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    // With no flush and no wait.
    while (status_of(second) != CL_COMPLETE) {
    }
    EXPECT_EQ(rig.read<cl_int>(rig.cell), Ints{2});
    EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    EXPECT_EQ(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
    EXPECT_EQ(clSetUserEventStatus(rig.user_event(), CL_RUNNING), CL_INVALID_VALUE);
  });
}

TEST_F(Events, AnOutOfOrderQueueIsHeldByBarriersAndNotByMarkers) {
  const Queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = user_event();
  const Event held = store(loose, 1, {gate});
  Event marker;
  CALL(clEnqueueMarkerWithWaitList, loose, 0, nullptr, marker.receive());
  const Event passing = store(loose, 2);
  CALL(clWaitForEvents, 1, passing.address());
  CALL(clEnqueueBarrierWithWaitList, loose, 0, nullptr, nullptr);
  const Event behind = store(loose, 3);
  EXPECT_GT(status_of(marker), CL_RUNNING);
  EXPECT_GT(status_of(behind), CL_RUNNING);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clFinish, loose);
  EXPECT_EQ(status_of(marker), CL_COMPLETE);
  EXPECT_EQ(read<cl_int>(cell), Ints{3});
}

TEST_F(Events, AnErrorEndsWhatWaitsForItAndLeavesTheQueueUsable) {
  const Event gate = user_event();
  const Event other = user_event();
  const Event first = store(queue, 1, {gate, other});
  const Event second = store(new_queue(), 2, {first});
  CALL(clFlush, queue);
  CALL(clSetUserEventStatus, gate, -77);
  EXPECT_EQ(status_of(gate), -77);
  EXPECT_EQ(clWaitForEvents(1, second.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CALL(clSetUserEventStatus, other, CL_COMPLETE);
  EXPECT_LT(status_of(first), 0);
  cl_int value = 5;
  EXPECT_EQ(clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, 4, &value, 1, gate.address(), nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, 5);
  EXPECT_EQ(read<cl_int>(cell), Ints{0});
}

TEST_F(Events, WaitListsAreChecked) {
  const Event own = user_event();
  const Event foreign = CREATE(clCreateUserEvent, Rig().context);
  const cl_event mixed[] = {own, foreign};
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 0, mixed, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 2, mixed, nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clWaitForEvents(2, mixed), CL_INVALID_CONTEXT);
  EXPECT_EQ(clEnqueueWaitForEvents(queue, 0, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueMarker(queue, nullptr), CL_INVALID_VALUE);
}

TEST_F(Events, ALongChainNeedsNoStack) {
  const Queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = user_event();
  Event last = store(loose, 0, {gate});
  for (cl_int value = 1; value <= 50'000; ++value) {
    last = store(loose, value, {last});
    CALL(clEnqueueMarkerWithWaitList, loose, 0, nullptr, nullptr);
  }
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clFinish, loose);
  EXPECT_EQ(read<cl_int>(cell), Ints{50'000});
}

TEST_F(Events, ACommandKeepsWhatItUsesUntilItEnds) {
  const Event gate = user_event();
  bool is_destroyed = false;
  cl_int value = 0;
  {
    const Mem source = buffer_of(Ints{8});
    CALL(
        clSetMemObjectDestructorCallback, source, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; },
        &is_destroyed);
    CALL(clEnqueueReadBuffer, new_queue(), source, CL_FALSE, 0, 4, &value, 1, gate.address(), nullptr);
  }
  EXPECT_FALSE(is_destroyed);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  EXPECT_EQ(value, 8);
  EXPECT_TRUE(is_destroyed);
}

TEST_F(Events, CallbacksAreToldTheStatusThatTheyAskedForOrTheError) {
  for (const cl_int outcome : {CL_COMPLETE, -1}) {
    const Event gate = user_event();
    Ints told;
    const Event event = store(queue, 1, {gate});
    for (const cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED}) {
      CALL(
          clSetEventCallback, event, status,
          [](cl_event, cl_int now, void* log) { static_cast<Ints*>(log)->push_back(now); }, &told);
    }
    CALL(clSetUserEventStatus, gate, outcome);
    CALL(clFinish, queue);
    const cl_int error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    EXPECT_EQ(told, outcome == CL_COMPLETE ? (Ints{CL_SUBMITTED, CL_RUNNING, CL_COMPLETE})
                                           : (Ints{CL_SUBMITTED, error, error}));
  }
}

TEST_F(Events, ACallbackMayTakeALockThatTheProgramHoldsAndCallTheDriver) {
  struct Shared {
    std::mutex mutex;
    cl_event next;
  };
  const Event next = user_event();
  Shared shared{{}, next};
  const auto go_on = [](cl_event event, cl_int, void* data) {
    auto& given = *static_cast<Shared*>(data);
    given.mutex.lock();
    given.mutex.unlock();
    clSetUserEventStatus(given.next, status_of(event));
  };
  {
    const std::lock_guard lock(shared.mutex);
    CALL(clSetEventCallback, store(queue, 1), CL_COMPLETE, go_on, &shared);
    CALL(clFinish, queue);
  }
  store(queue, 2, {next});
  EXPECT_EQ(read<cl_int>(cell), Ints{2});
}

TEST_F(Events, ProfilingTimesAreOrderedRepeatableAndGrowWithTheWork) {
  const Queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Mem large = empty_buffer(1U << 20U);
  const Kernel count = kernel("kernel void k(global int* out) { out[get_global_id(0)] += 1; }", "k");
  set_arguments(count, large);
  const auto launched = [&](std::size_t size) {
    Event event;
    CALL(clEnqueueNDRangeKernel, timed, count, 1, nullptr, &size, nullptr, 0, nullptr, event.receive());
    return duration_of(event);
  };
  EXPECT_GT(launched(1), 0U);
  EXPECT_EQ(launched(1U << 16U), launched(1U << 16U));
  EXPECT_GT(launched(1U << 18U), launched(1U << 16U));

  cl_ulong before = 0;
  cl_ulong after = 0;
  CALL(clGetHostTimer, device, &before);
  const Event small = store(timed, 1);
  const cl_int pattern = 0;
  Event big;
  CALL(clEnqueueFillBuffer, timed, large, &pattern, 4, 0, 1U << 20U, 0, nullptr, big.receive());
  EXPECT_GT(duration_of(big), duration_of(small));
  CALL(clGetHostTimer, device, &after);
  for (const cl_profiling_info name : {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_SUBMIT,
                                       CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END}) {
    const cl_ulong time = time_of(small, name);
    EXPECT_LT(std::exchange(before, time), time);
  }
  EXPECT_LE(before, time_of(big, CL_PROFILING_COMMAND_START));
  EXPECT_LT(time_of(big, CL_PROFILING_COMMAND_COMPLETE), after);
}

TEST_F(Events, OnlyCompleteCommandsOfAProfilingQueueHaveTimes) {
  const Event gate = user_event();
  const Event waiting = store(new_queue(CL_QUEUE_PROFILING_ENABLE), 1, {gate});
  const Event unprofiled = store(queue, 1);
  CALL(clFinish, queue);
  for (cl_event event : WaitList{gate, waiting, unprofiled}) {
    cl_ulong time = 0;
    EXPECT_EQ(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
              CL_PROFILING_INFO_NOT_AVAILABLE);
  }
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
}

TEST_F(Events, ThreadsShareAQueue) {
  const Program program = build("kernel void k(global int* total) { *total += 1; }");
  const auto work = [&] {
    const Kernel increment = CREATE(clCreateKernel, program, "k");
    set_arguments(increment, cell);
    for (cl_int round = 0; round < 500; ++round) {
      const Event gate = user_event();
      CALL(clEnqueueTask, queue, increment, 1, gate.address(), nullptr);
      CALL(clSetUserEventStatus, gate, CL_COMPLETE);
      EXPECT_EQ(read<cl_int>(buffer_of(Ints{round})), Ints{round});
    }
  };
  {
    const std::jthread threads[] = {std::jthread(work), std::jthread(work), std::jthread(work), std::jthread(work)};
  }
  EXPECT_EQ(read<cl_int>(cell), Ints{2000});
}

TEST_F(Events, AKernelMaySpinUntilTheHostWrites) {
  start_spinning() = 42;
  EXPECT_EQ(read<cl_int>(cell), Ints{42});
}

TEST_F(Events, AForkedChildDoesNotWaitForItsParentsKernel) {
  std::atomic<cl_int>& flag = start_spinning();
  const pid_t child = fork();
  if (child == 0) {
    store(queue, 7);
    _exit(read<cl_int>(cell)[0]);
  }
  int status = 0;
  waitpid(child, &status, 0);
  flag = 1;
  EXPECT_EQ(read<cl_int>(cell), Ints{1});
  EXPECT_TRUE(testing::ExitedWithCode(7)(status));
}

TEST_F(Events, AProcessMayExitWithWorkInFlight) {
  const auto leave = [&] {
    start_spinning();
    store(queue, 1, {user_event()});
    std::exit(5);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(5), "");
}

}  // namespace
}  // namespace simtest

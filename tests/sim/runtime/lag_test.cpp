// Work and callbacks that lag behind the calls that cause them, as on real drivers.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

void expect_with_lag(void (*body)()) {
  expect_under_profile("behaviours = { work_lags = true, callbacks_lag = true }", body);
}

// A machine that stalls the test for long lets the work go on, as it should. So this gives it several tries.
template <class Trial>
bool ever(Trial holds) {
  for (int round = 0; round < 20; ++round) {
    if (holds()) {
      return true;
    }
  }
  return false;
}

void start_reading(const CellRig& rig, std::atomic<cl_int>& target) {
  CALL(clEnqueueReadBuffer, rig.queue, rig.cell, CL_FALSE, 0, sizeof(cl_int), &target, 0, nullptr, nullptr);
}

TEST(Lag, AReadThatNobodyWaitsForHasNotLanded) {
  expect_with_lag([] {
    const CellRig rig;
    EXPECT_TRUE(ever([&] {
      std::atomic<cl_int> target = -1;
      start_reading(rig, target);
      CALL(clFlush, rig.queue);
      const bool was_stale = target == -1;
      CALL(clFinish, rig.queue);
      EXPECT_EQ(target, 0);
      return was_stale;
    }));
  });
}

TEST(Lag, TheSecondPollFindsTheCommandComplete) {
  expect_with_lag([] {
    turn_off_check("unflushed");
    const CellRig rig;
    EXPECT_TRUE(ever([&] {
      const Event event = rig.store(rig.queue, 1);
      const cl_int first = status_of(event);
      EXPECT_EQ(status_of(event), CL_COMPLETE);
      return first == CL_SUBMITTED;
    }));
  });
}

TEST(Lag, WorkGoesOnWhileTheProgramSleepsOrSpins) {
  expect_with_lag([] {
    turn_off_check("unwaited-read");
    const CellRig rig;
    std::atomic<cl_int> target = -1;
    start_reading(rig, target);
    sleep_until([&] { return target == 0; });
    rig.store(rig.queue, 7);
    start_reading(rig, target);
    while (target != 7) {
    }
    EXPECT_EQ(rig.value(), 7);
  });
}

TEST(Lag, AProgramThatNeverWaitsDoesNotPileUpWork) {
  expect_with_lag([] {
    turn_off_check("unwaited-read");
    const CellRig rig;
    std::atomic<cl_int> target = -1;
    start_reading(rig, target);
    for (int command = 0; command < 300; ++command) {
      rig.store(rig.queue, command);
    }
    EXPECT_EQ(target, 0);
  });
}

TEST(Lag, TimesDoNotDependOnWhenTheWorkWasDone) {
  expect_with_lag([] {
    turn_off_check("unordered");
    const CellRig rig;
    const Queue queues[] = {rig.new_queue(CL_QUEUE_PROFILING_ENABLE), rig.new_queue(CL_QUEUE_PROFILING_ENABLE)};
    const auto times = [&](std::chrono::milliseconds pause) {
      std::vector<Event> events;
      for (const int index : {0, 0, 1, 0}) {
        events.push_back(rig.store(queues[index], index));
        std::this_thread::sleep_for(pause);
      }
      CALL(clFinish, queues[0]);
      CALL(clFinish, queues[1]);
      std::vector<cl_ulong> found;
      for (const Event& event : events) {
        for (const cl_profiling_info name : {CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_END}) {
          found.push_back(time_of(event, name) - time_of(events.front(), CL_PROFILING_COMMAND_QUEUED));
        }
      }
      return found;
    };
    EXPECT_EQ(times(std::chrono::milliseconds(0)), times(std::chrono::milliseconds(20)));
  });
}

TEST(Lag, ACallbackComesAfterTheWaitHasReturned) {
  expect_with_lag([] {
    static std::atomic<bool> was_called = false;
    const CellRig rig;
    EXPECT_TRUE(ever([&] {
      was_called = false;
      const Event event = rig.store(rig.queue, 1);
      CALL(clSetEventCallback, event, CL_COMPLETE, [](cl_event, cl_int, void*) { was_called = true; }, nullptr);
      CALL(clFinish, rig.queue);
      const bool is_late = !was_called;
      sleep_until([] { return was_called.load(); });
      return is_late;
    }));
  });
}

TEST(Lag, AFinishReturnsTheFailureThatItHadToWaitFor) {
  constexpr const char* profile =
      "behaviours = { work_lags = true, cancellations_lag = true, blocking_calls_return_cause = true }";
  expect_under_profile(profile, [] {
    const CellRig rig;
    EXPECT_TRUE(ever([&] {
      const Event gate = rig.user_event();
      rig.store(rig.queue, 1, {gate});
      CALL(clSetUserEventStatus, gate, -77);
      return clFinish(rig.queue) == -77;
    }));
    EXPECT_EQ(clFinish(rig.queue), CL_SUCCESS);
    EXPECT_EQ(rig.value(), 0);
  });
}

TEST(Lag, ThreadsRunOneAnothersWork) {
  expect_with_lag([] {
    const Rig shared;
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([&] {
        const Queue queue = shared.new_queue();
        const Mem cell = shared.empty_buffer(4);
        for (cl_int round = 0; round < 500; ++round) {
          const Event gate = CREATE(clCreateUserEvent, shared.context);
          cl_int seen = -1;
          CALL(clEnqueueFillBuffer, queue, cell, &round, 4, 0, 4, 1, gate.address(), nullptr);
          CALL(clSetUserEventStatus, gate, CL_COMPLETE);
          CALL(clEnqueueReadBuffer, queue, cell, CL_TRUE, 0, 4, &seen, 0, nullptr, nullptr);
          ASSERT_EQ(seen, round);
        }
      });
    }
  });
}

TEST(Lag, AForkedChildCarriesOnWithWhatLagged) {
  expect_with_lag([] {
    turn_off_check("unwaited-read");
    const CellRig rig;
    const Event gate = rig.user_event();
    rig.store(rig.queue, 3, {gate});
    const pid_t child = fork();
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    std::atomic<cl_int> target = -1;
    start_reading(rig, target);
    sleep_until([&] { return target == 3; });
    if (child == 0) {
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

}  // namespace
}  // namespace simtest

#include <barrier>
#include <mutex>
#include <thread>

#include "tests/sim/checks/object_rig.hpp"

namespace simtest {
namespace {

const ObjectRun threaded_run{.profiles = {"generic", "nvidia-h100"}};

// Each thread has a queue and a buffer of its own.
template <class Work>
void on_two_threads(const ObjectRig& rig, const Work& work) {
  const auto worker = [&] {
    const Queue queue = rig.new_queue();
    const Mem data = rig.zeros();
    work(queue, data);
    CALL(clFinish, queue);
  };
  const std::jthread first(worker);
  const std::jthread second(worker);
}

TEST(KernelThreads, ThreadsThatShareAKernelLaunchWithOneAnothersArguments) {
  expect_only_when_wrong(
      "set-up from two threads at once in kernel 'bump'.*'data'",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel shared = rig.named("bump");
        std::barrier meeting(2);
        std::mutex each_call;
        on_two_threads(rig, [&](cl_command_queue queue, cl_mem data) {
          std::unique_lock lock(each_call);
          const Kernel own = CREATE(clCloneKernel, shared);
          cl_kernel kernel = is_wrong ? shared : own;
          lock.unlock();
          meeting.arrive_and_wait();
          lock.lock();
          set_arguments(kernel, data);
          lock.unlock();
          meeting.arrive_and_wait();
          CALL(clEnqueueTask, queue, kernel, 0, nullptr, nullptr);
          meeting.arrive_and_wait();
        });
      },
      threaded_run);
}

// A pause is bounded, so a thread that gets no core in that time is missed. Each process is another chance.
TEST(KernelThreads, SingleCallsThatNothingKeepsApartAreMadeToMeet) {
  const auto set_once_each = [](const ObjectRig& rig) {
    const Kernel shared = rig.named("add");
    on_two_threads(rig, [&](cl_command_queue /*queue*/, cl_mem /*data*/) { set_argument(shared, 1, cl_int{1}); });
  };
  bool is_found = false;
  const auto note_verdict = [&](int status) {
    is_found = testing::ExitedWithCode(86)(status);
    return is_found || testing::ExitedWithCode(0)(status);
  };
  for (int attempt = 0; attempt < 50 && !is_found; ++attempt) {
    EXPECT_EXIT(run_and_exit("generic", "kernel-threads", set_once_each), note_verdict, "");
  }
  EXPECT_TRUE(is_found);
}

TEST(KernelThreads, ALockAroundSetUpAndLaunchIsEnough) {
  expect_silence(
      [](const ObjectRig& rig) {
        const Kernel shared = rig.named("add");
        set_argument(shared, 1, cl_int{1});
        std::mutex mutex;
        on_two_threads(rig, [&](cl_command_queue queue, cl_mem data) {
          for (int round = 0; round < 100; ++round) {
            const std::lock_guard lock(mutex);
            set_argument(shared, 0, data);
            CALL(clEnqueueTask, queue, shared, 0, nullptr, nullptr);
          }
          CALL(clFinish, queue);
          const std::lock_guard lock(mutex);
          EXPECT_EQ(rig.read<cl_int>(data).front(), 100);
        });
      },
      threaded_run);
}

TEST(KernelThreads, AKernelMayBeHandedOverAndBack) {
  expect_silence(
      [](const ObjectRig& rig) {
        const Kernel adder = rig.named("add");
        const Mem data = rig.zeros();
        set_arguments(adder, data, cl_int{0});
        std::thread([&] {
          set_argument(adder, 1, cl_int{2});
          rig.launch(adder, {1});
        }).join();
        rig.launch(adder, {1});
        EXPECT_EQ(rig.read<cl_int>(data).front(), 4);
      },
      threaded_run);
}

}  // namespace
}  // namespace simtest

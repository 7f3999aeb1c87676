#include <barrier>
#include <mutex>
#include <thread>

#include "tests/sim/checks/object_rig.hpp"

namespace simtest {
namespace {

const ObjectRun run{.profiles = {"generic", "nvidia-h100"}};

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
      run);
}

TEST(KernelThreads, CallsThatOverlapNeedNoLaunch) {
  expect_only_when_wrong(
      "while another was still setting 'amount'",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel shared = rig.named("add");
        std::mutex mutex;
        std::atomic<int> rounds = 0;
        std::barrier meeting(2);
        on_two_threads(rig, [&](cl_command_queue /*queue*/, cl_mem /*data*/) {
          meeting.arrive_and_wait();
          while (rounds++ < 200000) {
            const auto lock = is_wrong ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
            set_argument(shared, 1, cl_int{1});
          }
        });
      },
      run);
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
      run);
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
      run);
}

}  // namespace
}  // namespace simtest

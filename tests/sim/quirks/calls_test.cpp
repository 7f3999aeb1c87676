#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

constexpr std::size_t two_gib = std::size_t{1} << 31U;

std::string with_large_buffers(const std::string& quirk) {
  return "quirks = ['" + quirk + "']\n[[devices]]\nCL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x80000000";
}

cl_int fill(const Rig& rig, cl_mem buffer, std::size_t size) {
  const cl_int pattern = 0;
  return clEnqueueFillBuffer(rig.queue, buffer, &pattern, sizeof pattern, 0, size, 0, nullptr, nullptr);
}

// A death test's standard error is a file, which grows when the simulator says what it imitates.
void raise_after_report(int signal) {
  std::thread([signal] {
    for (struct stat status{}; fstat(STDERR_FILENO, &status) == 0 && status.st_size == 0;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    // A call that did return would end the test in this time.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    kill(getpid(), signal);
  }).detach();
}

TEST(CallQuirks, NvidiaFailsLaterAfterAFillOf2Gib) {
  expect_under_profile(with_large_buffers("nvidia.fill-2gib"), [] {
    const Rig rig;
    const Mem buffer = rig.empty_buffer(two_gib);
    EXPECT_EQ(fill(rig, buffer, 4096), CL_SUCCESS);
    EXPECT_EQ(clFinish(rig.queue), CL_SUCCESS);
    EXPECT_EQ(fill(rig, buffer, two_gib), CL_SUCCESS);
    EXPECT_EQ(clFinish(rig.queue), -9999);
    EXPECT_EQ(fill(rig, buffer, 4096), -9999);
  });
}

TEST(CallQuirks, AppleAbortsOnABufferOf2Gib) {
  EXPECT_EXIT(
      {
        use_profile(with_large_buffers("apple.2gib-trap"));
        const Rig rig;
        CALL(fill, rig, rig.empty_buffer(two_gib - 4), 4);
        std::fputs("survived the smaller\n", stderr);
        fill(rig, rig.empty_buffer(two_gib), 4);
      },
      testing::KilledBySignal(SIGABRT), "survived the smaller.*abort in clEnqueueFillBuffer.*apple.2gib-trap");
}

TEST(CallQuirks, MaliT628HangsInFinishingAQueueThatProfiles) {
  EXPECT_EXIT(
      {
        use_profile("quirks = ['arm.mali-t628-profiling-hang']");
        const Rig rig;
        CALL(clFinish, rig.queue);
        const Queue profiling = rig.new_queue(CL_QUEUE_PROFILING_ENABLE);
        raise_after_report(SIGALRM);
        clFinish(profiling);
      },
      testing::KilledBySignal(SIGALRM), "hang in clFinish.*arm.mali-t628-profiling-hang");
}

TEST(CallQuirks, TheLoaderReturnsMinus1001WithNoPlatform) {
  expect_with_quirk("loader.no-platform-1001", [] {
    cl_uint count = 7;
    EXPECT_EQ(clGetPlatformIDs(0, nullptr, &count), -1001);
    EXPECT_EQ(count, 0U);
  });
}

TEST(CallQuirks, TwoLlvmsAbortTheListingOfPlatforms) {
  EXPECT_EXIT(
      {
        use_profile("quirks = ['loader.llvm-option-clash']");
        the_platform();
      },
      testing::KilledBySignal(SIGABRT), "registered more than once");
}

}  // namespace
}  // namespace simtest

#include <atomic>
#include <csignal>

#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

constexpr cl_int catch_all = -9999;

// The fault would be a finding too, and so change the child's exit status.
struct WithoutChecks {
  WithoutChecks() { setenv("CLMIMIC_CHECK", "none", 1); }
};

struct FaultRig : WithoutChecks, CellRig {
  [[nodiscard]] cl_int write_at(cl_long index, cl_command_queue on) const {
    set_arguments(wild, cell, index);
    return clEnqueueTask(on, wild, 0, nullptr, nullptr);
  }
  [[nodiscard]] cl_int write_far_away() const { return write_at(cl_long{1} << 40U, queue); }
  [[nodiscard]] cl_int status_of_read() const {
    cl_int value = 0;
    return clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
  }

  Kernel wild = kernel("kernel void k(global int* data, long index) { data[index] = 1; }", "k");
};

// It fills a million bytes in a second.
std::string with_slow_device(const std::string& quirks) {
  return "quirks = [" + quirks + "]\n[[devices]]\ndevice_bytes_per_nanosecond = 0.001";
}

cl_int finish_commands(const Rig& rig, int count, std::size_t seconds_each) {
  const std::size_t size = seconds_each * 1'000'000;
  const Mem buffer = rig.empty_buffer(size);
  for (int command = 0; command < count; ++command) {
    CALL(clEnqueueFillBuffer, rig.queue, buffer, &command, sizeof command, 0, size, 0, nullptr, nullptr);
  }
  return clFinish(rig.queue);
}

TEST(FaultQuirks, NvidiaFailsLaterCallsWithACodeOfItsOwn) {
  expect_with_quirk("nvidia.error-9999", [] {
    const FaultRig rig;
    EXPECT_EQ(rig.write_far_away(), CL_SUCCESS);
    clFinish(rig.queue);
    EXPECT_EQ(clBuildProgram(rig.unbuilt("kernel void k() {}"), 0, nullptr, "", nullptr, nullptr), catch_all);
    EXPECT_EQ(error_of(clCreateContext, nullptr, 1, &rig.device, nullptr, nullptr), catch_all);
  });
}

TEST(FaultQuirks, NvidiaReportsAFaultAfterTheLaunch) {
  expect_with_quirk("nvidia.kernel-fault-reported-later", [] {
    const FaultRig rig;
    EXPECT_EQ(rig.status_of_read(), CL_SUCCESS);
    EXPECT_EQ(rig.write_far_away(), CL_SUCCESS);
    EXPECT_EQ(rig.status_of_read(), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(clFinish(rig.queue), CL_INVALID_COMMAND_QUEUE);
  });
}

TEST(FaultQuirks, NvidiaTellsTheContextOfAFailedCommand) {
  const std::string profile = "quirks = ['nvidia.context-callback-text']\n[[devices]]\nCL_DEVICE_NAME = 'Card'";
  expect_under_profile(profile, [] {
    static std::string message;
    static std::atomic<bool> was_told = false;
    const auto keep = [](const char* text, const void*, std::size_t, void*) {
      message = text;
      was_told = true;
    };
    Rig rig;
    rig.context = CREATE(clCreateContext, nullptr, 1, &rig.device, keep, nullptr);
    const Kernel kernel = rig.kernel("kernel void k(local int* scratch) {}", "k");
    set_argument(kernel, 0, Local{std::size_t{1} << 20U});
    const std::size_t one = 1;
    EXPECT_EQ(clEnqueueNDRangeKernel(rig.new_queue(), kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
              CL_OUT_OF_RESOURCES);
    sleep_until([] { return was_told.load(); });
    EXPECT_EQ(message, "CL_OUT_OF_RESOURCES error executing CL_COMMAND_NDRANGE_KERNEL on Card (Device 0).\n");
  });
}

TEST(FaultQuirks, NvidiasWatchdogEndsOneLongCommandButNotSeveralShortOnes) {
  expect_under_profile(with_slow_device("'nvidia.watchdog-invalid-queue'"), [] {
    const FaultRig rig;
    EXPECT_EQ(finish_commands(rig, 3, 4), CL_SUCCESS);
    EXPECT_EQ(finish_commands(rig, 1, 6), CL_INVALID_COMMAND_QUEUE);
    EXPECT_EQ(rig.status_of_read(), CL_OUT_OF_RESOURCES);
  });
}

TEST(FaultQuirks, RocmAbortsAtAFault) {
  const auto overrun = [] {
    use_profile("quirks = ['amd.rocm-fault-aborts-process']");
    const FaultRig rig;
    CALL(rig.write_at, 2048, rig.queue);
    clFinish(rig.queue);
  };
  EXPECT_EXIT(overrun(), testing::KilledBySignal(SIGABRT), "Memory access fault by GPU node-1 on address 0x[0-9a-f]+");
}

TEST(FaultQuirks, ArcFailsEveryLaunchAfterAnOverrun) {
  expect_with_quirk("intel.arc-out-of-bounds-poisons-queue", [] {
    const FaultRig rig;
    EXPECT_EQ(rig.write_far_away(), CL_SUCCESS);
    EXPECT_EQ(clFinish(rig.queue), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(rig.write_at(0, rig.queue), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(rig.write_at(0, rig.new_queue()), CL_SUCCESS);
  });
}

TEST(FaultQuirks, I915ResetsAContextWithTooMuchQueuedWork) {
  expect_under_profile(with_slow_device("'intel.i915-hang-check'"), [] {
    const Rig rig;
    EXPECT_EQ(finish_commands(rig, 3, 4), CL_SUCCESS);
    EXPECT_EQ(finish_commands(rig, 3, 4), CL_SUCCESS);
    EXPECT_EQ(finish_commands(rig, 4, 4), CL_OUT_OF_RESOURCES);
  });
}

TEST(FaultQuirks, XeLetsWorkRunForMinutes) {
  expect_under_profile(with_slow_device("'intel.i915-hang-check', 'intel.xe-no-timeout'"),
                       [] { EXPECT_EQ(finish_commands(Rig(), 10, 18), CL_SUCCESS); });
}

}  // namespace
}  // namespace simtest

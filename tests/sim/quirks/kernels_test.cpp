// The reported quirks of kernels, their arguments and launches.

#include <gmock/gmock.h>

#include "tests/sim/engine/kernels.hpp"

namespace simtest {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr const char* takes_values = "kernel void run(global uint* out, uint number) { out[0] = number; }";
constexpr const char* tells_group = "out[i] = get_local_size(0);";
constexpr const char* uses_local_memory = "local uint s[256]; s[l] = l; barrier(CLK_LOCAL_MEM_FENCE); out[i] = s[0];";

cl_int launch_status(const Rig& rig, cl_kernel kernel, const Sizes& global, const Sizes& local = {}) {
  return clEnqueueNDRangeKernel(rig.queue, kernel, std::max<std::size_t>(global.size(), 1), nullptr,
                                global.empty() ? nullptr : global.data(), local.empty() ? nullptr : local.data(), 0,
                                nullptr, nullptr);
}

cl_int launch_status(const Rig& rig, const std::string& source, const Sizes& global, const Sizes& local = {}) {
  const Kernel kernel = rig.kernel(source, "run", "-cl-std=CL3.0");
  const Mem out = rig.empty_buffer(4096);
  set_arguments(kernel, out);
  return launch_status(rig, kernel, global, local);
}

std::size_t group_info(const Rig& rig, const std::string& source, cl_kernel_work_group_info name) {
  return query<std::size_t>(clGetKernelWorkGroupInfo, rig.kernel(source, "run"), rig.device, name);
}

// Each work-item reads what the next one in its span writes, with no barrier.
Words exchange(const Rig& rig, std::size_t span) {
  const std::string body = "volatile local uint s[64]; s[l] = 1; out[i] = s[(l + 1) % get_local_size(0)] == 1;";
  return run_kernel(rig, with_body(body), {{span}, {span}});
}

TEST(KernelQuirks, MisalignedAccessFaults) {
  EXPECT_FINDING(
      tell_outcome("quirks = ['nvidia.misaligned-access-faults']", "*(global uint*)((global char*)out + 2) = 1;"),
      "misaligned write.*4 bytes at offset 2 of 'out'.*it faulted");
}

TEST(KernelQuirks, UnknownNameFailsOnlyAtTheFirstUse) {
  expect_with_quirk("nvidia.unknown-kernel-name-accepted", [] {
    turn_off_check("portability");
    const Rig rig;
    cl_int status = CL_INVALID_VALUE;
    cl_kernel kernel = clCreateKernel(rig.build(takes_values), "other", &status);
    EXPECT_EQ(status, CL_SUCCESS);
    cl_uint count = 0;
    EXPECT_EQ(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), CL_INVALID_KERNEL);
  });
}

TEST(KernelQuirks, WarpsOfVoltaNeedABarrier) {
  expect_under_profile("quirks = ['amd.rdna-wave32-default', 'nvidia.volta-no-warp-lockstep']",
                       [] { EXPECT_THAT(exchange(Rig(), 32), testing::Contains(0)); });
}

TEST(KernelQuirks, WavesOfRdnaHave32Lanes) {
  expect_with_quirk("amd.rdna-wave32-default", [] {
    const Rig rig;
    EXPECT_THAT(exchange(rig, 32), Each(1));
    EXPECT_THAT(exchange(rig, 64), testing::Contains(0));
  });
}

TEST(KernelQuirks, LargeGroupsMustBeRequired) {
  expect_with_quirk("amd.work-group-256-unless-required", [] {
    const Rig rig;
    EXPECT_EQ(launch_status(rig, with_body(tells_group), {512}, {512}), CL_INVALID_WORK_GROUP_SIZE);
    const std::string required = "__attribute__((reqd_work_group_size(1024, 1, 1))) " + with_body(tells_group);
    EXPECT_THAT(run_kernel(rig, required, {{1024}}), Each(1024));
  });
}

TEST(KernelQuirks, GlobalSizeIsCheckedWithALocalSize) {
  expect_with_quirk("amd.global-size-checks", [] {
    const Rig rig;
    const std::string source = with_body(tells_group);
    EXPECT_EQ(launch_status(rig, source, {}), CL_INVALID_VALUE);
    EXPECT_EQ(launch_status(rig, source, {4, 0}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT_EQ(launch_status(rig, source, {std::size_t{1} << 32U}, {64}), CL_INVALID_GLOBAL_WORK_SIZE);
    EXPECT_EQ(launch_status(rig, source, {0}), CL_SUCCESS);
    EXPECT_EQ(launch_status(rig, source, {8}, {4}), CL_SUCCESS);
  });
}

TEST(KernelQuirks, FailedCallUnsetsTheArgument) {
  expect_with_quirk("amd.failed-set-arg-unsets", [] {
    turn_off_check("failed-call");
    const Rig rig;
    const Kernel kernel = rig.kernel(takes_values, "run");
    const Mem out = rig.empty_buffer(4);
    set_arguments(kernel, out, cl_uint{1});
    const cl_ulong wide = 2;
    EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof wide, &wide), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(launch_status(rig, kernel, {1}), CL_INVALID_KERNEL_ARGS);
  });
}

TEST(KernelQuirks, LargeValueIsCutShort) {
  expect_with_quirk("intel.neo-arg-size-lenient", [] {
    turn_off_check("portability");
    const Rig rig;
    EXPECT_THAT(run_kernel(rig, takes_values, {{1}}, cl_ulong{0x500000007}), ElementsAre(7));
    const cl_ushort narrow = 1;
    EXPECT_EQ(clSetKernelArg(rig.kernel(takes_values, "run"), 1, sizeof narrow, &narrow), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(rig.kernel("kernel void run(local int* s) {}", "run"), 0, 0, nullptr), CL_SUCCESS);
  });
}

TEST(KernelQuirks, LocalMemoryWraps) {
  EXPECT_FINDING(tell_outcome("quirks = ['intel.neo-local-memory-wraps']",
                              "local uint s[32768]; s[i] = 1; s[i + 16384] = 2; out[i] = s[i];"),
                 "a part of 's' that lies beyond the device's local memory.*it gave 2");
}

TEST(KernelQuirks, WidthDependsOnTheKernel) {
  expect_with_quirk("intel.gpu-simd-width-per-kernel", [] {
    const Rig rig;
    const std::string tell = "out[i] = get_sub_group_size();";
    EXPECT_THAT(run_kernel(rig, with_body(tell), {{32}, {32}}), Each(16));
    EXPECT_THAT(run_kernel(rig, with_body("uint own[100]; own[l] = 1;" + tell), {{32}, {32}}), Each(8));
    EXPECT_EQ(group_info(rig, with_body("uint own[100];"), CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE), 8);
  });
}

TEST(KernelQuirks, LocalMemoryLeavesGroupsOfOne) {
  expect_with_quirk("apple.cpu-work-group-one", [] {
    const Rig rig;
    EXPECT_EQ(group_info(rig, with_body(tells_group), CL_KERNEL_WORK_GROUP_SIZE), 128);
    EXPECT_EQ(group_info(rig, with_body(uses_local_memory), CL_KERNEL_WORK_GROUP_SIZE), 1);
    EXPECT_EQ(launch_status(rig, with_body(uses_local_memory), {2}, {2}), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_THAT(run_kernel(rig, with_body(std::string(uses_local_memory) + tells_group), {{8}}), Each(1));
  });
}

TEST(KernelQuirks, OversizedKernelFailsWhenItIsMade) {
  expect_with_quirk("apple.silicon-late-kernel-failure", [] {
    const Rig rig;
    const Program program = rig.build(with_body("local uint s[16448]; s[l] = l; out[i] = s[0];"));
    EXPECT_EQ(error_of(clCreateKernel, program, "run"), CL_INVALID_KERNEL);
  });
}

TEST(KernelQuirks, LargeGroupIsOutOfResources) {
  expect_with_quirk("arm.mali-big-kernel-out-of-resources", [] {
    const Rig rig;
    EXPECT_EQ(launch_status(rig, with_body(uses_local_memory), {256}, {256}), CL_OUT_OF_RESOURCES);
    EXPECT_EQ(launch_status(rig, with_body(uses_local_memory), {256}, {128}), CL_SUCCESS);
  });
}

TEST(KernelQuirks, DriverPicks64) {
  expect_with_quirk("arm.mali-null-local-size-64",
                    [] { EXPECT_THAT(run_kernel(Rig(), with_body(tells_group), {{1024}}), Each(64)); });
}

TEST(KernelQuirks, LocalSizeOfZerosIsNone) {
  expect_with_quirk("mesa.rusticl-zero-local-size", [] {
    const Rig rig;
    EXPECT_THAT(run_kernel(rig, with_body(tells_group), {{32}, {0}}), Each(32));
    EXPECT_EQ(launch_status(rig, with_body(tells_group), {8, 8}, {0, 4}), CL_INVALID_WORK_GROUP_SIZE);
  });
}

TEST(KernelQuirks, VectorOfThreeHasEitherSize) {
  expect_with_quirk("pocl.vec3-size-both-accepted", [] {
    const Rig rig;
    const std::string source = "kernel void run(global uint* out, uint3 v) { out[0] = v.z; }";
    EXPECT_THAT(run_kernel(rig, source, {{1}}, std::array<cl_uint, 3>{1, 2, 3}), ElementsAre(3));
    EXPECT_THAT(run_kernel(rig, source, {{1}}, std::array<cl_uint, 4>{4, 5, 6}), ElementsAre(6));
    EXPECT_EQ(clSetKernelArg(rig.kernel(source, "run"), 1, 8, source.data()), CL_INVALID_ARG_SIZE);
  });
}

TEST(KernelQuirks, ParametersMayExceedTheStatedSize) {
  expect_with_quirk("pocl.parameter-size-understated", [] {
    const Rig rig;
    EXPECT_EQ(rig.device_info<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE), 1024);
    std::array<cl_uint, 2000> large{};
    large.back() = 9;
    const char* source = "typedef struct { uint v[2000]; } S; kernel void run(global uint* o, S s) { *o = s.v[1999]; }";
    EXPECT_THAT(run_kernel(rig, source, {{1}}, large), ElementsAre(9));
  });
}

TEST(KernelQuirks, GroupsMustBeUniform) {
  expect_with_quirk("pocl.level0-uniform-groups-only", [] {
    EXPECT_EQ(launch_status(Rig(), with_body(tells_group), {100}, {16}), CL_INVALID_WORK_GROUP_SIZE);
  });
}

}  // namespace
}  // namespace simtest

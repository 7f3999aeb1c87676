#include <CL/cl_ext.h>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

constexpr const char* printing_source = R"(kernel void k() { printf("id %d;", (int)get_global_id(0)); })";

std::string printed_by(const Rig& rig, std::size_t items) {
  testing::internal::CaptureStdout();
  rig.launch(rig.kernel(printing_source, "k"), {items}, {items});
  return testing::internal::GetCapturedStdout();
}

TEST(PrintfQuirks, MaliPrintsOnlyThroughACallback) {
  expect_with_quirk("arm.mali-printf-needs-callback", [] {
    Rig rig;
    EXPECT_EQ(printed_by(rig, 1), "");

    void (*receive)(const char*, std::size_t, std::size_t, void*) = [](const char* text, std::size_t size, std::size_t,
                                                                       void* received) {
      static_cast<std::string*>(received)->append(text, size);
    };
    const cl_context_properties properties[] = {CL_PRINTF_CALLBACK_ARM,
                                                reinterpret_cast<cl_context_properties>(receive), 0};
    std::string received;
    const auto ignore_errors = [](const char*, const void*, std::size_t, void*) {};
    rig.context = CREATE(clCreateContext, properties, 1, &rig.device, +ignore_errors, &received);
    rig.queue = rig.new_queue();
    EXPECT_EQ(printed_by(rig, 2), "");
    EXPECT_EQ(received, "id 0;id 1;");
  });
}

TEST(PrintfQuirks, PoclOnCudaMixesTheCharactersOfAWave) {
  expect_with_quirk("pocl.cuda-printf-interleaves", [] { EXPECT_EQ(printed_by(Rig(), 2), "iidd  01;;"); });
}

TEST(PrintfQuirks, PoclWritesAheadOfWhatTheProgramHasBuffered) {
  expect_with_quirk("pocl.printf-flushes-each-call", [] {
    const Rig rig;
    const Kernel printer = rig.kernel(printing_source, "k");
    testing::internal::CaptureStdout();
    std::printf("host;");
    rig.launch(printer, {1});
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "id 0;host;");
  });
}

void expect_denormals(bool are_kept) {
  const Rig rig;
  EXPECT_EQ((rig.device_info<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM) != 0, are_kept);
  const Kernel halve = rig.kernel("kernel void k(global float* x) { *x *= 0.5f; }", "k");
  const Mem number = rig.buffer_of<float>({0x1p-126F});
  set_arguments(halve, number);
  rig.launch(halve, {1});
  EXPECT_EQ(rig.read<float>(number).front(), are_kept ? 0x1p-127F : 0);
}

TEST(ArithmeticQuirks, AmdFlushesDenormalsIfTheEnvironmentSaysSo) {
  expect_with_quirk("amd.float-denormals-by-generation", [] { expect_denormals(true); });
  expect_with_quirk("amd.float-denormals-by-generation", [] {
    setenv("AMD_GPU_FORCE_SINGLE_FP_DENORM", "0", 1);
    expect_denormals(false);
  });
}

// Programs keep integers in floats, and many of those are NaNs.
TEST(Arithmetic, ACanonicalNanReplacesOnlyThoseThatWereComputed) {
  expect_under_profile("behaviours.canonical_float_nan = 0x7fffffff", [] {
    const Rig rig;
    const Kernel mix = rig.kernel(R"(kernel void k(global float4* data, int rounds) {
        float4 value = data[get_global_id(0)];
        for (int round = 0; round < rounds; ++round) value.x += 1;
        if (get_global_id(0) == 1) value.y *= 2;
        data[get_global_id(0)] = value;
      })",
                                  "k");
    constexpr cl_uint kept = 0xffc12345;
    constexpr cl_uint canonical = 0x7fffffff;
    for (const cl_int rounds : {0, 3}) {
      const Mem data = rig.buffer_of(std::vector<cl_uint>(8, kept));
      set_arguments(mix, data, rounds);
      rig.launch(mix, {2});
      const cl_uint sum = rounds == 0 ? kept : canonical;
      EXPECT_EQ(rig.read<cl_uint>(data), std::vector<cl_uint>({sum, kept, kept, kept, sum, canonical, kept, kept}));
    }
  });
}

TEST(Arithmetic, FollowsTheOptimiserOfAMeasuredDriver) {
  expect_under_profile("extends = 'nvidia-h100'", [] {
    const Rig rig;
    const Kernel compute = rig.kernel(R"(kernel void k(global float* x) {
        const float small = x[0], large = x[1];
        x[0] = (small + large) - large;
        x[1] = (uint)(uchar)x[2];
      })",
                                      "k", "-cl-fast-relaxed-math");
    const Mem numbers = rig.buffer_of<float>({1, 1e10F, 300});
    set_arguments(compute, numbers);
    rig.launch(compute, {1});
    EXPECT_EQ(rig.read<float>(numbers), std::vector<float>({1, 300, 300}));
  });
}

TEST(Arithmetic, ATrapIsAFindingAtItsLine) {
  const auto trap = [] {
    const Rig rig;
    rig.launch(rig.kernel("kernel void k() { if (get_global_id(0) == 1) __builtin_trap(); }", "k"), {2});
  };
  EXPECT_FINDING(trap(), "__builtin_trap.*work-item \\(1, 0, 0\\)");
}

TEST(Arithmetic, AStoreThatTheOptimiserDropsStillHasItsOperandsChecked) {
  const auto overrun = [] {
    use_profile("behaviours.exploiting_undefined = ['always']");
    const Rig rig;
    const Kernel divide = rig.kernel("kernel void k(global int* x) { x[0] = x[9] / 0; }", "k");
    const Mem data = rig.empty_buffer(4);
    set_arguments(divide, data);
    rig.launch(divide, {1});
  };
  EXPECT_FINDING(overrun(), "out-of-bounds read");
}

}  // namespace
}  // namespace simtest

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest::khronos_test {
namespace {

using Word = std::uint32_t;

constexpr const char* version_3 = "-cl-std=CL3.0";

TEST(Extensions, BitOperations) {
  expect_under_profile(with_extensions(R"("cl_khr_extended_bit_ops")"), [] {
    expect_value("bitfield_insert(0x12345678u, 0xabcdu, 8, 8)", 0x1234cd78);
    expect_value("bitfield_insert(1u, 7u, 0, 32) + bitfield_insert(16u, 7u, 32, 0)", 23);
    expect_value("bitfield_extract_signed((uchar2)(0x68), 3, 4).y", 0xfffffffd);
    expect_value("bitfield_extract_unsigned(-1L, 60, 4)", 15);
    expect_value("bit_reverse((ushort)3)", 0xc000);
  });
}

TEST(Extensions, IntegerDotProducts) {
  const std::string profile =
      with_extensions(R"("cl_khr_integer_dot_product", "cl_arm_integer_dot_product_int8",
                         "cl_arm_integer_dot_product_accumulate_int16")") +
      R"(CL_DEVICE_OPENCL_C_FEATURES = { add = ["__opencl_c_integer_dot_product_input_4x8bit 3.0.0",
                                                "__opencl_c_integer_dot_product_input_4x8bit_packed 3.0.0"] })";
  expect_under_profile(profile, [] {
    expect_value("dot((char4)(1, -2, 3, 4), (uchar4)(1, 200, 1, 1))", -392, version_3);
    expect_value("dot_acc_sat_4x8packed_uu_uint(0xff, 0xff, UINT_MAX - 9)", UINT32_MAX, version_3);
    expect_value("dot_4x8packed_us_int(0xff00, 0xff00)", -255, version_3);
    expect_value("arm_dot((char4)(-1), (char4)(1, 2, 3, 4))", -10);
    expect_value("arm_dot_acc((ushort2)(0xffff, 2), (ushort2)(0xffff, 3), 1u)", 0xfffe0008);
  });
}

TEST(Extensions, SubGroupRotation) {
  expect_under_profile(with_extensions(R"("cl_khr_subgroup_rotate")"), [] {
    expect_results({"r = sub_group_rotate(x, -3);", "", version_3}, [](Word x) { return x / 16 * 16 + (x + 13) % 16; });
    expect_results({"r = sub_group_clustered_rotate((double)x, 1, 4);", "", version_3},
                   [](Word x) { return x / 4 * 4 + (x + 1) % 4; });
  });
}

TEST(Extensions, FloatAtomicsLoseNoUpdate) {
  const std::string profile = with_extensions(R"("cl_ext_float_atomics")") +
                              R"(CL_DEVICE_OPENCL_C_FEATURES = { add = ["__opencl_c_ext_fp32_local_atomic_add 3.0.0",
                                                "__opencl_c_ext_fp32_local_atomic_min_max 3.0.0"] })";
  expect_under_profile(profile, [] {
    expect_results({R"(local atomic_float sum, most;
                       if (x == 0) { atomic_init(&sum, 0); atomic_init(&most, -1); }
                       barrier(CLK_LOCAL_MEM_FENCE);
                       atomic_fetch_add(&sum, (float)x); atomic_fetch_sub(&sum, 0.5f); atomic_fetch_max(&most, (float)x);
                       barrier(CLK_LOCAL_MEM_FENCE);
                       r = atomic_load(&sum) * 100 + atomic_load(&most);)",
                    "", version_3},
                   [](Word /*x*/) { return (2016 - 32) * 100 + 63; });
  });
}

TEST(Extensions, TheKernelClockAdvances) {
  const std::string profile =
      with_extensions(R"("cl_khr_kernel_clock")") +
      R"(CL_DEVICE_OPENCL_C_FEATURES = { add = ["__opencl_c_kernel_clock_scope_device 3.0.0"] })";
  expect_under_profile(profile, [] {
    expect_results({"ulong start = clock_read_device(); r = clock_read_hilo_device().x > start;", "", version_3},
                   [](Word /*x*/) { return 1; });
  });
}

}  // namespace
}  // namespace simtest::khronos_test

// What a device offers and the simulator lacks must stop the run, and be named.

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {
namespace {

constexpr const char* version_3 = "-cl-std=CL3.0";

std::string with_pipes_and_enqueue() {
  return R"([[devices]]
      CL_DEVICE_OPENCL_C_FEATURES = { add = ["__opencl_c_pipes 3.0.0", "__opencl_c_device_enqueue 3.0.0"] })";
}

TEST(AbsentLanguage, AFunctionThatClangDoesNotKnowStopsTheBuild) {
  expect_stop(with_extensions(R"("cl_qcom_dot_product8")"), {"r = qcom_udot8_acc(x, x, 0);"},
              "'qcom_udot8_acc' of cl_qcom_dot_product8, which is not simulated");
}

TEST(AbsentLanguage, AnAttributeIsNotJustIgnored) {
  expect_stop(with_extensions(R"("cl_qcom_reqd_sub_group_size")"),
              {"", R"(__attribute__((qcom_reqd_sub_group_size("half"))) )"}, "cl_qcom_reqd_sub_group_size");
}

TEST(AbsentLanguage, WithoutTheExtensionItIsAnOrdinaryError) {
  expect_under_profile("", [] { expect_build_error({"r = qcom_udot8_acc(x, x, 0);"}, "qcom_udot8_acc"); });
}

TEST(AbsentLanguage, AFunctionWithNoBodyStopsTheLaunch) {
  expect_stop(
      with_extensions(R"("cl_ext_float_atomics")") +
          R"(CL_DEVICE_OPENCL_C_FEATURES = { add = ["__opencl_c_ext_fp16_global_atomic_load_store 3.0.0"] })",
      {"r = atomic_load((global atomic_half*)data);", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", version_3},
      "atomic_load of cl_ext_float_atomics");
}

TEST(AbsentLanguage, EnqueueingFromTheDeviceStopsTheLaunch) {
  expect_stop(with_pipes_and_enqueue(),
              {"enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ out[0] = 1; });", "",
               version_3},
              "__opencl_c_device_enqueue");
}

TEST(AbsentLanguage, TheOtherKernelsOfTheProgramStillRun) {
  expect_under_profile(with_pipes_and_enqueue(), [] {
    expect_results({"r = x;", R"(
        kernel void piped(read_only pipe int p, global int* out) { read_pipe(p, out); }
        kernel void parent(queue_t queue) { enqueue_kernel(queue, 0, ndrange_1D(1), ^{}); })",
                    version_3},
                   [](std::uint32_t x) { return x; });
  });
}

}  // namespace
}  // namespace simtest

// What a device offers and the simulator lacks must stop the run, and be named.

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest::absent_test {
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

TEST(AbsentLanguage, CxxStopsTheBuild) {
  expect_stop(with_extensions(R"("cl_ext_cxx_for_opencl")"), {"", "", "-cl-std=CLC++"}, "cl_ext_cxx_for_opencl");
}

TEST(AbsentLanguage, SpirStopsAtItsBinary) {
  const auto load = [] {
    use_profile(with_extensions(R"("cl_khr_spir")"));
    const Rig rig;
    const std::vector<unsigned char> module{'B', 'C', 0xc0, 0xde, 0x21, 0x0c, 0, 0};
    const unsigned char* start = module.data();
    const std::size_t size = module.size();
    clCreateProgramWithBinary(rig.context, 1, &rig.device, &size, &start, nullptr, nullptr);
    std::exit(0);
  };
  EXPECT_EXIT(load(), testing::ExitedWithCode(125), "cl_khr_spir");
}

TEST(AbsentLanguage, MipmapsAndMultisamplingBuild) {
  expect_under_profile(with_extensions(R"("cl_khr_mipmap_image", "cl_khr_gl_msaa_sharing")"), [] {
    expect_results({"r = x;", R"(
        kernel void levels(image2d_t i, sampler_t s, global float4* out) { *out = read_imagef(i, s, (float2)0, 1.f); }
        kernel void samples(image2d_msaa_t i, global int* out) { *out = get_image_num_samples(i); })",
                    version_3},
                   [](std::uint32_t x) { return x; });
  });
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
}  // namespace simtest::absent_test

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

std::string of_version(const std::string& version) {
  return "[platform]\nCL_PLATFORM_VERSION = 'OpenCL " + version + " '\n[[devices]]\nCL_DEVICE_VERSION = 'OpenCL " +
         version + " '\n";
}

cl_int launch(const Rig& rig, std::size_t size, const std::size_t* offset) {
  const Kernel kernel = rig.kernel("kernel void k() {}", "k");
  return clEnqueueNDRangeKernel(rig.queue, kernel, 1, offset, &size, nullptr, 0, nullptr, nullptr);
}

cl_int map_to_overwrite(const Rig& rig) {
  cl_int status = CL_SUCCESS;
  clEnqueueMapBuffer(rig.queue, rig.empty_buffer(4), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, 0, nullptr, nullptr,
                     &status);
  return status;
}

TEST(Version, ANewerCallIsAFindingThatNamesBothVersions) {
  const auto call_under = [](const char* version, void (*call)(const Rig&)) {
    use_profile(of_version(version));
    call(Rig());
  };
  EXPECT_FINDING(call_under("1.0", [](const Rig& rig) { clCreateUserEvent(rig.context, nullptr); }),
                 "clCreateUserEvent is a call of OpenCL 1.1, but the platform has OpenCL 1.0");
  EXPECT_FINDING(call_under("1.1", [](const Rig& rig) { clRetainDevice(rig.device); }), "OpenCL 1.2, but");
  EXPECT_FINDING(call_under("2.0", [](const Rig& rig) { clGetHostTimer(rig.device, nullptr); }), "OpenCL 2.1, but");
}

TEST(Version, ANewerCallFailsButItsExtensionWorks) {
  expect_under_profile(of_version("1.2"), [] {
    setenv("CLMIMIC_CHECK", "none", 1);
    const Rig rig;
    EXPECT_EQ(error_of(clCreateCommandQueueWithProperties, rig.context, rig.device, nullptr), CL_INVALID_OPERATION);
    EXPECT_EQ(clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 4, 0), nullptr);
    const auto create = reinterpret_cast<decltype(&clCreateCommandQueueWithProperties)>(
        clGetExtensionFunctionAddressForPlatform(the_platform(), "clCreateCommandQueueWithPropertiesKHR"));
    ASSERT_NE(create, nullptr);
    EXPECT_EQ(clReleaseCommandQueue(CREATE(create, rig.context, rig.device, nullptr)), CL_SUCCESS);
  });
}

TEST(Version, OneZeroHasNoGlobalOffsetOrMirroredRepeat) {
  expect_under_profile(of_version("1.0"), [] {
    const Rig rig;
    const std::size_t offset = 0;
    EXPECT_EQ(launch(rig, 1, nullptr), CL_SUCCESS);
    EXPECT_EQ(launch(rig, 1, &offset), CL_INVALID_GLOBAL_OFFSET);
    EXPECT_EQ(error_of(clCreateSampler, rig.context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST),
              CL_INVALID_VALUE);
  });
}

TEST(Version, OneOneHasNoneOfTheFlagsOfOneTwo) {
  expect_under_profile(of_version("1.1"), [] {
    const Rig rig;
    const std::size_t offset = 1;
    EXPECT_EQ(launch(rig, 1, &offset), CL_SUCCESS);
    EXPECT_EQ(error_of(clCreateBuffer, rig.context, CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
    EXPECT_EQ(map_to_overwrite(rig), CL_INVALID_VALUE);
    const cl_context_properties properties[] = {CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, 0};
    EXPECT_EQ(error_of(clCreateContext, properties, 1, &rig.device, nullptr, nullptr), CL_INVALID_PROPERTY);
    cl_uint count = 0;
    EXPECT_EQ(clGetDeviceIDs(the_platform(), CL_DEVICE_TYPE_CUSTOM, 0, nullptr, &count), CL_INVALID_DEVICE_TYPE);
    EXPECT_EQ(clGetSupportedImageFormats(rig.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE1D, 0, nullptr, &count),
              CL_INVALID_VALUE);
  });
}

TEST(Version, OneTwoRefusesAnEmptyRange) {
  expect_under_profile(of_version("1.2"), [] {
    const Rig rig;
    EXPECT_EQ(map_to_overwrite(rig), CL_SUCCESS);
    EXPECT_EQ(launch(rig, 0, nullptr), CL_INVALID_GLOBAL_WORK_SIZE);
  });
  expect_under_profile(of_version("2.1"), [] { EXPECT_EQ(launch(Rig(), 0, nullptr), CL_SUCCESS); });
}

}  // namespace
}  // namespace simtest

// The built-in profiles, what a profile can say of platforms and devices, and traces as profiles.

#include <CL/cl_ext.h>

#include <array>
#include <filesystem>

#include "tests/e2e/harness/assertions.hpp"
#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

const std::filesystem::path source_tree = CLMIMIC_SOURCE_DIR;
const std::string h100_trace = std::string(e2e::paths::corpus) + "/saxpy.trace";

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(source_tree / folder)) {
    if (entry.path().extension() == ".toml") {
      names.push_back(entry.path().stem());
    }
  }
  return names;
}

cl_int device_status(cl_device_info name) {
  std::size_t size = 0;
  return clGetDeviceInfo(all_devices().front(), name, 0, nullptr, &size);
}

void run_small_kernel() {
  const Rig rig;
  const Mem data = rig.buffer_of<cl_int>({1, 2, 3, 4});
  const Kernel kernel = rig.kernel("kernel void k(global int* data) { data[get_global_id(0)] *= 3; }", "k");
  set_arguments(kernel, data);
  rig.launch(kernel, {4});
  EXPECT_EQ(rig.read<cl_int>(data), (std::vector<cl_int>{3, 6, 9, 12}));
}

TEST(BuiltInProfiles, EachRunsAKernel) {
  for (const std::string& name : names_in("profiles")) {
    // These two are about drivers that never get so far.
    if (name != "nvidia-no-platform" && name != "amd-crash-on-start") {
      SCOPED_TRACE(name);
      expect_under_profile("extends = '" + name + "'", run_small_kernel);
    }
  }
}

TEST(BuiltInProfiles, EachImitatedQuirkIsNamedByATest) {
  std::string tests;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_tree / "tests")) {
    tests += entry.path().extension() == ".cpp" ? e2e::read_file(entry.path()) : "";
  }
  for (const std::string& id : names_in("profiles/quirks")) {
    const std::string file = e2e::read_file(source_tree / "profiles/quirks" / (id + ".toml"));
    if (file.find("\nnot_imitated =") == std::string::npos) {
      EXPECT_TRUE(tests.find(id + '"') != std::string::npos || tests.find(id + '\'') != std::string::npos) << id;
    }
  }
}

TEST(ProfileQueries, OldVersionFailsNewerQueries) {
  expect_under_profile("extends = 'nvidia-gt220-275'", [] {
    const Rig rig;
    EXPECT_EQ(device_status(CL_DEVICE_WARP_SIZE_NV), CL_SUCCESS);
    for (const cl_device_info name : {CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_PARENT_DEVICE, CL_DEVICE_SVM_CAPABILITIES,
                                      CL_DEVICE_NUMERIC_VERSION, CL_DEVICE_DOUBLE_FP_CONFIG}) {
      EXPECT_EQ(device_status(name), CL_INVALID_VALUE) << name;
    }
    std::size_t size = 0;
    EXPECT_EQ(clGetPlatformInfo(the_platform(), CL_PLATFORM_NUMERIC_VERSION, 0, nullptr, &size), CL_INVALID_VALUE);
    EXPECT_EQ(clGetContextInfo(rig.context, CL_CONTEXT_NUM_DEVICES, 0, nullptr, &size), CL_INVALID_VALUE);
    EXPECT_EQ(clGetContextInfo(rig.context, CL_CONTEXT_DEVICES, 0, nullptr, &size), CL_SUCCESS);
  });
}

TEST(ProfileQueries, VersionAndExtensionsBringAndTakeAwayQueries) {
  expect_under_profile(R"([[devices]]
                          CL_DEVICE_VERSION = "OpenCL 1.2 old"
                          CL_DEVICE_EXTENSIONS = { remove = ["cl_khr_fp16"], add = ["cl_nv_device_attribute_query"] })",
                       [] {
                         EXPECT_EQ(device_status(CL_DEVICE_PRINTF_BUFFER_SIZE), CL_SUCCESS);
                         EXPECT_EQ(device_status(CL_DEVICE_WARP_SIZE_NV), CL_SUCCESS);
                         EXPECT_EQ(device_status(CL_DEVICE_SVM_CAPABILITIES), CL_INVALID_VALUE);
                         EXPECT_EQ(device_status(CL_DEVICE_HALF_FP_CONFIG), CL_INVALID_VALUE);
                         run_small_kernel();
                       });
}

TEST(ProfileQueries, QueryMayBeAbsentFailOrHaveNoName) {
  expect_under_profile(R"([[devices]]
                          CL_DEVICE_MAX_MEM_ALLOC_SIZE.absent = true
                          CL_DEVICE_VENDOR.error = "CL_OUT_OF_RESOURCES"
                          CL_DEVICE_SINGLE_FP_CONFIG = ["CL_FP_INF_NAN", "0x100"]
                          0x4fff.bytes = "2a000000")",
                       [] {
                         const Rig rig;
                         EXPECT_EQ(device_status(CL_DEVICE_MAX_MEM_ALLOC_SIZE), CL_INVALID_VALUE);
                         EXPECT_EQ(device_status(CL_DEVICE_VENDOR), CL_OUT_OF_RESOURCES);
                         EXPECT_EQ(rig.device_info<cl_bitfield>(CL_DEVICE_SINGLE_FP_CONFIG), 0x102U);
                         EXPECT_EQ(rig.device_info<cl_uint>(0x4fff), 42U);
                         run_small_kernel();
                       });
}

TEST(ProfileQueries, PlatformWithoutTheLoadersExtensionIsStillListed) {
  expect_under_profile("extends = 'qualcomm-adreno-650'",
                       [] { EXPECT_EQ(query_text(clGetPlatformInfo, the_platform(), CL_PLATFORM_EXTENSIONS), ""); });
}

TEST(ProfileQueries, EachPlatformHasItsOwnDevices) {
  expect_under_profile("[[platforms_after]]\nCL_PLATFORM_NAME = 'second'\ndevices = [{ CL_DEVICE_NAME = 'other' }]",
                       [] {
                         setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
                         std::array<cl_platform_id, 2> platforms{};
                         CALL(clGetPlatformIDs, 2, platforms.data(), nullptr);
                         const std::array<cl_context_properties, 3> properties{
                             CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platforms[1]), 0};
                         const Context context =
                             CREATE(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
                         auto* const device = query<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
                         EXPECT_EQ(query_text(clGetDeviceInfo, device, CL_DEVICE_NAME), "other");
                         EXPECT_EQ(query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM), platforms[1]);
                       });
}

template <class Function>
Function function_named(const char* name) {
  return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(the_platform(), name));
}

TEST(ExtensionFunctions, UnifiedMemoryReachesAKernel) {
  expect_under_profile("extends = 'intel-neo-uhd-adl-n'", [] {
    const Rig rig;
    EXPECT_EQ(function_named<void*>("clCreateBufferNV"), nullptr);
    auto* data = static_cast<cl_int*>(function_named<clSharedMemAllocINTEL_fn>("clSharedMemAllocINTEL")(
        rig.context, rig.device, nullptr, 4, 0, nullptr));
    *data = 6;
    const Kernel kernel = rig.kernel("kernel void k(global int* data) { *data *= 7; }", "k");
    EXPECT_EQ(function_named<clSetKernelArgMemPointerINTEL_fn>("clSetKernelArgMemPointerINTEL")(kernel, 0, data),
              CL_SUCCESS);
    rig.launch(kernel, {1});
    EXPECT_EQ(*data, 42);
    EXPECT_EQ(function_named<clMemFreeINTEL_fn>("clMemFreeINTEL")(rig.context, data), CL_SUCCESS);
  });
}

TEST(ExtensionFunctions, OneThatIsNotSimulatedStopsTheProgram) {
  const auto call = [] {
    setenv("CLMIMIC_AS", "intel-neo-uhd-adl-n", 1);
    function_named<clRetainAcceleratorINTEL_fn>("clRetainAcceleratorINTEL")(nullptr);
  };
  EXPECT_EXIT(call(), testing::ExitedWithCode(125), "clRetainAcceleratorINTEL");
}

TEST(TraceAsProfile, ShowsTheRecordedDeviceWithItsDriversBehaviour) {
  const auto check = [] {
    setenv("CLMIMIC_AS", h100_trace.c_str(), 1);
    GTEST_FLAG_SET(throw_on_failure, true);
    turn_off_check("portability");
    const Rig rig;
    EXPECT_EQ(query_text(clGetDeviceInfo, rig.device, CL_DEVICE_NAME), "NVIDIA H100 80GB HBM3");
    EXPECT_EQ(rig.device_info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 132U);
    const cl_buffer_region misaligned{4, 4};
    const Mem parent = rig.empty_buffer(64);
    const Mem part = CREATE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &misaligned);
    run_small_kernel();
    std::exit(0);
  };
  EXPECT_EXIT(check(), testing::ExitedWithCode(0), "");
}

TEST(Binaries, OneForAnotherProfileIsRefusedWithAReason) {
  const auto load_on_other_device = [] {
    use_profile("[[devices]]\n[[devices]]\nwave_width = 32");
    const Rig rig;
    const Program program = rig.build("kernel void k() {}");
    std::vector<unsigned char> binary(query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES));
    const unsigned char* bytes = binary.data();
    const std::size_t size = binary.size();
    CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr);
    cl_device_id other = all_devices().back();
    const Context context = CREATE(clCreateContext, nullptr, 1, &other, nullptr, nullptr);
    std::exit(error_of(clCreateProgramWithBinary, context, 1, &other, &size, &bytes, nullptr) == CL_INVALID_BINARY ? 0
                                                                                                                   : 1);
  };
  EXPECT_EXIT(load_on_other_device(), testing::ExitedWithCode(0), "another build of clmimic or another profile");
}

}  // namespace
}  // namespace simtest

namespace e2e {
namespace {

class Profiles : public testing::Test {
 protected:
  Outcome show(const std::string& name) const { return sandbox.run({sandbox.launcher, "profiles", name}); }

  Sandbox sandbox;
};

TEST_F(Profiles, ListsEveryProfileAndQuirk) {
  const Outcome outcome = sandbox.run({sandbox.launcher, "profiles"});
  for (const char* folder : {"profiles", "profiles/quirks"}) {
    for (const std::string& name : simtest::names_in(folder)) {
      EXPECT_TRUE(printed(outcome, {"  " + name + " "}));
    }
  }
}

TEST_F(Profiles, EveryQuirkCanBeUsed) {
  std::string list;
  for (const std::string& id : simtest::names_in("profiles/quirks")) {
    list += "'" + id + "',";
  }
  sandbox.add_file("all.toml", "quirks = [" + list + "]");
  EXPECT_TRUE(printed(show("all.toml"), {"Known, but not imitated"}));
}

TEST_F(Profiles, ShowsLimitsEvidenceAndWhatIsUnknown) {
  const Outcome outcome = show("amd-rocm-gfx906-radeon7");
  EXPECT_TRUE(printed(outcome, {"github.com/ROCm/ROCm/issues/808", "64, in lock-step", "17163091968",
                                "amd.max-alloc-percent-env", "[reported: ", "amd.unmap-needs-finish"}));
  const std::string unknown = outcome.out.substr(outcome.out.find("\nUnknown"));
  EXPECT_NE(unknown.find("CL_DEVICE_PARTITION_AFFINITY_DOMAIN"), std::string::npos);
  EXPECT_EQ(unknown.find("CL_DEVICE_GLOBAL_MEM_SIZE"), std::string::npos);
}

TEST_F(Profiles, ShowsAQuirkAndATrace) {
  EXPECT_TRUE(printed(show("amd.cache-size-is-l1"), {"futhark", "amd-rocm-gfx906-radeon7"}));
  EXPECT_TRUE(printed(show(simtest::h100_trace), {"NVIDIA H100 80GB HBM3", "nvidia-h100"}));
}

TEST_F(Profiles, RefusesWhatIsNoProfile) {
  EXPECT_TRUE(ended(show("nvidia-h10"), status_unable, {"nvidia-h100"}));
  sandbox.add_file("short.trace", read_file(simtest::h100_trace).substr(0, 20));
  EXPECT_TRUE(ended(show("short.trace"), status_unable, {"short.trace", "damaged"}));
}

}  // namespace
}  // namespace e2e

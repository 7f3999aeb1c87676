// The quirks in what platforms and devices say of themselves.

#include <CL/cl_ext.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

constexpr cl_ulong generic_memory = cl_ulong{4} << 30U;

template <class Value>
Value device_info(cl_device_info name) {
  return query<Value>(clGetDeviceInfo, all_devices().front(), name);
}

std::string device_text(cl_device_info name) { return query_text(clGetDeviceInfo, all_devices().front(), name); }

// Whether the queries and the compiler agree that the device has doubles.
void expect_doubles(bool are_there) {
  const Rig rig;
  EXPECT_EQ(device_text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos, are_there);
  EXPECT_EQ(device_info<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0, are_there);
  EXPECT_EQ(device_info<cl_uint>(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) != 0, are_there);
  for (const char* options : {"", "-cl-std=CL3.0"}) {
    const Program program = rig.unbuilt("kernel void k(global double* data) { data[0] += 1; }");
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr) == CL_SUCCESS, are_there);
  }
}

TEST(DeviceQuirk, LargestAllocationIsAQuarterOfMemory) {
  expect_under_profile("extends = 'intel-neo-uhd-adl-n'\nquirks = ['nvidia.max-alloc-quarter']", [] {
    EXPECT_EQ(device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
              device_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 4);
  });
}

TEST(DeviceQuirk, EmptyListHasASizeAndNoValue) {
  expect_with_quirk("nvidia.empty-list-query-fails", [] {
    for (const cl_device_info name : {CL_DEVICE_ILS_WITH_VERSION, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION}) {
      std::size_t size = 1;
      cl_name_version entry{};
      EXPECT_EQ(clGetDeviceInfo(all_devices().front(), name, 0, nullptr, &size), CL_SUCCESS);
      EXPECT_EQ(size, 0U);
      EXPECT_EQ(clGetDeviceInfo(all_devices().front(), name, size, &entry, nullptr), CL_INVALID_VALUE);
    }
  });
}

TEST(DeviceQuirk, EnvironmentSetsTheLargestAllocation) {
  expect_with_quirk("amd.max-alloc-percent-env", [] {
    unsetenv("GPU_SINGLE_ALLOC_PERCENT");
    EXPECT_EQ(device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), generic_memory * 85 / 100);
  });
  expect_with_quirk("amd.max-alloc-percent-env", [] {
    setenv("GPU_SINGLE_ALLOC_PERCENT", "10", 1);
    EXPECT_EQ(device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), generic_memory / 10);
    const Rig rig;
    EXPECT_EQ(error_of(clCreateBuffer, rig.context, 0, generic_memory / 8, nullptr), CL_INVALID_BUFFER_SIZE);
  });
}

TEST(DeviceQuirk, NameDoesNotSayWhichProductItIs) {
  expect_with_quirk("amd.device-name-is-codename", [] {
    EXPECT_EQ(device_text(CL_DEVICE_NAME), "gfx906");
    EXPECT_EQ(device_text(CL_DEVICE_BOARD_NAME_AMD), "AMD Radeon VII");
  });
  expect_with_quirk("qualcomm.generic-device-name",
                    [] { EXPECT_EQ(device_text(CL_DEVICE_NAME), "QUALCOMM Adreno(TM)"); });
}

TEST(DeviceQuirk, NumbersAreUnderstated) {
  expect_with_quirk("amd.rdna-half-compute-units",
                    [] { EXPECT_EQ(device_info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 4U); });
  expect_with_quirk("amd.cache-size-is-l1",
                    [] { EXPECT_EQ(device_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 16384U); });
  expect_with_quirk("intel.neo-memory-under-reported",
                    [] { EXPECT_EQ(device_info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE), generic_memory * 95 / 100); });
}

TEST(DeviceQuirk, ProfilesOwnValueWinsOverItsQuirks) {
  expect_under_profile("quirks = ['amd.rdna-half-compute-units']\n[[devices]]\nCL_DEVICE_MAX_COMPUTE_UNITS = 48",
                       [] { EXPECT_EQ(device_info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 48U); });
}

TEST(DeviceQuirk, FreeMemoryHasAsManyValuesAsFit) {
  expect_with_quirk("amd.free-memory-length-varies", [] {
    for (const std::size_t room : {1, 2, 3}) {
      std::array<std::size_t, 3> kilobytes{};
      std::size_t size = 0;
      CALL(clGetDeviceInfo, all_devices().front(), CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, room * sizeof size,
           kilobytes.data(), &size);
      EXPECT_EQ(size, std::min<std::size_t>(room, 2) * sizeof size);
      EXPECT_EQ(kilobytes[0], generic_memory / 1024);
    }
  });
}

cl_device_id offline_device() {
  const std::array<cl_context_properties, 5> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(the_platform()),
                                                        CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
  const Context context = CREATE(clCreateContextFromType, properties.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  return query_list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES).back();
}

TEST(DeviceQuirk, OfflineDeviceAnswersLittleAndCrashes) {
  expect_with_quirk("amd.offline-device-query-crash", [] {
    EXPECT_EQ(all_devices().size(), 1U);
    cl_device_id device = offline_device();
    EXPECT_EQ(query_text(clGetDeviceInfo, device, CL_DEVICE_NAME), "gfx906");
    EXPECT_EQ(query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE), 0U);
    // The call that crashes is in a further child, so that this one can tell how it ended.
    const pid_t child = fork();
    if (child == 0) {
      query_text(clGetDeviceInfo, device, CL_DEVICE_PROFILE);
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(testing::KilledBySignal(SIGSEGV)(status));
  });
}

TEST(DeviceQuirk, DoublesNeedTwoVariables) {
  expect_with_quirk("intel.neo-fp64-by-environment", [] {
    setenv("OverrideDefaultFP64Settings", "1", 1);
    unsetenv("IGC_EnableDPEmulation");
    expect_doubles(false);
  });
  expect_with_quirk("intel.neo-fp64-by-environment", [] {
    setenv("OverrideDefaultFP64Settings", "1", 1);
    setenv("IGC_EnableDPEmulation", "1", 1);
    expect_doubles(true);
  });
}

TEST(DeviceQuirk, DoublesNeedAFeatureInTheEnvironment) {
  expect_with_quirk("mesa.rusticl-fp64-opt-in", [] {
    unsetenv("RUSTICL_FEATURES");
    expect_doubles(false);
  });
  expect_under_profile("extends = 'mesa-rusticl-radeonsi-rx6700xt'", [] {
    setenv("RUSTICL_FEATURES", "fp16,fp64", 1);
    expect_doubles(true);
  });
}

TEST(DeviceQuirk, FirstPlatformHasNoDevices) {
  expect_with_quirk("mesa.platform-without-devices", [] {
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    std::array<cl_platform_id, 2> platforms{};
    cl_uint count = 0;
    CALL(clGetPlatformIDs, 2, platforms.data(), &count);
    EXPECT_EQ(count, 2U);
    EXPECT_EQ(query_text(clGetPlatformInfo, platforms[0], CL_PLATFORM_NAME), "rusticl");
    EXPECT_EQ(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(clGetDeviceIDs(platforms[1], CL_DEVICE_TYPE_ALL, 0, nullptr, &count), CL_SUCCESS);
  });
}

TEST(DeviceQuirk, DesktopGpuHasTheEmbeddedProfile) {
  expect_with_quirk("mesa.rusticl-embedded-profile",
                    [] { EXPECT_EQ(device_text(CL_DEVICE_PROFILE), "EMBEDDED_PROFILE"); });
}

TEST(DeviceQuirk, TypeHasTheDefaultBit) {
  expect_with_quirk("pocl.type-includes-default-bit", [] {
    EXPECT_EQ(device_info<cl_device_type>(CL_DEVICE_TYPE), cl_device_type{CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT});
  });
}

}  // namespace
}  // namespace simtest

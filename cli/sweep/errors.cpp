#include "cli/sweep/errors.hpp"

#include <algorithm>

namespace clmimic {
namespace {

using enum CallId;

constexpr std::array without_errors{clGetExtensionFunctionAddress, clGetExtensionFunctionAddressForPlatform,
                                    clUnloadCompiler, clUnloadPlatformCompiler, clSVMFree};

constexpr std::pair<CallId, cl_int> particular_errors[] = {
    {clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR},
    {clGetDeviceIDs, CL_DEVICE_NOT_FOUND},
    {clCreateSubDevices, CL_DEVICE_PARTITION_FAILED},
    {clCreateContext, CL_DEVICE_NOT_AVAILABLE},
    {clCreateContextFromType, CL_DEVICE_NOT_AVAILABLE},
    {clCreateContextFromType, CL_DEVICE_NOT_FOUND},
    {clCreateImage, CL_IMAGE_FORMAT_NOT_SUPPORTED},
    {clCreateImageWithProperties, CL_IMAGE_FORMAT_NOT_SUPPORTED},
    {clCreateImage2D, CL_IMAGE_FORMAT_NOT_SUPPORTED},
    {clCreateImage3D, CL_IMAGE_FORMAT_NOT_SUPPORTED},
    {clCreateProgramWithBinary, CL_INVALID_BINARY},
    {clBuildProgram, CL_BUILD_PROGRAM_FAILURE},
    {clBuildProgram, CL_COMPILER_NOT_AVAILABLE},
    {clCompileProgram, CL_COMPILE_PROGRAM_FAILURE},
    {clCompileProgram, CL_COMPILER_NOT_AVAILABLE},
    {clLinkProgram, CL_LINK_PROGRAM_FAILURE},
    {clLinkProgram, CL_LINKER_NOT_AVAILABLE},
    {clGetKernelArgInfo, CL_KERNEL_ARG_INFO_NOT_AVAILABLE},
    {clGetEventProfilingInfo, CL_PROFILING_INFO_NOT_AVAILABLE},
    {clWaitForEvents, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
    {clEnqueueMapBuffer, CL_MAP_FAILURE},
    {clEnqueueMapImage, CL_MAP_FAILURE},
};

// A driver may put that off until an object's first use.
bool may_allocate(const CallSpec& call) {
  const bool uses_memory = std::ranges::any_of(call.parameters(), [](const Parameter& parameter) {
    return parameter.object == ObjectKind::memory || parameter.object == ObjectKind::kernel;
  });
  return (call.kind == CallKind::create && call.made == ObjectKind::memory) ||
         (call.kind == CallKind::command && uses_memory && call.id != clEnqueueUnmapMemObject);
}

}  // namespace

std::vector<cl_int> errors_allowed_for(const CallSpec& call) {
  if (call.kind == CallKind::interop || std::ranges::count(without_errors, call.id) != 0) {
    return {};
  }
  // All that the program sees is a null pointer.
  if (call.id == clSVMAlloc) {
    return {CL_OUT_OF_RESOURCES};
  }
  std::vector<cl_int> errors;
  for (const auto& [id, error] : particular_errors) {
    if (id == call.id) {
      errors.push_back(error);
    }
  }
  if (may_allocate(call)) {
    errors.push_back(CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
  if (call.id != clGetPlatformIDs && call.id != clGetPlatformInfo) {
    errors.push_back(CL_OUT_OF_RESOURCES);
  }
  errors.push_back(CL_OUT_OF_HOST_MEMORY);
  return errors;
}

}  // namespace clmimic

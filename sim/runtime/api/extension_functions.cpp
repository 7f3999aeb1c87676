// The addresses of extension functions. One that is a core call under another name is that call, and one that the
// simulator lacks stops the program.

#include "sim/vendor/extension_functions.hpp"

#include <unistd.h>

#include <algorithm>

#include "icd/dispatch.hpp"
#include "icd/extension_stubs.hpp"
#include "icd/report.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/api/svm.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/device.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

const cl_icd_dispatch& calls() { return extension_entries(); }

// NVIDIA's own flags only say where the memory should lie.
cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield /*location*/, std::size_t size,
                        void* host_pointer, cl_int* status) {
  return calls().clCreateBuffer(context, flags, size, host_pointer, status);
}

// Unified shared memory is fine-grained SVM. Its properties are hints.
void* allocate_on_host(cl_context context, const cl_properties* /*hints*/, std::size_t size, cl_uint alignment,
                       cl_int* status) {
  cl_uint device_count = 0;
  cl_int result =
      calls().clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof device_count, &device_count, nullptr);
  void* pointer = nullptr;
  if (result == CL_SUCCESS) {
    allocates_unified_memory = true;
    pointer = calls().clSVMAlloc(context, CL_MEM_READ_WRITE, size, alignment);
    allocates_unified_memory = false;
    const bool is_aligned = (alignment & (alignment - 1)) == 0;
    result = pointer != nullptr ? CL_SUCCESS : is_aligned ? CL_INVALID_BUFFER_SIZE : CL_INVALID_VALUE;
  }
  if (status != nullptr) {
    *status = result;
  }
  return pointer;
}

void* allocate_for_device(cl_context context, cl_device_id /*device*/, const cl_properties* hints, std::size_t size,
                          cl_uint alignment, cl_int* status) {
  return allocate_on_host(context, hints, size, alignment, status);
}

cl_int free_allocation(cl_context context, void* pointer) {
  calls().clSVMFree(context, pointer);
  return CL_SUCCESS;
}

cl_int set_bytes(cl_command_queue queue, void* pointer, cl_int value, std::size_t size, cl_uint wait_count,
                 const cl_event* wait_list, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return calls().clEnqueueSVMMemFill(queue, pointer, &byte, 1, size, wait_count, wait_list, event);
}

struct Stop {
  template <typename Target>
  Word operator()(const ExtensionFunction& function, Target /*none*/) const {
    report_failure(
        fmt::format("the program called {}, which the profile advertises and the simulator lacks", function.name));
    // Where this call reports an error is not known, so it cannot return.
    std::ignore = std::fflush(nullptr);
    _exit(exit_failure);
  }
};

template <typename Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

void* implementation_of(std::string_view name) {
  const std::pair<std::string_view, void*> functions[] = {
      {"clIcdGetPlatformIDsKHR", address_of(calls().clGetPlatformIDs)},
      {"clCreateCommandQueueWithPropertiesKHR", address_of(calls().clCreateCommandQueueWithProperties)},
      {"clCreateProgramWithILKHR", address_of(calls().clCreateProgramWithIL)},
      {"clEnqueueMigrateMemObjectEXT", address_of(calls().clEnqueueMigrateMemObjects)},
      {"clSetMemObjectDestructorAPPLE", address_of(calls().clSetMemObjectDestructorCallback)},
      {"clCreateBufferNV", address_of(create_buffer_nv)},
      {"clCreateBufferWithPropertiesINTEL", address_of(calls().clCreateBufferWithProperties)},
      {"clHostMemAllocINTEL", address_of(allocate_on_host)},
      {"clDeviceMemAllocINTEL", address_of(allocate_for_device)},
      {"clSharedMemAllocINTEL", address_of(allocate_for_device)},
      {"clMemFreeINTEL", address_of(free_allocation)},
      {"clMemBlockingFreeINTEL", address_of(free_allocation)},
      {"clSetKernelArgMemPointerINTEL", address_of(calls().clSetKernelArgSVMPointer)},
      {"clEnqueueMemcpyINTEL", address_of(calls().clEnqueueSVMMemcpy)},
      {"clEnqueueMemFillINTEL", address_of(calls().clEnqueueSVMMemFill)},
      {"clEnqueueMemsetINTEL", address_of(set_bytes)},
  };
  const auto* found = std::ranges::find(functions, name, &std::pair<std::string_view, void*>::first);
  if (found != std::end(functions)) {
    return found->second;
  }
  const CallSpec* call = find_call(name);
  void* address = call == nullptr || call->id == CallId::extension_function ? nullptr : entry_of(calls(), call->id);
  return address != nullptr ? address : ExtensionStubs<Stop>::stub_for(name, nullptr);
}

bool offers(const Platform& platform, std::string_view name) {
  if (const auto& listed = platform.queries().extension_functions) {
    return std::ranges::count(*listed, name) != 0;
  }
  return std::ranges::any_of(host_functions(), [&](const HostFunction& function) {
    const auto has_it = [&](const Ref<Device>& device) { return device->profile().has_extension(function.extension); };
    return function.name == name &&
           (platform.queries().has_extension(function.extension) || std::ranges::any_of(platform.devices(), has_it));
  });
}

void* address_for_platform(cl_platform_id handle, const char* name) {
  const Ref<Platform> platform = handle == nullptr ? Platform::get() : find_object<Platform>(handle);
  return platform && require(Rule::function_name_given, name != nullptr).ok() && offers(*platform, name)
             ? implementation_of(name)
             : nullptr;
}

}  // namespace

void add_extension_function_entries(cl_icd_dispatch& table) {
  table.clGetExtensionFunctionAddress = [](const char* name) { return address_for_platform(nullptr, name); };
  table.clGetExtensionFunctionAddressForPlatform = address_for_platform;
}

}  // namespace clmimic::sim

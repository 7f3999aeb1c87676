#include "saxpy.hpp"

#include <CL/cl.h>

#include <array>
#include <memory>
#include <string_view>

namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) {
    throw OpenClError(status);
  }
}

// Calls a function that makes an object, and owns the result.
template <typename Object, typename Create, typename... Values>
auto make(cl_int (*release)(Object*), Create create, Values... values) {
  cl_int status = CL_SUCCESS;
  std::unique_ptr<Object, decltype(release)> object(create(values..., &status), release);
  check(status);
  return object;
}

bool is_opencl_1(cl_platform_id platform) {
  std::array<char, 256> version{};
  check(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, version.size(), version.data(), nullptr));
  return std::string_view(version.data()).rfind("OpenCL 1.", 0) == 0;
}

}  // namespace

std::vector<float> saxpy(float factor, std::vector<float> x, std::vector<float> y) {
  const char* source =
      "kernel void saxpy(global float* y, global const float* x, float factor) {\n"
      "  size_t i = get_global_id(0);\n"
      "  y[i] = factor * x[i] + y[i];\n"
      "}\n";

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  const auto context = make(clReleaseContext, clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  const auto queue = is_opencl_1(platform) ? make(clReleaseCommandQueue, clCreateCommandQueue, context.get(), device, 0)
                                           : make(clReleaseCommandQueue, clCreateCommandQueueWithProperties,
                                                  context.get(), device, nullptr);
  const auto program = make(clReleaseProgram, clCreateProgramWithSource, context.get(), 1, &source, nullptr);
  check(clBuildProgram(program.get(), 1, &device, nullptr, nullptr, nullptr));
  const auto kernel = make(clReleaseKernel, clCreateKernel, program.get(), "saxpy");

  const auto upload = [&](cl_mem_flags access, std::vector<float>& values) {
    return make(clReleaseMemObject, clCreateBuffer, context.get(), access | CL_MEM_COPY_HOST_PTR,
                values.size() * sizeof(float), values.data());
  };
  const auto x_buffer = upload(CL_MEM_READ_ONLY, x);
  const auto y_buffer = upload(CL_MEM_READ_WRITE, y);
  const std::array buffers{y_buffer.get(), x_buffer.get()};
  check(clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), &buffers[0]));
  check(clSetKernelArg(kernel.get(), 1, sizeof(cl_mem), &buffers[1]));
  check(clSetKernelArg(kernel.get(), 2, sizeof factor, &factor));

  const std::size_t work_items = y.size();
  check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(queue.get(), y_buffer.get(), CL_TRUE, 0, y.size() * sizeof(float), y.data(), 0, nullptr,
                            nullptr));
  return y;
}

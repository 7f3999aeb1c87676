#include "bench/workload/fixture.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <utility>

namespace clmimic::bench {

Fixture::Fixture() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));

  cl_int status = CL_SUCCESS;
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);
}

Fixture::~Fixture() {
  if (small_buffer != nullptr) {
    clReleaseMemObject(small_buffer);
  }
  std::ranges::for_each(kernels_, clReleaseKernel);
  std::ranges::for_each(programs_, clReleaseProgram);
  if (profiling_queue_ != nullptr) {
    clReleaseCommandQueue(profiling_queue_);
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

void Fixture::check(cl_int status, std::source_location where) {
  ++calls;
  if (status != CL_SUCCESS) {
    throw std::runtime_error("error " + std::to_string(status) + " at " + where.file_name() + ":" +
                             std::to_string(where.line()));
  }
}

cl_command_queue Fixture::profiling_queue() {
  if (profiling_queue_ == nullptr) {
    cl_int status = CL_SUCCESS;
    profiling_queue_ = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status);
  }
  return profiling_queue_;
}

cl_mem Fixture::create_buffer(std::size_t size, cl_mem_flags flags, void* host) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, flags, size, host, &status);
  check(status);
  return buffer;
}

cl_kernel Fixture::build_kernel(const char* source, const char* name) {
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(status);
  programs_.push_back(program);
  check(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  cl_kernel built = clCreateKernel(program, name, &status);
  check(status);
  return kernels_.emplace_back(built);
}

void Fixture::prepare_kernel() {
  kernel = build_kernel(
      "kernel void add(global uint* sums, uint term) { if (get_global_id(0) < 16) sums[get_global_id(0)] += term; }",
      "add");

  const std::array<std::byte, small_buffer_size> zeros{};
  small_buffer = create_buffer(zeros.size());
  check(clEnqueueWriteBuffer(queue, small_buffer, CL_TRUE, 0, zeros.size(), zeros.data(), 0, nullptr, nullptr));

  const cl_uint term = 1;
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &small_buffer));
  check(clSetKernelArg(kernel, 1, sizeof term, &term));
  launch(queue, nullptr);
  check(clFinish(queue));
}

void Fixture::launch(cl_command_queue on, cl_event* event) {
  const std::size_t work_items = 1;
  check(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, event));
}

void Fixture::change_through_map(cl_mem buffer, std::size_t size, cl_uint word) {
  cl_int status = CL_SUCCESS;
  void* mapped =
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, &status);
  check(status);
  checksum += std::exchange(*static_cast<cl_uint*>(mapped), word);
  check(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
}

}  // namespace clmimic::bench

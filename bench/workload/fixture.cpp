#include "bench/workload/fixture.hpp"

#include <array>
#include <stdexcept>
#include <string>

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
  profiling_queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status);
}

void Fixture::check(cl_int status, std::source_location where) {
  ++calls;
  if (status != CL_SUCCESS) {
    throw std::runtime_error("error " + std::to_string(status) + " at " + where.file_name() + ":" +
                             std::to_string(where.line()));
  }
}

cl_mem Fixture::create_buffer(std::size_t size) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size, nullptr, &status);
  check(status);
  return buffer;
}

cl_kernel Fixture::build_kernel(const char* source, const char* name) {
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(status);
  check(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  cl_kernel built = clCreateKernel(program, name, &status);
  check(status);
  return built;
}

void Fixture::prepare_kernel() {
  kernel = build_kernel("kernel void add(global uint* sum, uint term) { *sum += term; }", "add");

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

}  // namespace clmimic::bench

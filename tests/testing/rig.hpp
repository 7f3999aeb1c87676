// Plain OpenCL objects, on the first device of the driver in use.
#pragma once

#include <CL/cl.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

namespace rig {

inline cl_platform_id first_platform() {
  cl_platform_id platform = nullptr;
  EXPECT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
  return platform;
}

inline cl_device_id first_device() {
  cl_device_id device = nullptr;
  EXPECT_EQ(clGetDeviceIDs(first_platform(), CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
  return device;
}

inline std::string device_name(cl_device_id device = first_device()) {
  std::array<char, 256> name{};
  clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  return name.data();
}

using Numbers = std::array<int, 4>;

// It releases what it made.
struct Rig {
  Rig() {
    const char* source = R"(
      kernel void add(global int* numbers, int amount) {
        numbers[get_global_id(0)] = numbers[get_global_id(0) % 4] + amount;
      })";
    Numbers numbers{1, 2, 3, 4};
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers.data(), nullptr);
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_SUCCESS);
    EXPECT_EQ(clCreateKernelsInProgram(program, 1, &kernel, nullptr), CL_SUCCESS);
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() {
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  // More than four work-items go out of bounds.
  cl_int add(int amount, std::size_t work_items = 4) const {
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof amount, &amount);
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr);
  }

  // Zeros if the read fails.
  [[nodiscard]] Numbers read() const {
    Numbers numbers{};
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof numbers, numbers.data(), 0, nullptr, nullptr);
    return numbers;
  }

  [[nodiscard]] cl_int try_buffer(std::size_t size = 64) const {
    cl_int status = CL_SUCCESS;
    if (cl_mem made = clCreateBuffer(context, 0, size, nullptr, &status)) {
      clReleaseMemObject(made);
    }
    return status;
  }

  cl_device_id device = first_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  cl_mem buffer = nullptr;
  cl_program program = nullptr;
  cl_kernel kernel = nullptr;
};

}  // namespace rig

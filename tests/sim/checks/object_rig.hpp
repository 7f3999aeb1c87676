// For tests of the checks on objects: small programs, each of which runs in processes of its own.
#pragma once

#include <numeric>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

struct ObjectRig : Rig {
  static constexpr std::size_t count = 256;
  static constexpr std::size_t size = count * sizeof(cl_int);

  [[nodiscard]] Kernel named(const char* name) const {
    return kernel(R"(
      kernel void copy(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
      kernel void add(global int* data, int amount) { if (amount != 0) data[get_global_id(0)] += amount; }
      kernel void bump(global int* data) { atomic_inc(data); }
      kernel void follow(global const ulong* link) { ((global int*)*link)[get_global_id(0)] += 1; }
      kernel void shade(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
        write_imagei(to, (int2)(0, 0), read_imagei(from, how, (int2)(1, 1)));
      })",
                  name);
  }

  // It does not wait.
  void start(cl_kernel which, std::size_t items = count) const {
    CALL(clEnqueueNDRangeKernel, queue, which, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
  }
  void add(cl_mem data, cl_int amount = 1, std::size_t items = count) const {
    const Kernel adder = named("add");
    set_arguments(adder, data, amount);
    start(adder, items);
  }
  void add_to_svm(void* data, std::size_t items = count) const {
    const Kernel adder = named("add");
    CALL(clSetKernelArgSVMPointer, adder, 0, data);
    set_argument(adder, 1, cl_int{1});
    start(adder, items);
  }
  void copy(cl_mem from, cl_mem to) const {
    const Kernel copier = named("copy");
    set_arguments(copier, from, to);
    start(copier);
  }
  void finish() const { CALL(clFinish, queue); }

  [[nodiscard]] Mem zeros(cl_mem_flags flags = 0, std::size_t values = count) const {
    std::vector<cl_int> contents(values);
    return CREATE(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, values * sizeof(cl_int), contents.data());
  }
  [[nodiscard]] Mem over(std::vector<cl_int>& memory, cl_mem_flags flags = 0) const {
    return CREATE(clCreateBuffer, context, flags | CL_MEM_USE_HOST_PTR, memory.size() * sizeof(cl_int), memory.data());
  }
  // The one of that number among those of the usual size.
  static Mem part_of(cl_mem parent, std::size_t number, cl_mem_flags flags = 0) {
    const cl_buffer_region region{number * size, size};
    return CREATE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  // Four pixels square, with four values in each.
  [[nodiscard]] Mem image(cl_mem_flags flags = 0, void* memory = nullptr, std::size_t row_pitch = 0) const {
    std::vector<cl_int> contents(count);
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    return CREATE(clCreateImage2D, context, flags | (memory == nullptr ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR),
                  &format, 4, 4, row_pitch, memory == nullptr ? contents.data() : memory);
  }
  [[nodiscard]] Sampler sampler() const {
    return CREATE(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
  }
  void shade(cl_mem from, cl_mem to) const {
    const Kernel shader = named("shade");
    const Sampler how = sampler();
    set_arguments(shader, from, to, how);
    launch(shader, {1});
  }

  [[nodiscard]] cl_int* map(cl_mem buffer, cl_map_flags flags, std::size_t offset = 0, std::size_t bytes = size) const {
    return static_cast<cl_int*>(
        CREATE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, bytes, 0, nullptr, nullptr));
  }
  void unmap(cl_mem object, void* pointer) const {
    CALL(clEnqueueUnmapMemObject, queue, object, pointer, 0, nullptr, nullptr);
  }

  // Filled with zeros.
  [[nodiscard]] cl_int* svm(cl_svm_mem_flags flags = 0, std::size_t bytes = size) const {
    void* pointer = clSVMAlloc(context, flags, bytes, 0);
    const cl_int zero = 0;
    CALL(clEnqueueSVMMemFill, queue, pointer, &zero, sizeof zero, bytes, 0, nullptr, nullptr);
    finish();
    return static_cast<cl_int*>(pointer);
  }
  void map_svm(void* pointer, cl_map_flags flags) const {
    CALL(clEnqueueSVMMap, queue, CL_TRUE, flags, pointer, size, 0, nullptr, nullptr);
  }
  void unmap_svm(void* pointer) const { CALL(clEnqueueSVMUnmap, queue, pointer, 0, nullptr, nullptr); }
};

struct ObjectRun {
  // The first shares memory and runs work at once, the second copies and lags, and the third shares and lags.
  std::vector<const char*> profiles{"generic", "nvidia-h100", "pocl"};
  const char* checks = "default";
};

// For a death test.
template <class Body>
[[noreturn]] void run_and_exit(const char* profile, const char* checks, const Body& body) {
  setenv("CLMIMIC_AS", profile, 1);
  setenv("CLMIMIC_CHECK", checks, 1);
  GTEST_FLAG_SET(throw_on_failure, true);
  {
    const ObjectRig rig;
    body(rig);
    rig.finish();
  }
  std::exit(0);
}

template <class Body>
void expect_silence(const Body& body, const ObjectRun& run = {}) {
  for (const char* profile : run.profiles) {
    EXPECT_EXIT(run_and_exit(profile, run.checks, body), testing::ExitedWithCode(0), "^$") << profile;
  }
}

// The body makes its mistake if its second argument is true, and is otherwise the corrected twin.
inline void expect_only_when_wrong(const char* pattern, void (*body)(const ObjectRig&, bool),
                                   const ObjectRun& run = {}) {
  const auto wrong = [body](const ObjectRig& rig) { body(rig, true); };
  for (const char* profile : run.profiles) {
    EXPECT_EXIT(run_and_exit(profile, run.checks, wrong), testing::ExitedWithCode(86), pattern) << profile;
  }
  expect_silence([body](const ObjectRig& rig) { body(rig, false); }, run);
}

}  // namespace simtest

// The OpenCL objects that a workload uses, on the first device of the first platform.

#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstdint>
#include <source_location>
#include <vector>

namespace clmimic::bench {

// It releases what it made, so that a workload has no leak to report.
struct Fixture {
  static constexpr std::size_t small_buffer_size = 64;

  Fixture();
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;
  ~Fixture();

  // Every call's status goes through here, which is how calls are counted. Throws if the call failed.
  void check(cl_int status, std::source_location where = std::source_location::current());

  // Made at its first use, since a second queue makes the checks trace what kernels touch.
  cl_command_queue profiling_queue();

  cl_mem create_buffer(std::size_t size, cl_mem_flags flags = CL_MEM_READ_WRITE, void* host = nullptr);
  cl_kernel build_kernel(const char* source, const char* name);

  // Builds `kernel`, which adds its argument 1 to the words of `small_buffer`, and runs it once, since some
  // drivers finish compiling at the first launch.
  void prepare_kernel();
  void launch(cl_command_queue on, cl_event* event);

  // Maps the buffer, adds its first word to the checksum, replaces that word, and enqueues the unmap.
  void change_through_map(cl_mem buffer, std::size_t size, cl_uint word);

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem small_buffer = nullptr;
  cl_kernel kernel = nullptr;
  std::uint64_t calls = 0;
  // Of what a workload has read back.
  std::uint64_t checksum = 0;

 private:
  cl_command_queue profiling_queue_ = nullptr;
  std::vector<cl_program> programs_;
  std::vector<cl_kernel> kernels_;
};

}  // namespace clmimic::bench

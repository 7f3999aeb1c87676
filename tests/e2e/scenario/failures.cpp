// Calls that fail, and programs that end badly.

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "rig.hpp"

namespace scenario {
namespace {

void print_error(const char* mistake, cl_int status) {
  std::printf("%s: %d\n", mistake, status);
  expect(status != CL_SUCCESS, "the call fails");
}

void errors() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Program program = rig.build(common_source);
  const Kernel scale = CREATE(clCreateKernel, program, "scale");
  Words words(word_count);
  cl_int status = CL_SUCCESS;

  expect(clCreateBuffer(rig.context, CL_MEM_READ_ONLY, 0, nullptr, &status) == nullptr, "no buffer is made");
  print_error("empty buffer", status);
  clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, byte_count, nullptr, &status);
  print_error("no host pointer", status);
  const cl_context_properties address[] = {CL_DEVICE_NAME, reinterpret_cast<cl_context_properties>(&status), 0};
  clCreateContext(address, 1, &rig.device, nullptr, nullptr, &status);
  print_error("an address in an unknown property", status);
  clCreateKernel(program, "missing", &status);
  print_error("unknown kernel", status);
  print_error("unknown query", clGetDeviceInfo(rig.device, 0x7777, byte_count, words.data(), nullptr));
  print_error("argument index", clSetKernelArg(scale, 3, word_size, words.data()));
  print_error("arguments not set",
              clEnqueueNDRangeKernel(rig.queue, scale, 1, nullptr, &word_count, &group_size, 0, nullptr, nullptr));
  print_error("null destination",
              clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, byte_count, nullptr, 0, nullptr, nullptr));
  print_error("null wait list",
              clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, byte_count, words.data(), 1, nullptr, nullptr));
  print_error("write past the end",
              clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 4, byte_count, words.data(), 0, nullptr, nullptr));

  verify("untouched", words, Words(word_count));
  verify("result", rig.apply(scale, buffer, 3), scaled(random_words(1), 3));
}

// Ends as the variation says, with its objects alive and no warning to the driver.
void ending() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  Words result(word_count);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, result.data(), 0, nullptr, nullptr);
  CALL(clFinish, rig.queue);
  verify("result", result, random_words(1));

  if (varied("abort")) {
    std::abort();
  } else if (varied("segfault")) {
    std::raise(SIGSEGV);
  } else if (varied("kill")) {
    std::raise(SIGKILL);
  } else if (varied("exit-3")) {
    std::exit(3);
  } else if (varied("immediate-exit")) {
    std::_Exit(EXIT_SUCCESS);
  }
}

const Registration failures_registration = {
    {"errors", errors},
    {"ending", ending},
};

}  // namespace
}  // namespace scenario

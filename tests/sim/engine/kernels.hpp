// For kernels of the form `kernel void run(global uint* out, ...)`.
#pragma once

#include <iostream>

#include "tests/sim/support/simulator.hpp"

namespace simtest {

using Words = std::vector<cl_uint>;

template <class Function>
Words tabulate(std::size_t count, Function value_at) {
  Words words(count);
  for (cl_uint index = 0; index < count; ++index) {
    words[index] = static_cast<cl_uint>(value_at(index));
  }
  return words;
}

struct Shape {
  Sizes global;
  Sizes local = {};
  // Of the output, if not one for each work-item.
  std::size_t words = 0;
};

// The output starts as zeros.
template <class... Others>
Words run_kernel(const Rig& rig, const std::string& source, const Shape& shape, const Others&... others) {
  std::size_t items = 1;
  for (const std::size_t size : shape.global) {
    items *= size;
  }
  const Mem out = rig.buffer_of(Words(shape.words != 0 ? shape.words : items));
  const Kernel kernel = rig.kernel(source, "run", "-cl-std=CL3.0");
  set_arguments(kernel, out, others...);
  rig.launch(kernel, shape.global, shape.local);
  return rig.read<cl_uint>(out);
}

// `i` is the global id, and `l` the local one.
inline std::string with_body(const std::string& body) {
  return "kernel void run(global uint* out) {\n  uint i = get_global_id(0), l = get_local_id(0);\n" + body + "\n}";
}

// For a death test. Runs one work-item with 64 words of output, and prints "it faulted", or "it gave" and the first.
inline void tell_outcome(const std::string& profile, const std::string& body) {
  use_profile(profile);
  const Rig rig;
  const Mem out = rig.buffer_of(Words(64));
  const Kernel kernel = rig.kernel(with_body(body), "run");
  set_arguments(kernel, out);
  cl_event event = nullptr;
  CALL(clEnqueueTask, rig.queue, kernel, 0, nullptr, &event);
  if (clWaitForEvents(1, &event) != CL_SUCCESS) {
    std::cerr << "it faulted\n";
  } else {
    std::cerr << "it gave " << rig.read<cl_uint>(out).front() << '\n';
  }
}

}  // namespace simtest

// The thinnest layer over OpenCL that releases objects and stops at errors. It makes no calls of its own.
#pragma once

#include <CL/cl.h>

#include <utility>

#include "scenario.hpp"

// Makes a call that returns a status.
#define CALL(function, ...) ::scenario::check(function(__VA_ARGS__), #function)
// Makes a call that returns an object, and stores its status through a last argument that is supplied here.
#define CREATE(function, ...) ::scenario::create(#function, function, __VA_ARGS__)

namespace scenario {

inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) {
    fail(std::string(call) + " returned " + std::to_string(status));
  }
}

template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments&&... arguments) {
  cl_int status = CL_INVALID_VALUE;
  auto object = function(std::forward<Arguments>(arguments)..., &status);
  check(status, call);
  return object;
}

template <class Handle, cl_int (*release)(Handle)>
class Owned {
 public:
  Owned(Handle handle = nullptr) : handle_(handle) {}
  Owned(Owned&& other) noexcept : handle_(other.take()) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != nullptr) {
      release(handle_);
    }
  }

  operator Handle() const { return handle_; }
  Handle take() { return std::exchange(handle_, nullptr); }
  // For a wait list of one.
  const Handle* address() const { return &handle_; }
  // For a call that stores a new handle.
  Handle* receive() {
    *this = Owned();
    return &handle_;
  }

 private:
  Handle handle_;
};

using Context = Owned<cl_context, clReleaseContext>;
using Device = Owned<cl_device_id, clReleaseDevice>;
using Event = Owned<cl_event, clReleaseEvent>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Mem = Owned<cl_mem, clReleaseMemObject>;
using Program = Owned<cl_program, clReleaseProgram>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Sampler = Owned<cl_sampler, clReleaseSampler>;

// These take a clGet*Info function and its leading arguments.

template <class Value, class Function, class... Arguments>
Value query(Function function, const Arguments&... arguments) {
  Value value{};
  check(function(arguments..., sizeof value, &value, nullptr), "a query");
  return value;
}

template <class Value, class Function, class... Arguments>
std::vector<Value> query_list(Function function, const Arguments&... arguments) {
  std::size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "a query for a size");
  std::vector<Value> values(size / sizeof(Value));
  if (size != 0) {
    check(function(arguments..., size, values.data(), nullptr), "a query");
  }
  return values;
}

template <class Function, class... Arguments>
std::string query_text(Function function, const Arguments&... arguments) {
  std::vector<char> text = query_list<char>(function, arguments...);
  text.push_back('\0');
  return text.data();
}

template <class Value>
void set_argument(cl_kernel kernel, cl_uint index, const Value& value) {
  CALL(clSetKernelArg, kernel, index, sizeof value, &value);
}

template <class Handle, cl_int (*release)(Handle)>
void set_argument(cl_kernel kernel, cl_uint index, const Owned<Handle, release>& object) {
  set_argument(kernel, index, *object.address());
}

template <class... Values>
void set_arguments(cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  (set_argument(kernel, index++, values), ...);
}

}  // namespace scenario

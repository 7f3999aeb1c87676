// A fixture for tests that call the simulator through the real ICD loader. The library's main hides every other driver.
//
// CALL and CREATE, from handles.hpp, throw at an error, which fails the test. A finding turns the exit status into 86,
// so provoke one in a child: EXPECT_FINDING(launch(kernel, {64}), "out-of-bounds write").
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "tests/e2e/scenario/handles.hpp"

// Runs the statement in a new process, which must end with status 86 and print what matches the regular expression.
#define EXPECT_FINDING(statement, pattern) \
  EXPECT_EXIT(                             \
      {                                    \
        statement;                         \
        std::exit(0);                      \
      },                                   \
      testing::ExitedWithCode(86), pattern)

namespace simtest {

using scenario::Context;
using scenario::Device;
using scenario::Event;
using scenario::Kernel;
using scenario::Mem;
using scenario::Program;
using scenario::Queue;
using scenario::Sampler;

using scenario::query;
using scenario::query_list;
using scenario::query_text;
using scenario::set_argument;
using scenario::set_arguments;

using Sizes = std::vector<std::size_t>;

// An argument for a pointer to local memory.
struct Local {
  std::size_t size;
};

inline void set_argument(cl_kernel kernel, cl_uint index, Local local) {
  CALL(clSetKernelArg, kernel, index, local.size, nullptr);
}

cl_platform_id the_platform();
std::vector<cl_device_id> all_devices();
cl_int status_of(cl_event event);

// Gives the driver this profile, as TOML. For a death test's process, before its first call.
void use_profile(const std::string& profile);

// For a test that makes that mistake on purpose. It must come before the process's first call.
void turn_off_check(const std::string& name);

// As EXPECT_FINDING, for a body that does wrong on purpose and has expectations of its own.
void expect_finding(const char* pattern, const std::function<void()>& body);

// Runs `body` in a new process whose driver has this profile, given as TOML. Not for a SimulatorTest, which has loaded
// the driver already.
void expect_under_profile(const std::string& profile, void (*body)());

// The same, under the generic profile with one quirk of profiles/quirks.
void expect_with_quirk(const std::string& id, void (*body)());

// Calls a function that stores its status through a last argument, and expects it to make nothing. Returns the status.
template <class Function, class... Arguments>
cl_int error_of(Function function, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(function(arguments..., &status), nullptr);
  return status;
}

// A context and an in-order queue on the first device.
struct Rig {
  Rig();

  [[nodiscard]] Queue new_queue(cl_command_queue_properties properties = 0) const;

  [[nodiscard]] Program unbuilt(const std::string& source) const;
  // Throws with the log if the build fails.
  [[nodiscard]] Program build(const std::string& source, const std::string& options = "") const;
  [[nodiscard]] std::string build_log(cl_program program) const;
  [[nodiscard]] Kernel kernel(const std::string& source, const char* name, const std::string& options = "") const;

  [[nodiscard]] Mem empty_buffer(std::size_t size, cl_mem_flags flags = CL_MEM_READ_WRITE) const;
  template <class Value>
  [[nodiscard]] Mem buffer_of(const std::vector<Value>& values) const {
    return CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(Value),
                  const_cast<Value*>(values.data()));
  }

  // Waits for the kernel. With no local size, the driver picks one.
  void launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {}, const Sizes& offset = {}) const;

  // The whole buffer.
  template <class Value>
  [[nodiscard]] std::vector<Value> read(cl_mem buffer) const {
    std::vector<Value> values(query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(Value));
    CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, values.size() * sizeof(Value), values.data(), 0, nullptr,
         nullptr);
    return values;
  }

  template <class Value>
  [[nodiscard]] Value device_info(cl_device_info name) const {
    return query<Value>(clGetDeviceInfo, device, name);
  }

  cl_device_id device;
  Context context;
  Queue queue;
};

class SimulatorTest : public testing::Test, public Rig {};

}  // namespace simtest

#include "tests/sim/support/simulator.hpp"

#include <sys/mman.h>

#include <stdexcept>

#include "tests/e2e/harness/text.hpp"

void scenario::fail(std::string_view reason) { throw std::runtime_error(std::string(reason)); }

namespace simtest {
namespace {

const std::size_t* data_or_null(const Sizes& sizes) { return sizes.empty() ? nullptr : sizes.data(); }

}  // namespace

cl_platform_id the_platform() {
  cl_platform_id platform = nullptr;
  CALL(clGetPlatformIDs, 1, &platform, nullptr);
  return platform;
}

std::vector<cl_device_id> all_devices() {
  cl_uint count = 0;
  CALL(clGetDeviceIDs, the_platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  CALL(clGetDeviceIDs, the_platform(), CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  return devices;
}

cl_int status_of(cl_event event) { return query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

void use_profile(const std::string& profile) {
  const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("profile", 0));
  e2e::write_file(path, profile);
  setenv("CLMIMIC_AS", path.c_str(), 1);
}

void turn_off_check(const std::string& name) {
  const char* chosen = std::getenv("CLMIMIC_CHECK");
  setenv("CLMIMIC_CHECK", (std::string(chosen == nullptr ? "default" : chosen) + ",-" + name).c_str(), 1);
}

void expect_finding(const char* pattern, const std::function<void()>& body) {
  const auto run = [&] {
    GTEST_FLAG_SET(throw_on_failure, true);
    body();
  };
  EXPECT_FINDING(run(), pattern);
}

void expect_under_profile(const std::string& profile, void (*body)()) {
  const auto run = [&] {
    use_profile(profile);
    // Only an exception's message gets from there to the test's output.
    GTEST_FLAG_SET(throw_on_failure, true);
    body();
    std::exit(0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

void expect_with_quirk(const std::string& id, void (*body)()) { expect_under_profile("quirks = ['" + id + "']", body); }

Rig::Rig()
    : device(all_devices().front()),
      context(CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
      queue(new_queue()) {}

Queue Rig::new_queue(cl_command_queue_properties properties) const {
  return CREATE(clCreateCommandQueue, context, device, properties);
}

Program Rig::unbuilt(const std::string& source) const {
  const char* text = source.c_str();
  return CREATE(clCreateProgramWithSource, context, 1, &text, nullptr);
}

Program Rig::build(const std::string& source, const std::string& options) const {
  Program program = unbuilt(source);
  const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    scenario::fail(build_log(program));
  }
  scenario::check(status, "clBuildProgram");
  return program;
}

std::string Rig::build_log(cl_program program) const {
  return query_text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

Kernel Rig::kernel(const std::string& source, const char* name, const std::string& options) const {
  return CREATE(clCreateKernel, build(source, options), name);
}

Mem Rig::empty_buffer(std::size_t size, cl_mem_flags flags) const {
  return CREATE(clCreateBuffer, context, flags, size, nullptr);
}

void Rig::launch(cl_kernel kernel, const Sizes& global, const Sizes& local, const Sizes& offset) const {
  Event done;
  CALL(clEnqueueNDRangeKernel, queue, kernel, global.size(), data_or_null(offset), global.data(), data_or_null(local),
       0, nullptr, done.receive());
  CALL(clWaitForEvents, 1, done.address());
}

}  // namespace simtest

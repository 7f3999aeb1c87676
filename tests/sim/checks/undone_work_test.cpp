#include "tests/sim/support/simulator.hpp"

namespace simtest::undone_work_test {
namespace {

constexpr std::size_t too_many = std::size_t{1} << 20U;

struct Job : Rig {
  explicit Job(const std::string& body = "out[get_global_id(0)] = value;")
      : work(kernel("kernel void k(global int* out, int value) {" + body + "}", "k")) {
    set_argument(work, 0, out);
  }

  void set_value(std::size_t size) const {
    const cl_long value = 1;
    clSetKernelArg(work, 1, size, &value);
  }
  void try_launch(std::size_t group) const {
    clEnqueueNDRangeKernel(queue, work, 1, nullptr, &group, &group, 0, nullptr, nullptr);
  }
  void fail_to_launch() const {
    set_value(sizeof(cl_int));
    try_launch(too_many);
  }
  void read_output() const { std::ignore = read<cl_int>(out); }

  Kernel work;
  Mem out = empty_buffer(4 * sizeof(cl_int));
};

void expect_blame(const char* pattern, void (*body)(const Job&)) { EXPECT_FINDING(body(Job()), pattern); }

void expect_silence(void (*body)(const Job&)) {
  EXPECT_EXIT((body(Job()), std::exit(0)), testing::ExitedWithCode(0), "^$");
}

TEST(UndoneWork, IsAnArgumentThatALaunchLacks) {
  expect_blame("clSetKernelArg failed with CL_INVALID_ARG_SIZE.*arg_index=1.*without that argument",
               [](const Job& job) {
                 job.set_value(sizeof(cl_long));
                 job.try_launch(4);
               });
  expect_silence([](const Job& job) {
    job.set_value(sizeof(cl_long));
    job.set_value(sizeof(cl_int));
    job.try_launch(4);
    job.read_output();
  });
}

TEST(UndoneWork, IsTheOutputOfALaunchThatFailed) {
  expect_blame("clEnqueueNDRangeKernel failed with CL_INVALID_WORK.*clEnqueueReadBuffer the output",
               [](const Job& job) {
                 job.fail_to_launch();
                 job.read_output();
               });
  expect_blame("clEnqueueMapBuffer the output", [](const Job& job) {
    job.fail_to_launch();
    clEnqueueMapBuffer(job.queue, job.out, CL_TRUE, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, nullptr);
  });
}

TEST(UndoneWork, IsMadeUpForByAnotherLaunchOrAWrite) {
  expect_silence([](const Job& job) {
    job.fail_to_launch();
    job.try_launch(4);
    job.read_output();
  });
  expect_silence([](const Job& job) {
    job.fail_to_launch();
    const cl_buffer_region whole{0, 4 * sizeof(cl_int)};
    const Mem part = CREATE(clCreateSubBuffer, job.out, 0, CL_BUFFER_CREATE_TYPE_REGION, &whole);
    const cl_int zero = 0;
    CALL(clEnqueueFillBuffer, job.queue, part, &zero, sizeof zero, 0, whole.size, 0, nullptr, nullptr);
    job.read_output();
  });
}

TEST(UndoneWork, IsNotWhatAnEarlierLaunchLeftNorTheKernelsInput) {
  expect_silence([](const Job& job) {
    job.set_value(sizeof(cl_int));
    job.try_launch(4);
    job.try_launch(too_many);
    job.read_output();
  });
  expect_silence([](const Job& /*job*/) {
    const Job in_place("out[get_global_id(0)] += value;");
    in_place.fail_to_launch();
    in_place.read_output();
  });
}

TEST(UndoneWork, IsTheSizeThatAQueryNeverGave) {
  constexpr cl_device_info unknown = 0x7777;
  expect_blame("clGetDeviceInfo failed with CL_INVALID_VALUE.*left unset .12.", [](const Job& job) {
    std::size_t size = 12;
    clGetDeviceInfo(job.device, unknown, 0, nullptr, &size);
    clGetDeviceInfo(job.device, unknown, size, std::string(size, '\0').data(), nullptr);
  });
  expect_silence([](const Job& job) {
    std::size_t size = 12;
    clGetDeviceInfo(job.device, unknown, 0, nullptr, &size);
    clGetDeviceInfo(job.device, CL_DEVICE_TYPE, size, std::string(size, '\0').data(), nullptr);
  });
}

TEST(UnreadLog, IsShownAsSoonAsTheBuildIsUsed) {
  const auto use_and_die = [] {
    const Rig rig;
    const Program program = rig.unbuilt("kernel void k() { mistake; }");
    clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    clCreateKernel(program, "k", nullptr);
    std::_Exit(3);
  };
  EXPECT_EXIT(use_and_die(), testing::ExitedWithCode(3), "build-log.*undeclared identifier 'mistake'.*failed-call");
}

}  // namespace
}  // namespace simtest::undone_work_test

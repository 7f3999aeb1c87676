#include "tests/sim/random/driver.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "icd/file.hpp"
#include "tests/e2e/scenario/handles.hpp"
#include "tests/sim/random/dice.hpp"
#include "tests/sim/random/draft.hpp"

void scenario::fail(std::string_view reason) {
  std::fprintf(stderr, "%s\n", std::string(reason).c_str());
  std::exit(EXIT_FAILURE);
}

namespace random_kernels {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr unsigned seconds_for_a_step = 30;

std::size_t result_bytes(const RandomKernel& kernel) {
  return (2 * own_words * kernel.work_items() + counter_words) * sizeof(std::uint32_t);
}

class Session {
 public:
  Session(const std::string& source, const std::string& options) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    CALL(clGetPlatformIDs, 1, &platform, nullptr);
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    context_ = CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue_ = CREATE(clCreateCommandQueue, context_, device, 0);
    const char* text = source.c_str();
    program_ = CREATE(clCreateProgramWithSource, context_, 1, &text, nullptr);
    if (clBuildProgram(program_, 1, &device, ("-w " + options).c_str(), nullptr, nullptr) != CL_SUCCESS) {
      scenario::fail(scenario::query_text(clGetProgramBuildInfo, program_, device, CL_PROGRAM_BUILD_LOG));
    }
  }

  Words run(const RandomKernel& kernel) {
    Dice dice(kernel.seed);
    const scenario::Mem input = random_buffer(dice, input_words);
    const scenario::Mem rows = random_buffer(dice, own_words * kernel.work_items());
    const scenario::Mem columns = random_buffer(dice, own_words * kernel.work_items());
    const scenario::Mem counters = random_buffer(dice, counter_words);
    const scenario::Mem records =
        CREATE(clCreateBuffer, context_, CL_MEM_READ_WRITE, record_bytes * kernel.work_items(), nullptr);

    const scenario::Kernel compiled = CREATE(clCreateKernel, program_, kernel.name().c_str());
    scenario::set_arguments(compiled, input, input, rows, columns, counters, records);
    CALL(clSetKernelArg, compiled, 6, kernel.group_size() * sizeof(std::uint32_t), nullptr);
    scenario::set_argument(compiled, 7, kernel.numbers[0]);
    scenario::set_argument(compiled, 8, kernel.numbers[1]);
    CALL(clEnqueueNDRangeKernel, queue_, compiled, kernel.dimensions, kernel.offset.data(), kernel.global_size.data(),
         kernel.local_size.data(), 0, nullptr, nullptr);

    Words result;
    for (cl_mem buffer : {*rows.address(), *columns.address(), *counters.address()}) {
      const auto bytes = scenario::query<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
      const std::size_t start = result.size();
      result.resize(start + bytes / sizeof(std::uint32_t));
      CALL(clEnqueueReadBuffer, queue_, buffer, CL_TRUE, 0, bytes, &result[start], 0, nullptr, nullptr);
    }
    return result;
  }

 private:
  scenario::Mem random_buffer(Dice& dice, std::size_t count) {
    Words words(count);
    for (std::uint32_t& word : words) {
      word = static_cast<std::uint32_t>(dice.bits());
    }
    return CREATE(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, count * sizeof(std::uint32_t), words.data());
  }

  scenario::Context context_;
  scenario::Queue queue_;
  scenario::Program program_;
};

void run_in_child(const Driver& driver, std::span<const RandomKernel> kernels, const clmimic::File& results) {
  setenv("OCL_ICD_VENDORS", driver.path.c_str(), 1);
  unsetenv("OCL_ICD_FILENAMES");
  std::string source(prelude());
  for (const RandomKernel& kernel : kernels) {
    source += source_of(kernel.draft);
  }
  alarm(seconds_for_a_step);
  Session session(source, driver.build_options);
  for (const RandomKernel& kernel : kernels) {
    alarm(seconds_for_a_step);
    const Words result = session.run(kernel);
    results.write_at(results.size(), {{reinterpret_cast<const char*>(result.data()), result_bytes(kernel)}});
  }
}

std::string describe(int status) {
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGALRM ? "out of time" : strsignal(WTERMSIG(status));
  }
  return WEXITSTATUS(status) == 0 ? "" : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace

Outcome run_kernels(const Driver& driver, std::span<const RandomKernel> kernels) {
  const auto results = clmimic::File::in_memory("results");
  const auto log = clmimic::File::in_memory("log");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    dup2(log.descriptor(), STDERR_FILENO);
    run_in_child(driver, kernels, results);
    std::exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) {
    scenario::fail("a child process could not be run");
  }

  Outcome outcome{describe(status), std::string(log.size(), '\0'), {}};
  static_cast<void>(log.read_at(0, outcome.log));
  std::uint64_t offset = 0;
  for (const RandomKernel& kernel : kernels) {
    Words result(result_bytes(kernel) / sizeof(std::uint32_t));
    const bool is_there = results.read_at(offset, {reinterpret_cast<char*>(result.data()), result_bytes(kernel)});
    outcome.results.push_back(is_there ? result : Words());
    offset += result_bytes(kernel);
  }
  return outcome;
}

}  // namespace random_kernels

#include "process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

#include "text.hpp"

namespace e2e {
namespace {

// Far more than anything needs on a busy machine: it is there to end a hang, not to measure.
constexpr std::chrono::seconds time_limit{90};

std::string contents(int descriptor) { return read_file("/proc/self/fd/" + std::to_string(descriptor)); }

// In memory, and appended to, so that several processes can write and none ever blocks.
int new_output_file() {
  const int descriptor = memfd_create("output", MFD_CLOEXEC);
  if (descriptor < 0 || fcntl(descriptor, F_SETFL, O_APPEND) != 0) {
    throw std::runtime_error("cannot make a file for a process's output");
  }
  return descriptor;
}

template <class Condition>
void wait_until(Condition condition, int out, int err) {
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the command hangs; it printed:\n" + contents(out) + contents(err));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void set_environment(const Environment& settings) {
  std::vector<std::string> inherited;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    inherited.emplace_back(*entry);
  }
  for (const std::string& entry : inherited) {
    for (const char* prefix : {"OCL_ICD_", "OPENCL_", "POCL_", "CLMIMIC_"}) {
      if (entry.starts_with(prefix)) {
        unsetenv(entry.substr(0, entry.find('=')).c_str());
      }
    }
  }
  for (const auto& [name, value] : settings) {
    setenv(name.c_str(), value.c_str(), 1);
  }
}

void set_limits(const Command& command) {
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  if (command.file_size_limit != 0) {
    const rlimit size = {command.file_size_limit, command.file_size_limit};
    setrlimit(RLIMIT_FSIZE, &size);
    // A full disk sends no signal.
    std::signal(SIGXFSZ, SIG_IGN);
  }
}

[[noreturn]] void become(Command command, int out, int err) {
  setpgid(0, 0);
  // Outside the test's process group, it would otherwise outlive an interrupted test.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  set_environment(command.environment);
  set_limits(command);

  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (std::string& argument : command.arguments) {
    arguments.push_back(argument.data());
  }
  arguments.push_back(nullptr);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
    execvp(arguments[0], arguments.data());
  }
  std::perror(arguments[0]);
  _exit(127);
}

}  // namespace

Process::Process(const Command& command) : out_(new_output_file()), err_(new_output_file()), id_(fork()) {
  if (id_ < 0) {
    throw std::runtime_error("cannot start a process");
  }
  if (id_ == 0) {
    become(command, out_, err_);
  }
  setpgid(id_, id_);
}

Process::~Process() {
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
  close(out_);
  close(err_);
}

Outcome Process::wait() const {
  // Only the destructor reaps it, so until then its id cannot pass to another process.
  siginfo_t ending{};
  const auto ended = [&] {
    return waitid(P_PID, static_cast<id_t>(id_), &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid == id_;
  };
  wait_until(ended, out_, err_);
  return {ending.si_status + (ending.si_code == CLD_EXITED ? 0 : 128), contents(out_), contents(err_)};
}

std::string Process::wait_for_line(const std::string& prefix) const {
  std::string rest;
  const auto printed = [&] {
    const std::string out = contents(out_);
    for (const std::string& line : lines_of(out)) {
      if (line.starts_with(prefix) && out.ends_with('\n')) {
        rest = line.substr(prefix.size());
        return true;
      }
    }
    return false;
  };
  wait_until(printed, out_, err_);
  return rest;
}

}  // namespace e2e

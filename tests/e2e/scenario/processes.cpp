// Commands that are made of several processes.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "rig.hpp"

namespace scenario {
namespace {

// Processes make the same calls until the factor tells them apart.
void compute(cl_uint factor) {
  const Rig rig;
  const Words result = rig.apply(rig.kernel("scale"), rig.buffer_of(random_words(1)), factor);
  verify("factor " + std::to_string(factor), result, scaled(random_words(1), factor));
}

[[noreturn]] void become_worker(cl_uint factor) {
  execl("/proc/self/exe", "scenario", "worker", std::to_string(factor).c_str(), nullptr);
  fail("exec");
}

pid_t start_child(const std::function<void()>& work) {
  const pid_t child = fork();
  expect(child >= 0, "fork succeeds");
  if (child == 0) {
    work();
    std::exit(EXIT_SUCCESS);
  }
  return child;
}

bool succeeded(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

void worker() { compute(static_cast<cl_uint>(std::stoul(variation()))); }

// The parent ignores how its children end, so only the launcher can notice a divergence in one.
void child_processes() {
  std::vector<cl_uint> factors = {3, 5, 7};
  if (varied("reversed")) {
    factors = {7, 5, 3};
  } else if (varied("one-changed")) {
    factors = {3, 5, 9};
  } else if (varied("one-missing")) {
    factors = {3, 7};
  }
  compute(2);
  for (const cl_uint factor : factors) {
    succeeded(start_child([=] { become_worker(factor); }));
  }
}

void concurrent_processes() {
  std::vector<pid_t> children;
  for (cl_uint factor = 1; factor <= 4; ++factor) {
    children.push_back(start_child([=] {
      // The order of their lines would differ from run to run; the status says enough.
      expect(std::freopen("/dev/null", "w", stdout) != nullptr, "output can be discarded");
      become_worker(factor);
    }));
  }
  for (const pid_t child : children) {
    expect(succeeded(child), "each child succeeds");
  }
  std::printf("children: %zu\n", children.size());
}

void fork_before_opencl() {
  expect(succeeded(start_child([] { compute(3); })), "the child succeeds");
  compute(5);
}

// Drivers do not survive a fork, so this child makes no call. It does run the exit handlers that it inherited.
void fork_after_opencl() {
  const Rig rig;
  const Kernel scale = rig.kernel("scale");
  const Mem in = rig.buffer_of(random_words(1));
  verify("before", rig.apply(scale, in, 3), scaled(random_words(1), 3));
  expect(succeeded(start_child([] { std::puts("child"); })), "the child succeeds");
  verify("after", rig.apply(scale, in, 5), scaled(random_words(1), 5));
}

// One process id for two programs, of which the first runs no exit handlers.
void exec_after_opencl() {
  compute(3);
  become_worker(5);
}

const Registration processes_registration = {
    {"worker", worker, Kind::special},
    {"child-processes", child_processes},
    {"concurrent-processes", concurrent_processes},
    {"fork-before-opencl", fork_before_opencl},
    {"fork-after-opencl", fork_after_opencl},
    {"exec-after-opencl", exec_after_opencl},
};

}  // namespace
}  // namespace scenario

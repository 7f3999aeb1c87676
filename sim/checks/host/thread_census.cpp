#include "sim/checks/host/thread_census.hpp"

#include <dirent.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "icd/wait_limit.hpp"
#include "sim/engine/threads.hpp"
#include "sim/runtime/core/host_watch.hpp"

namespace clmimic::sim {
namespace {

// False if they can't be listed.
template <typename Visitor>
bool for_each_thread(const Visitor& visit) {
  const int program_errno = errno;
  DIR* tasks = opendir("/proc/self/task");
  const bool is_listed = tasks != nullptr;
  if (is_listed) {
    while (const dirent* task = readdir(tasks)) {
      if (const auto thread = static_cast<pid_t>(std::strtol(task->d_name, nullptr, 10)); thread != 0) {
        visit(thread);
      }
    }
    closedir(tasks);
  }
  errno = program_errno;
  return is_listed;
}

// Whether another process may have it too. If that can't be found out, one may.
bool is_in_shared_memory(unsigned long address) {
  bool is_shared = true;
  if (std::FILE* file = std::fopen("/proc/self/maps", "re")) {
    unsigned long start = 0;
    unsigned long end = 0;
    char sharing = 0;
    while (end <= address && std::fscanf(file, "%lx-%lx %*3c%c%*[^\n]", &start, &end, &sharing) == 3) {
      is_shared = address < start || address >= end || sharing == 's';
    }
    std::fclose(file);
  }
  return is_shared;
}

bool waits_for_ever(pid_t thread) {
  long call = 0;
  unsigned long address = 0;
  unsigned long operation = 0;
  unsigned long timeout = 0;
  int fields = 0;
  if (std::FILE* file = std::fopen(("/proc/self/task/" + std::to_string(thread) + "/syscall").c_str(), "re")) {
    fields = std::fscanf(file, "%ld %lx %lx %*x %lx", &call, &address, &operation, &timeout);
    std::fclose(file);
  }
  // A join and a std::future do not say that theirs are private.
  const bool is_private = (operation & FUTEX_PRIVATE_FLAG) != 0;
  operation &= FUTEX_CMD_MASK;
  return fields == 4 && call == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
         timeout == 0 && (is_private || !is_in_shared_memory(address));
}

}  // namespace

ThreadCensus take_census(std::span<const pid_t> waiting) {
  ThreadCensus census;
  const bool is_listed = for_each_thread([&](pid_t thread) {
    if (std::ranges::count(waiting, thread) == 0) {
      census.has_others = census.has_others || !is_own_thread(thread);
      census.is_any_busy = census.is_any_busy || activity_of(thread).is_busy;
      census.are_all_stuck = census.are_all_stuck && waits_for_ever(thread);
    }
  });
  return is_listed ? census : ThreadCensus{.has_others = true, .are_all_stuck = false};
}

bool do_all_threads_wait_for_ever() {
  bool do_all = true;
  return for_each_thread([&](pid_t thread) { do_all = do_all && (is_own_thread(thread) || waits_for_ever(thread)); }) &&
         do_all;
}

bool WaitLimit::is_reached(const ThreadCensus& census) {
  // Longer than this between looks, and the whole process was stopped, as in a debugger.
  constexpr std::chrono::duration<double> longest_step(1);
  constexpr double patience_with_work = 30;
  constexpr double haste_when_stuck = 5;
  const auto now = std::chrono::steady_clock::now();
  const auto step = std::min<std::chrono::duration<double>>(now - std::exchange(last_look_, now), longest_step);
  waited_ += census.is_any_busy ? step / patience_with_work : step * (census.are_all_stuck ? haste_when_stuck : 1);
  return waited_.count() >= wait_limit_seconds();
}

}  // namespace clmimic::sim

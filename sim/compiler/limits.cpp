#include "sim/compiler/limits.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <new>

#include "icd/report.hpp"
#include "sim/program/protocol.hpp"

namespace clmimic::sim {
namespace {

constexpr rlim_t most_seconds = 30;
constexpr rlim_t most_gibibytes = 3;

// Ready beforehand, since nothing can be allocated when they are needed.
const std::string time_words = fmt::format("{} {} seconds of processor time", passed_limit_words, most_seconds);
const std::string memory_words = fmt::format("{} {} GiB of memory", passed_limit_words, most_gibibytes);

[[noreturn]] void end_with(const std::string& words) {
  std::ignore = write(STDERR_FILENO, words.data(), words.size());
  _exit(exit_failure);
}

void lower_limit(decltype(RLIMIT_CPU) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

}  // namespace

void limit_next_request() {
  [[maybe_unused]] static const bool is_prepared = [] {
    std::ignore = std::signal(SIGXCPU, [](int) { end_with(time_words); });
    std::set_new_handler([] { end_with(memory_words); });
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { end_with(memory_words); });
    lower_limit(RLIMIT_AS, most_gibibytes << 30U);
    return true;
  }();
  lower_limit(RLIMIT_CPU, std::clock() / CLOCKS_PER_SEC + 1 + most_seconds);
}

}  // namespace clmimic::sim

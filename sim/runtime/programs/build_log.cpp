#include "sim/runtime/programs/build_log.hpp"

#include <unistd.h>

#include <cstdio>

#include "icd/between_tests.hpp"
#include "icd/bytes.hpp"
#include "icd/constants.hpp"
#include "icd/findings/finding.hpp"
#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/onlooker.hpp"
#include "sim/runtime/programs/program.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

// The first errors say what is wrong.
constexpr std::size_t most_lines_shown = 20;

struct UnreadLog {
  // A forked child leaves it to the parent.
  pid_t process;
  Finding note;
};

// By the program's number, under the StateLock. It outlives the handlers that run at exit.
std::map<std::uint64_t, UnreadLog>& unread_logs() {
  static auto* const logs = new std::map<std::uint64_t, UnreadLog>;
  return *logs;
}

std::optional<UnreadLog> take_unread_log(const Program& program) {
  const StateLock lock;
  auto entry = unread_logs().extract(program.number());
  return entry ? std::optional(std::move(entry.mapped())) : std::nullopt;
}

void show(const UnreadLog& log) {
  if (log.process == getpid()) {
    report_finding(log.note);
  }
}

void show_all_unread_logs() {
  StateLock lock;
  const auto logs = std::exchange(unread_logs(), {});
  lock.unlock();
  for (const auto& [number, log] : logs) {
    show(log);
  }
}

const AtEndOfTest show_tests_logs(show_all_unread_logs);

void replace_all(std::string& text, std::string_view part, std::string_view replacement) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + replacement.size())) {
    text.replace(at, part.size(), replacement);
  }
}

std::string in_drivers_words(std::string text, const Program& program) {
  if (text.empty()) {
    return text;
  }
  const std::string random = fmt::format("{:06x}", digest_of(bytes_of(program.number())).low >> 40U);
  replace_all(text, main_source_name,
              filled(behaviours().source_name,
                     {{"number", std::to_string(program.number())}, {"random", random}, {"directory", "/tmp"}}));
  if (!behaviours().diagnostics_name_private) {
    for (const auto& [with, without] : {std::pair("'__private ", "'"), std::pair("'const __private ", "'const "),
                                        std::pair("*__private'", "*'"), std::pair("const __private'", "const'")}) {
      replace_all(text, with, without);
    }
  }
  return text;
}

std::string count_unless_none(std::uint32_t count, std::string_view noun) {
  return count == 0 ? "" : fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string for_each_kernel(std::string_view pattern, const std::vector<KernelInfo>& kernels) {
  std::string text;
  for (const KernelInfo& kernel : kernels) {
    text += filled(pattern, {{"kernel", kernel.name}});
  }
  return text;
}

Fields log_fields(const Program& program, std::string_view device_name, const std::string& options,
                  const Outcome& outcome) {
  const std::vector<KernelInfo>& kernels = outcome.program.kernels;
  return {{"diagnostics", in_drivers_words(outcome.log, program)},
          {"reasons", in_drivers_words(outcome.reasons, program)},
          {"kernels", for_each_kernel(behaviours().log_of_kernel, kernels)},
          {"kernel", kernels.empty() ? "" : kernels.front().name},
          {"name", outcome.undefined_name + outcome.repeated_name},
          {"options", options},
          {"device", std::string(device_name)}};
}

void print_diagnostic_count(const Outcome& outcome) {
  if (behaviours().prints_diagnostic_count && outcome.warnings + outcome.errors != 0 && !is_catching_up() &&
      !is_sealed_mode()) {
    const std::string line = fmt::format("{}{}{} generated.\n", count_unless_none(outcome.warnings, "warning"),
                                         outcome.warnings != 0 && outcome.errors != 0 ? " and " : "",
                                         count_unless_none(outcome.errors, "error"));
    std::ignore = std::fputs(line.c_str(), stderr);
  }
}

void remember_unread_log(const Program& program, std::string_view call, cl_int error, const std::string& log) {
  Finding note{.check = Check::build_log,
               .title = fmt::format("{} failed with {}, and the program never asked for its log (CL_PROGRAM_BUILD_LOG)",
                                    call, error_name(error)),
               .host_places = {{"built", current_call_stack()}},
               .is_note = true};
  for (std::string_view rest = log; !rest.empty();) {
    if (note.details.size() == most_lines_shown) {
      note.details.emplace_back("...");
      break;
    }
    const std::string_view line = rest.substr(0, rest.find('\n'));
    note.details.push_back(printable(line));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  [[maybe_unused]] static const int is_registered = std::atexit(show_all_unread_logs);
  const StateLock lock;
  unread_logs()[program.number()] = {getpid(), std::move(note)};
}

void forget_unread_log(const Program& program) {
  if (!is_onlookers_call) {
    take_unread_log(program);
  }
}

void show_unread_log(const Program& program) {
  if (const std::optional<UnreadLog> log = take_unread_log(program)) {
    show(*log);
  }
}

}  // namespace clmimic::sim

// Which calls the user has asked for. A call must pass every part that was given.
#pragma once

#include <bitset>

#include "traces/survey.hpp"

namespace clmimic::inspect {

// As they were typed.
struct FilterOptions {
  std::vector<std::string> calls;
  std::string kernel;
  std::string thread;
  std::string process;
  std::string range;
  bool failed = false;
};

struct Filter {
  // Throws a Failure if an option is malformed, or names what the trace does not have.
  static Filter parse(const FilterOptions& options, const Survey& survey);
  static Filter of_calls(std::initializer_list<CallId> ids);

  [[nodiscard]] bool passes_all() const {
    return !calls && !kernel && !thread && !process && first == 0 && last == UINT64_MAX && !failed;
  }
  // `end` is the first call after the section.
  [[nodiscard]] bool may_pass(std::uint32_t of_process, const Section& section, Serial end) const;
  // These three make up the whole test, apart from `launch`.
  [[nodiscard]] bool passes_place(std::uint32_t of_process, const RecordedCall& recorded) const;
  [[nodiscard]] bool passes_outcome(const RecordedCall& recorded) const { return !failed || has_gone_wrong(recorded); }
  [[nodiscard]] bool passes_kernel(const RecordedCall& recorded, const ObjectNames& names) const;

  // By CallId.
  std::optional<std::bitset<256>> calls;
  std::optional<std::string> kernel;
  // One launch of that kernel, from 1 through the whole trace. Zero for all.
  std::uint64_t launch = 0;
  std::optional<std::uint64_t> thread;
  std::optional<std::uint64_t> process;
  Serial first = 0;
  Serial last = UINT64_MAX;
  bool failed = false;
};

// Throws a Failure that names the option unless `text` is a number.
std::uint64_t parse_count(std::string_view option, std::string_view text);

}  // namespace clmimic::inspect

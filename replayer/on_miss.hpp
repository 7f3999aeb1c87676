// The values of --on-miss.
#pragma once

#include "icd/report.hpp"

namespace clmimic {

// Throws a Failure for any other than the two, or none.
inline bool should_simulate_misses(std::string_view choice) {
  if (!choice.empty() && choice != "fail" && choice != "simulate") {
    throw Failure(fmt::format("--on-miss is '{}', and must be fail or simulate", printable(choice)));
  }
  return choice == "simulate";
}

}  // namespace clmimic

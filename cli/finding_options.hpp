// The options that say which mistakes to look for, and what becomes of the findings.
#pragma once

#include "cli/command.hpp"

namespace clmimic {

struct FindingOptions {
  std::string checks;
  std::string report;
  std::string suppressions;
  bool stops_at_first = false;

  void declare(CommandLine& options);
  // Puts them into the environment, and empties the report. Throws a Failure if one is wrong.
  void apply() const;
};

}  // namespace clmimic

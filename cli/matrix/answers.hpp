// Finds, for each run, the first call that was answered otherwise in another run.
#pragma once

#include "cli/matrix/runs.hpp"

namespace clmimic {

struct CallDifference {
  struct OtherAnswer {
    std::string answer;
    std::vector<std::string_view> profiles;
  };

  Journal::Entry entry;
  // Empty if no other run made the call.
  std::vector<OtherAnswer> others;
  // The behaviours that bear on its rule, and that only one side has. Another run's begin with its profile.
  std::vector<std::string> influences = {};
};

// In the order of the runs. A run has one only where it got an error, or passed where the specification asks for one.
std::vector<std::optional<CallDifference>> find_call_differences(const Runs& runs);

}  // namespace clmimic

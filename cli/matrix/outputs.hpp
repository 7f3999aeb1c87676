// Compares what the runs printed on standard output.
#pragma once

#include "cli/matrix/runs.hpp"

namespace clmimic {

struct OutputComparison {
  // The names are those that the drivers give themselves and their devices, with their versions.
  enum class Verdict : std::uint8_t { agrees, agrees_but_for_names, differs };

  Verdict verdict = Verdict::agrees;
  // The first line that differs, from one, as each run has it. Nothing stands for the end of the output.
  std::uint64_t line = 0;
  std::optional<std::string_view> own_text = {};
  std::optional<std::string_view> usual_text = {};
};

struct Outputs {
  // The first with the output that most of the runs which passed have.
  const ProfileRun* usual = nullptr;
  // With that, in the order of the runs.
  std::vector<OutputComparison> comparisons;
};

Outputs compare_outputs(const Runs& runs);

}  // namespace clmimic

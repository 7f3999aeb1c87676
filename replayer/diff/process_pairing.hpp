// Which process of one trace is which of the other. Their numbers only say which happened to start first.
#pragma once

#include "replayer/diff/step_reader.hpp"

namespace clmimic::diff {

struct ProcessSummary {
  std::uint64_t steps = 0;
  std::uint64_t checksum = 0;
  std::optional<int> exit_status;
  // The least key in each of a few buckets. Two processes share about as many of these as they share steps.
  std::array<std::uint64_t, 48> sketch{};
  values::LaunchCounts launches;
};

// Reads every process, unless there is only one on each side and so nothing to choose.
std::vector<ProcessSummary> summarise_processes(Side& side, const Side& other);
values::LaunchCounts launches_before(const std::vector<ProcessSummary>& processes, std::uint32_t process);

struct ProcessPair {
  std::optional<std::uint32_t> a;
  std::optional<std::uint32_t> b;
};

// Those that are known to have done the same are left out.
std::vector<ProcessPair> pair_processes(const std::vector<ProcessSummary>& in_a,
                                        const std::vector<ProcessSummary>& in_b);

}  // namespace clmimic::diff

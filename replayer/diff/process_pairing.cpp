#include "replayer/diff/process_pairing.hpp"

#include <numeric>

namespace clmimic::diff {
namespace {

// How many of the other side's processes each one is held against, which keeps the time linear.
constexpr std::size_t max_candidates = 256;

ProcessSummary summarise(Side& side, std::uint32_t process, Progress& progress) {
  constexpr std::array sketched{Likeness::same_inputs, Likeness::same_setting, Likeness::same_call};
  ProcessSummary summary;
  const std::size_t buckets = summary.sketch.size() / sketched.size();
  StepReader reader(side, process, {}, progress);
  while (const auto step = reader.next()) {
    for (std::size_t part = 0; part < sketched.size(); ++part) {
      const std::uint64_t key = step->key(sketched[part]);
      std::uint64_t& least = summary.sketch[part * buckets + key % buckets];
      least = least == 0 ? key : std::min(least, key);
    }
  }
  summary.steps = reader.steps_read();
  summary.checksum = reader.checksum();
  summary.exit_status = reader.exit_status();
  summary.launches = reader.launches();
  return summary;
}

int similarity(const ProcessSummary& one, const ProcessSummary& other) {
  return std::inner_product(one.sketch.begin(), one.sketch.end(), other.sketch.begin(), 0, std::plus{},
                            [](std::uint64_t left, std::uint64_t right) { return left == right ? 1 : 0; });
}

// Leaves in `a` and `b` the numbers of the processes that have no equal on the other side.
void leave_out_equals(const std::vector<ProcessSummary>& in_a, const std::vector<ProcessSummary>& in_b,
                      std::vector<std::uint32_t>& a, std::vector<std::uint32_t>& b) {
  std::multimap<std::pair<std::uint64_t, std::optional<int>>, std::uint32_t> unpaired;
  for (std::uint32_t process = 0; process < in_b.size(); ++process) {
    if (in_b[process].steps != 0) {
      unpaired.emplace(std::pair(in_b[process].checksum, in_b[process].exit_status), process);
    }
  }
  for (std::uint32_t process = 0; process < in_a.size(); ++process) {
    if (const auto equal = unpaired.find({in_a[process].checksum, in_a[process].exit_status});
        equal != unpaired.end()) {
      unpaired.erase(equal);
    } else if (in_a[process].steps != 0) {
      a.push_back(process);
    }
  }
  std::ranges::copy(std::views::values(unpaired), std::back_inserter(b));
  std::ranges::sort(b);
}

}  // namespace

std::vector<ProcessSummary> summarise_processes(Side& side, const Side& other) {
  std::vector<ProcessSummary> summaries;
  const std::vector<RecordedProcess>& processes = side.trace.processes();
  if (processes.size() == 1 && other.trace.processes().size() == 1) {
    return summaries;
  }
  Progress progress(fmt::format("reading {}", side.name),
                    std::transform_reduce(processes.begin(), processes.end(), std::uint64_t{0}, std::plus{},
                                          [](const RecordedProcess& process) { return process.calls; }));
  for (std::uint32_t process = 0; process < processes.size(); ++process) {
    summaries.push_back(summarise(side, process, progress));
  }
  return summaries;
}

values::LaunchCounts launches_before(const std::vector<ProcessSummary>& processes, std::uint32_t process) {
  values::LaunchCounts counts;
  if (process >= processes.size()) {
    return counts;
  }
  for (const auto& kernel : std::views::keys(processes[process].launches)) {
    for (const ProcessSummary& earlier : std::span(processes).first(process)) {
      const auto found = earlier.launches.find(kernel);
      counts[kernel] += found == earlier.launches.end() ? 0 : found->second;
    }
  }
  return counts;
}

std::vector<ProcessPair> pair_processes(const std::vector<ProcessSummary>& in_a,
                                        const std::vector<ProcessSummary>& in_b) {
  std::vector<std::uint32_t> a;
  std::vector<std::uint32_t> b;
  leave_out_equals(in_a, in_b, a, b);

  // The best pairs are made first, so that a process with no counterpart does not take another's.
  std::vector<std::tuple<int, std::uint32_t, std::uint32_t>> candidates;
  for (std::size_t place = 0; place < a.size(); ++place) {
    const std::size_t first = place - std::min(place, max_candidates / 2);
    for (std::size_t other = first; other < std::min(b.size(), first + max_candidates); ++other) {
      candidates.emplace_back(-similarity(in_a[a[place]], in_b[b[other]]), a[place], b[other]);
    }
  }
  std::ranges::sort(candidates);
  std::vector<std::optional<std::uint32_t>> partner_of(in_a.size());
  std::vector<bool> is_taken(in_b.size());
  for (const auto& [unlikeness, one, other] : candidates) {
    if (!partner_of[one] && !is_taken[other]) {
      partner_of[one] = other;
      is_taken[other] = true;
    }
  }

  std::vector<ProcessPair> pairs;
  std::ranges::transform(a, std::back_inserter(pairs),
                         [&](std::uint32_t one) { return ProcessPair{one, partner_of[one]}; });
  for (const std::uint32_t other : b) {
    if (!is_taken[other]) {
      pairs.push_back({std::nullopt, other});
    }
  }
  return pairs;
}

}  // namespace clmimic::diff

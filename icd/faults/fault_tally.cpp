#include "icd/faults/fault_tally.hpp"

#include "icd/digest.hpp"
#include "icd/faults/fault_rule.hpp"

namespace clmimic {

struct FaultTally::Row {
  FixedText<512> rule;
  Counts counts;
};

FaultTally::FaultTally() : memory_(sizeof(Rows)) {}

FaultTally::FaultTally(std::string path) : memory_(sizeof(Rows), std::move(path)) {}

FaultTally::Counts* FaultTally::counts_of(std::string_view rule) const {
  Row* row = rows().find_or_add(digest_of(rule).low | 1U, [&](Row& added) { added.rule.set(rule); });
  return row == nullptr ? nullptr : &row->counts;
}

bool FaultTally::has_fired(std::string_view rule) const {
  const Counts* counts = counts_of(rule);
  return counts != nullptr && counts->firings != 0;
}

std::vector<std::string> FaultTally::unfired() const {
  std::vector<std::string> messages;
  for (const Row* row : rows().list()) {
    if (row->counts.firings == 0) {
      messages.push_back(unfired_text(row->rule.get(), row->counts.matches));
    }
  }
  return messages;
}

}  // namespace clmimic

#include "cli/fault_watch.hpp"

#include "cli/launch.hpp"

namespace clmimic {

FaultWatch::FaultWatch() {
  if (reach_launcher<FaultTally>(settings::fault_tally.value()) == nullptr) {
    Launch::set(settings::fault_tally.variable, tally_.emplace().path());
  }
}

void FaultWatch::report_unfired() const {
  for (const std::string& message : tally_ ? tally_->unfired() : std::vector<std::string>()) {
    report(message);
  }
}

}  // namespace clmimic

// Finds the fault rules that never fire, in all the processes that a command starts.
#pragma once

#include "icd/faults/fault_tally.hpp"

namespace clmimic {

class FaultWatch {
 public:
  // Inside another launcher's runs it leaves the watch to that one.
  FaultWatch();

  void report_unfired() const;

 private:
  std::optional<FaultTally> tally_;
};

}  // namespace clmimic

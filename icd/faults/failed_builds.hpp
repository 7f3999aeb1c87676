// Makes a program that the driver was never asked to build look as if that had failed. Any thread may call any of this.
#pragma once

#include <atomic>
#include <map>
#include <string>

#include "icd/faults/common.hpp"

namespace clmimic {

class FailedBuilds {
 public:
  // While this is false, no call need come to `follow`.
  [[nodiscard]] bool is_watching() const { return is_watching_.load(std::memory_order_relaxed); }

  // For clBuildProgram or clCompileProgram. It calls the program back.
  void add(const CallSpec& spec, const Arguments& arguments, std::string log);

  CallOutcome follow(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed);

 private:
  [[nodiscard]] std::optional<std::string> log_of(Word program) const;
  void forget(Word program);

  std::atomic<bool> is_watching_ = false;
  // By program, under the FaultLock. An entry stays until the next build, or until its handle is given out again.
  std::map<Word, std::string> logs_;
};

}  // namespace clmimic

// FaultDriver::end_call for a driver that has no profile to say how it dies.
#pragma once

#include <unistd.h>

#include <csignal>

#include "icd/crash.hpp"
#include "icd/faults/fault_rule.hpp"
#include "icd/report.hpp"

namespace clmimic {

inline void end_call_plainly(CallId call, FaultResult::Kind kind, std::string_view reason) {
  const bool hangs = kind == FaultResult::Kind::hang;
  report(fmt::format("{} in {} for {}", hangs ? "hanging" : "crashing", spec_of(call).name, reason));
  if (!hangs) {
    die_by_signal(kind == FaultResult::Kind::crash ? SIGSEGV : SIGABRT);
  }
  for (;;) {
    pause();
  }
}

}  // namespace clmimic

// Issues a trace's calls to a driver, and compares what comes back with the recording.
#pragma once

#include <functional>

#include "icd/findings/call_stack.hpp"
#include "icd/real_drivers.hpp"
#include "replayer/rerun/edits.hpp"
#include "replayer/values/tolerance.hpp"

namespace clmimic::rerun {

struct LoadedDriver {
  std::vector<RealPlatform> platforms;
  // Null for a real driver.
  void (*impose_recorded_call)(CallStack stack, CallId stands_for) = nullptr;
};

struct RerunOptions {
  enum class Target : std::uint8_t { recorded_device, profile, real_device };

  Target target = Target::recorded_device;
  // It is called only in child processes.
  std::function<LoadedDriver()> load_driver;
  Edits edits;
  values::Tolerance tolerance;
  bool compares_data = true;
  // Seconds that one call may take.
  double time_limit = 0;
};

// Returns the exit status.
int rerun_trace(const Trace& trace, const RerunOptions& options);

}  // namespace clmimic::rerun

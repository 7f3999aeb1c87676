// How the testing library starts, ends and starts again a driver within one process. The simulator, the replayer and
// the recorder each give one out. No loader sees a driver that is used in this way: the library stands in between.
#pragma once

#include <string>
#include <vector>

#include "icd/dispatch.hpp"
#include "icd/faults/fault_control.hpp"
#include "icd/real_drivers.hpp"

struct clmimic_launch;  // NOLINT(readability-identifier-naming): the C interface names it.

namespace clmimic {

// The library's part. The tables and the functions are the same at every start.
struct TestHost {
  // The profile to simulate, or the trace to replay or to write.
  std::string subject;
  // The one to record.
  RealPlatform real_platform = {};

  // What the driver's handles are to lead to.
  const cl_icd_dispatch* handles = nullptr;
  // What the driver's layer is to pass calls on to. Null if the loader has no layers.
  const cl_icd_dispatch* loader = nullptr;

  // Offers the test a finding (exit_finding) or a failure (exit_failure). If it declines, the driver does as it would
  // with no test. Any thread may call it, with any lock held.
  bool (*takes_problem)(int status, std::string_view text) = nullptr;
  bool (*has_stand_in)(std::string_view kernel) = nullptr;
  // Returns the status that the command ends with.
  cl_int (*run_stand_in)(const clmimic_launch& launch) = nullptr;
};

struct DriverStart {
  std::vector<cl_platform_id> platforms = {};
  // Null if the driver is no layer, or the loader has none.
  const cl_icd_dispatch* layer = nullptr;
  // Why it has not started, if it has not. An exception can't pass from one C++ runtime to another.
  std::string problem = {};
};

// No call may be under way on another thread during `begin`, `end_test` or `end`.
struct TestControl {
  // The extension function's name under which a driver gives out the address of this structure.
  static constexpr const char* name = "clTestControlCLMIMIC";

  DriverStart (*begin)(const TestHost& host);
  // For the calls that reach TestHost::handles.
  CallHandler answer;
  const FaultControl& (*faults)();
  // Runs the commands and the callbacks that it has put off.
  void (*catch_up)();
  // The same, and then it reports what it would at exit, apart from leaks. Later findings are no repeats.
  void (*end_test)();
  // It follows `end_test`. What the program still holds counts as leaked only if `expects_releases`.
  void (*end)(bool expects_releases);
  // For a retain or a release, at any time, of what the program still held at an `end`. Null if it is of no use.
  void (*count_leftover)(Word handle, bool is_release) = nullptr;
};

// For TestControl::begin.
template <typename Begin>
DriverStart start_or_problem(const Begin& begin) {
  try {
    return begin();
  } catch (const std::exception& failure) {
    return {.problem = failure.what()};
  }
}

}  // namespace clmimic

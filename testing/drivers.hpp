// The driver that the program's calls go to. A test's use of a profile or a cassette starts one afresh. Between uses
// the first call starts the default one, which then lasts until the next use.
#pragma once

#include <optional>

#include "icd/test_control.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C interface names it.
struct clmimic_fault {
  // The driver's, or zero once that has ended.
  std::uint64_t number = 0;
  std::uint64_t firings = 0;
};

namespace clmimic::testing {

struct ActiveDriver {
  // Null if the default one could not start.
  const TestControl* control = nullptr;
  DriverStart start = {};
  // For the functions of extensions that have a row in the call table.
  cl_icd_dispatch extension_entries = {};
};

// Any thread may call this. It starts the default one if need be.
ActiveDriver& active_driver();

// Each of these that can fail throws a Failure.
void use_profile(const std::string& profile);
void use_cassette(const std::string& path);
bool is_recording();
void end_use();
void end_test();
// Runs what the driver has put off.
void catch_up();
void expect_simulator();

clmimic_fault* add_fault(const char* rule);
std::uint64_t remove_fault(clmimic_fault* fault);

}  // namespace clmimic::testing

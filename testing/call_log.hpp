// The calls that tests have asked to be kept, in the form that the C interface gives out. Any thread may call these.
#pragma once

#include <clmimic/testing.h>

#include <memory>

#include "testing/holdings.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C interface names it.
struct clmimic_log {
  struct Entry;

  std::vector<std::shared_ptr<const Entry>> entries;
  clmimic::testing::References references_at_start;
};

namespace clmimic::testing {

clmimic_log* open_log();
void close_log(const clmimic_log* log);

bool is_any_log_open();
void log_call(const Call& call, const CallEffects& effects);

// Each throws a Failure if the name is misspelt.
std::vector<const clmimic_call*> find_calls(const clmimic_log& log, std::string_view pattern);
const clmimic_argument& find_argument(const clmimic_call& call, std::string_view name);
void expect_parameter(std::string_view name);

}  // namespace clmimic::testing

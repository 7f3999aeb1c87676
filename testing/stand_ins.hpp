// The functions that tests have put in place of kernels. Any thread may call these.
#pragma once

#include <clmimic/testing.h>

#include <atomic>
#include <memory>
#include <string>

#include "icd/opencl.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): the C interface names it.
struct clmimic_stand_in {
  std::string kernel;
  std::int32_t (*run)(const clmimic_launch* launch, void* user_data);
  void* user_data;
  std::atomic<std::uint64_t> runs = 0;
};

namespace clmimic::testing {

void add_stand_in(std::shared_ptr<clmimic_stand_in> stand_in);
// Returns how often it ran.
std::uint64_t remove_stand_in(const clmimic_stand_in* stand_in);
bool has_any_stand_in();

// As in TestHost.
bool has_stand_in(std::string_view kernel);
cl_int run_stand_in(const clmimic_launch& launch);

}  // namespace clmimic::testing

// A loader asks for the platforms once, and refuses any other. So it is given some that last for the whole process,
// and each stands for a platform of whichever driver is in use.
#pragma once

#include <span>
#include <vector>

#include "icd/outcome.hpp"

namespace clmimic::testing {

constexpr std::size_t most_platforms = 8;

std::span<const cl_platform_id> lasting_platforms();

// Puts each platform of one list in place of its counterpart in another.
struct PlatformSwap {
  // Makes a call with the platforms in its arguments swapped, and swaps back those in its answer.
  Word call(CallHandler handler, CallId id, const Arguments& arguments) const;

  std::span<const cl_platform_id> from;
  std::span<const cl_platform_id> to;
};

// Whether the call is for a lasting platform beyond the first `count`.
bool is_for_idle_platform(CallId id, const Arguments& arguments, std::size_t count);
// As a platform with no devices, or for any other handle as an invalid one.
Word answer_with_no_driver(CallId id, const Arguments& arguments);

// For clGetPlatformIDs.
cl_int answer_listing(std::span<const cl_platform_id> platforms, const Arguments& arguments);

}  // namespace clmimic::testing

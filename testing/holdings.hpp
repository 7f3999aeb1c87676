// What the program holds: objects, maps and SVM allocations. It is worked out from the call table, and so is the same
// for every driver. Any thread may call these.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "icd/findings/call_stack.hpp"
#include "icd/test_control.hpp"
#include "icd/transfers.hpp"

namespace clmimic::testing {

struct Holding {
  enum class Sort : std::uint8_t { object, map, svm };
  // A map's and an allocation's addresses may be the same.
  using Key = std::pair<Sort, Word>;

  Key key = {};
  // Tells apart those that have had one key. Zero for no holding at all.
  std::uint64_t number = 0;
  ObjectKind kind = ObjectKind::none;
  // Zero for a root device or a released leftover, which is known only so that it can be seen to be left over.
  std::uint64_t references = 0;
  CallId taken_by = {};
  CallStack taken_at = CallStack::unknown;
  // Counts the drivers that the process has used.
  std::size_t driver = 0;
  MemoryLayout layout = {};
  // What unmapping gives back to the device.
  std::uint64_t written_bytes = 0;
  std::string kernel_name = {};
};

struct CallEffects {
  std::string kernel = {};
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_from_device = 0;
  std::uint64_t bytes_within_device = 0;
};

// These go before the call and after it. A release can't wait until after, when another thread may have the handle.
Holding give_up_holding(const Call& call);
CallEffects follow_call(const Call& call, const Holding& given_up);
// For one whose name was in no call.
void name_kernel(Word kernel, const std::string& name);

// The driver has ended. `use` is as in "the profile 'pocl'". `control` is null if it never started.
void leave_holdings_behind(const std::string& use, const TestControl* control);
// The status for a call with an object of a driver that has ended. Unless it only cleans up, that is a finding.
std::optional<cl_int> answer_for_leftover(const Call& call);
void forget_reported_leftovers();

// By number.
using References = std::map<std::uint64_t, std::uint64_t>;
References count_references();
// A line for each place at which the program has taken more than it had then.
std::vector<std::string> describe_leaks_since(const References& before);

}  // namespace clmimic::testing

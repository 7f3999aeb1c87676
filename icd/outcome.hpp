// A call's status, wherever its signature puts it.
#pragma once

#include "icd/dispatch.hpp"

namespace clmimic {

struct CallOutcome {
  cl_int status = CL_SUCCESS;
  // The handle or the pointer, if the call returns one.
  Word made = 0;
};

// Learns the status even if the program has not asked for it. Follow with `deliver`.
template <typename Make>
CallOutcome attempt_by(const CallSpec& spec, const Arguments& arguments, const Make& make_call) {
  if (spec.result == ResultKind::status) {
    return {from_word<cl_int>(make_call(arguments))};
  }
  CallOutcome outcome;
  Arguments passed = arguments;
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter) {
    passed[errcode] = to_word(&outcome.status);
  }
  outcome.made = make_call(passed);
  return outcome;
}

inline CallOutcome attempt(const cl_icd_dispatch& table, const CallSpec& spec, const Arguments& arguments) {
  return attempt_by(spec, arguments, [&](const Arguments& passed) { return invoke(table, spec.id, passed); });
}

// Returns the call's result.
inline Word deliver(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome) {
  if (spec.result == ResultKind::status) {
    return to_word(outcome.status);
  }
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter && arguments[errcode] != 0) {
    *from_word<cl_int*>(arguments[errcode]) = outcome.status;
  }
  return outcome.made;
}

}  // namespace clmimic

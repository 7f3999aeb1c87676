#include "sim/runtime/api/interception.hpp"

#include "icd/dispatch.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/result.hpp"

namespace clmimic::sim {
namespace {

cl_icd_dispatch answering_entries;

Word intercept(CallId id, const Arguments& arguments) {
  // A callback may make calls of its own.
  const CallId outer_call = std::exchange(current_call, id);
  const Word result = invoke(answering_entries, id, arguments);
  current_call = outer_call;

  const CallSpec& spec = spec_of(id);
  if (spec.result == ResultKind::status) {
    return from_word<cl_int>(result) == ignored_call ? CL_SUCCESS : result;
  }
  const std::uint8_t index = spec.index_of(Role::errcode);
  if (auto* status = index == no_parameter ? nullptr : from_word<cl_int*>(arguments[index])) {
    *status = *status == ignored_call ? CL_SUCCESS : *status;
  }
  return result;
}

}  // namespace

cl_icd_dispatch intercepted(const cl_icd_dispatch& entries) {
  answering_entries = entries;
  cl_icd_dispatch table = make_dispatch_table<intercept>();
  for (const CallSpec& spec : all_calls()) {
    if (spec.id != CallId::extension_function && entry_of(entries, spec.id) == nullptr) {
      set_entry(table, spec.id, nullptr);
    }
  }
  return table;
}

}  // namespace clmimic::sim

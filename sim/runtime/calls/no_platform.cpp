#include "sim/runtime/calls/no_platform.hpp"

#include <algorithm>

#include "icd/outcome.hpp"
#include "sim/runtime/core/result.hpp"

namespace clmimic::sim {
namespace {

cl_int list_no_platform(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  if (platforms == nullptr ? count == nullptr : capacity == 0) {
    return CL_INVALID_VALUE;
  }
  if (count != nullptr) {
    *count = 0;
  }
  return react({Reaction::Action::refuse, CL_PLATFORM_NOT_FOUND_KHR}, "lists_no_platform").code();
}

// No handle can be valid, so the first decides the error.
Word refuse_any_call(CallId id, const Arguments& arguments) {
  const CallSpec& spec = spec_of(id);
  const auto first =
      std::ranges::find_if(spec.parameters(), [](const Parameter& each) { return each.object != ObjectKind::none; });
  const ObjectKind kind = first == spec.parameters().end() ? ObjectKind::platform : first->object;
  return deliver(spec, arguments, {id == CallId::clUnloadCompiler ? CL_SUCCESS : invalid_object_error(kind)});
}

}  // namespace

const cl_icd_dispatch& loader_with_no_platform() {
  static constexpr cl_icd_dispatch table = [] {
    cl_icd_dispatch entries = make_dispatch_table<refuse_any_call>();
    entries.clGetPlatformIDs = list_no_platform;
    return entries;
  }();
  return table;
}

}  // namespace clmimic::sim

// What reports call objects.
#pragma once

#include "icd/findings/finding.hpp"
#include "sim/runtime/core/context.hpp"

namespace clmimic::sim {

// As in "buffer". `kind` is a HandleKind.
std::string_view noun_for(unsigned kind);
inline std::string_view noun_for(const Object& object) { return noun_for(object.slot().kind); }

// As in "clEnqueueReadBuffer".
std::string_view call_that_enqueues(cl_command_type type);

HostPlace creation_of(const HandleSlot& slot);
inline HostPlace creation_of(const Object& object) { return creation_of(object.slot()); }
inline HostPlace creation_of(const SvmAllocation& svm) { return {"memory allocated", svm.made_at}; }

}  // namespace clmimic::sim

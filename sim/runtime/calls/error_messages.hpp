// What some drivers tell a context's error callback when an enqueue fails.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic::sim {

void tell_context_of_error(const CallSpec& spec, const Arguments& arguments, cl_int error);

}  // namespace clmimic::sim

// Finds out the facts that a condition names. Hold no lock: an object is asked as the program would ask it.
#pragma once

#include "sim/vendor/condition.hpp"

namespace clmimic::sim {

// What a query call would give the program. Nothing if the handle or the query is not valid.
std::optional<std::string> ask(CallId query_call, Word handle, cl_uint query, Word device = 0);

// False if a fact can't be had, as from a null pointer or a bad handle.
bool holds(const Condition& condition, const CallSpec& spec, const Arguments& arguments);

}  // namespace clmimic::sim

// The recorder's entry point for every call in the table.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic {

Word record_call(CallId id, const Arguments& arguments);

}  // namespace clmimic

// The replayer's entry point for every call in the table.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic {

Word replay_call(CallId id, const Arguments& arguments);

}  // namespace clmimic

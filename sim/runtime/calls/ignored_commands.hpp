// What is left of a command that a driver accepts and does not carry out.
#pragma once

#include "icd/call_table.hpp"

namespace clmimic::sim {

// If the call is to give the program an event, this does: one for a command that waits its turn and does nothing.
void give_event_of_ignored(const CallSpec& spec, const Arguments& arguments);

}  // namespace clmimic::sim

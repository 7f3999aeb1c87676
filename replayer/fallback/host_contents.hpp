// Gives CL_MEM_USE_HOST_PTR objects and SVM the contents that their stand-ins have come to hold.
//
// Those objects start with what the program's memory has. So only what the device has made and not yet delivered is
// written, and nothing that the program has mapped or has changed since.
#pragma once

#include "replayer/fallback/history.hpp"
#include "replayer/fallback/stand_ins.hpp"

namespace clmimic::fallback {

void settle_host_contents(const History& history, const Driver& driver, const StandIns& stand_ins);

}  // namespace clmimic::fallback

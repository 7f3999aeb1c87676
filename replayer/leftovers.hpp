// Whether a replay that has ended issued every recorded command.
#pragma once

#include "replayer/model/exemptions.hpp"
#include "replayer/scoreboard.hpp"
#include "traces/trace.hpp"

namespace clmimic {

// A message for the user, or nothing if each recorded process was matched in full by a live one.
std::optional<std::string> find_leftovers(const Trace& trace, const Exemptions& exemptions,
                                          const Scoreboard& scoreboard);

}  // namespace clmimic

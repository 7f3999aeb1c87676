// How the recorder makes its own calls to the simulator, so that a recorded run has the findings of a plain one,
// and how it learns of those.
#pragma once

#include "icd/dispatch.hpp"

namespace clmimic {

// The simulator gives out a CallHandler under this extension function's name. Its calls count for no rule of the
// profile, and tell the checks nothing: a command is complete for them only once the program knows that it is.
constexpr const char* onlooker_function = "clCallAsOnlookerCLMIMIC";

// Told of each finding that is printed, on any thread and with the simulator's locks held. `kernel` is empty unless the
// mistake lies within one launch.
using FindingListener = void (*)(std::string_view kernel, std::string_view text);
// Under this name the simulator gives out a function that takes a FindingListener.
constexpr const char* listening_function = "clListenToFindingsCLMIMIC";

}  // namespace clmimic

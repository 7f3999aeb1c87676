// How the recorder makes its own calls to the simulator, so that a recorded run has the findings of a plain one.
#pragma once

#include "icd/dispatch.hpp"

namespace clmimic {

// The simulator gives out a CallHandler under this extension function's name. Its calls count for no rule of the
// profile, and tell the checks nothing: a command is complete for them only once the program knows that it is.
constexpr const char* onlooker_function = "clCallAsOnlookerCLMIMIC";

}  // namespace clmimic

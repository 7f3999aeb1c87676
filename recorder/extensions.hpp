// Extension functions, which a program looks up by name.
#pragma once

#include "recorder/recording.hpp"

namespace clmimic {

// What the program gets in place of the driver's function: one that records the call, or else marks it in the trace.
void* intercept_extension_function(Driver& driver, std::string_view name, void* function);

}  // namespace clmimic

// Stands between the driver and the program's callbacks. A callback tells the program that work has finished, and
// may call OpenCL itself.
#pragma once

#include "recorder/recording.hpp"

namespace clmimic {

// Puts the recorder's function in the place of the program's, if the call has one.
void intercept_callback(Invocation& invocation);

// Runs the call, and records the buffers before and after the program's function works on them.
void record_native_kernel(Invocation& invocation);

}  // namespace clmimic

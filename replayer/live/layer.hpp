// The replayer as a layer, which notices a program that uses what a failed call should have made.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic {

// Once, before the other. It ends the process if the settings for findings are wrong.
void begin_findings();

// Returns the layer's table. The replay's handles lead to `handles`.
const cl_icd_dispatch* begin_layer(const cl_icd_dispatch& loader, const cl_icd_dispatch* handles);

}  // namespace clmimic

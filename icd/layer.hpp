// An ICD that is also a layer, and so sees the calls that the loader answers itself: the listing of platforms, and any
// call on a null handle. Such an ICD defines `open_layer`, and links layer.cpp for the exported entry points.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic {

// `loader` passes a call on to the driver as if there were no layer. Returns the table that the program's calls are to
// go to, or null if this library is not in use as a driver. No call is under way.
const cl_icd_dispatch* open_layer(const cl_icd_dispatch& loader);

// Whether the loader that is starting this driver is going to load its layer, provided that it finds a platform.
bool is_layer_coming();

}  // namespace clmimic

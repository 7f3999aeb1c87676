// A loader that has found no platform.
//
// ocl-icd loads layers only if some platform exists. So for a driver that lists none, the simulator lists its own
// when the layer is coming, and the layer puts this in the loader's place.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic::sim {

const cl_icd_dispatch& loader_with_no_platform();

}  // namespace clmimic::sim

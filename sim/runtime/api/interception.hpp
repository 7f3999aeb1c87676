// What every call goes through on its way to the function that answers it.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic::sim {

// The table for the loader. There is only one.
cl_icd_dispatch intercepted(const cl_icd_dispatch& entries);

}  // namespace clmimic::sim

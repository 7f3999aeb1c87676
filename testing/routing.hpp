// The way of a call from the loader to the driver in use. With a layer it comes by three times:
//
//   program -> loader -> layers_table -> the driver's layer -> table_behind_drivers_layer -> loader -> handles_table
//
// It is watched where it first arrives, which with no layer is the last of these.
#pragma once

#include "icd/opencl.hpp"

namespace clmimic::testing {

const cl_icd_dispatch& layers_table();
const cl_icd_dispatch& table_behind_drivers_layer();
// Every handle of every driver leads here.
const cl_icd_dispatch& handles_table();

}  // namespace clmimic::testing

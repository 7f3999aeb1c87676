// Leads the ICD loader to this library. That begins when the library is loaded, by way of the environment.
#pragma once

#include <filesystem>

#include "icd/opencl.hpp"

namespace clmimic::testing {

const std::filesystem::path& own_directory();

// Has the loader start now, if it has not. Throws a Failure if the program's calls will not come here.
void connect_to_loader();

// Until the loader has started, the calls that arrive are its own.
bool is_loader_starting();

// What passes a call on as if there were no layer. Null if the loader has no layers.
const cl_icd_dispatch* behind_layer();

}  // namespace clmimic::testing

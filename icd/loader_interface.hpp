// What an ICD loader asks of a library, apart from the dispatch tables. Each ICD defines the two functions below, and
// links loader_interface.cpp for the exported entry points.
#pragma once

#include <span>
#include <string_view>

#include "icd/opencl.hpp"

namespace clmimic {

// Only ocl-icd sorts platforms.
enum class Loader : std::uint8_t { ocl_icd, khronos };

// Does the ICD's start-up on its first call.
std::span<const cl_platform_id> list_platforms(Loader loader);

// Code of the library that last asked for the platforms.
const void* address_in_loader();

// Null if there is none.
void* find_extension_function(const char* name);

}  // namespace clmimic

// Finds and loads the drivers that an ICD loader would.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "icd/opencl.hpp"

namespace clmimic {

// The libraries that these values of OCL_ICD_FILENAMES and OCL_ICD_VENDORS lead to, under any of the loaders.
std::vector<std::string> find_driver_libraries(std::string_view filenames, std::string_view vendors);

struct RealPlatform {
  cl_platform_id id;
  cl_api_clGetExtensionFunctionAddress get_extension_function;
};

// The platforms of all that load. As in a loader, any other is passed over; `problems` says why.
std::vector<RealPlatform> load_platforms(const std::vector<std::string>& libraries, std::vector<std::string>& problems);

// Most GPUs first, then most CPUs, then most devices, as ocl-icd lists them.
void sort_as_ocl_icd(std::vector<RealPlatform>& platforms);

std::string platform_text(cl_platform_id platform, cl_platform_info query);
std::string device_text(cl_device_id device, cl_device_info query);
std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type);

// Those that `choice` names: an index, or part of a name, a vendor or a device's name in any case.
// Throws a Failure that lists the platforms if there is none.
std::vector<RealPlatform> choose_platforms(const std::vector<RealPlatform>& platforms, std::string_view choice);

}  // namespace clmimic

// What the compiler is told of a device and its driver.
#pragma once

#include "icd/source/build_options.hpp"
#include "sim/program/protocol.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

// As in 120 and 300, from the text of CL_DEVICE_VERSION or CL_DEVICE_OPENCL_C_VERSION.
std::uint32_t version_in(const DeviceProfile& device, cl_device_info query);
// As in "CL1.2".
std::string language_name(std::uint32_t version);

bool has_language(const DeviceProfile& device, std::uint32_t version);
// With no -cl-std.
std::uint32_t default_language_of(const DeviceProfile& device);

CompilerTarget target_of(const DeviceProfile& device);
LoweringOptions lowering_options_of(const DeviceProfile& device);
// With what the checks that are on need of the code.
LoweringOptions with_checks(LoweringOptions options);
Treatments profile_treatments();

// Gives the request the language that the driver puts behind the one that was asked for, and the driver's macros.
void apply_dialect(CompileRequest& request, const DeviceProfile& device, const std::vector<BuildOption>& given);

}  // namespace clmimic::sim

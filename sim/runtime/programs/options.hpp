// Turns a device and the options of a call into what the compiler is asked. Only the specification's options get
// through, and none as text, so no option can make the compiler load or write anything.
#pragma once

#include "sim/program/protocol.hpp"
#include "sim/runtime/core/result.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

// As in 120 and 300, from the text of CL_DEVICE_VERSION or CL_DEVICE_OPENCL_C_VERSION.
std::uint32_t version_in(const DeviceProfile& device, cl_device_info query);

CompilerTarget target_of(const DeviceProfile& device);
LoweringOptions lowering_options_of(const DeviceProfile& device);

// The rules that differ between clBuildProgram and clCompileProgram.
struct OptionRules {
  Rule are_known;
  Rule are_supported;
};

// Says what is wrong in `log`.
Result<CompileOptions> read_compile_options(std::string_view text, const DeviceProfile& device, OptionRules rules,
                                            std::string& log);

Result<LinkOptions> read_link_options(std::string_view text);

}  // namespace clmimic::sim

// Turns the options of a call into what the compiler is asked. None gets through as text, so no option can make the
// compiler load or write anything.
#pragma once

#include "sim/runtime/core/result.hpp"
#include "sim/runtime/programs/target.hpp"

namespace clmimic::sim {

// As the profile's driver splits them.
std::vector<BuildOption> split_options(std::string_view text);

// The rules that differ between clBuildProgram and clCompileProgram.
struct OptionRules {
  Rule are_known;
  Rule are_supported;
};

// Says what is wrong in `log`.
Result<CompileOptions> read_compile_options(std::string_view text, const DeviceProfile& device, OptionRules rules,
                                            std::string& log);

Result<LinkOptions> read_link_options(std::string_view text, const DeviceProfile& device);

}  // namespace clmimic::sim

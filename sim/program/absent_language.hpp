// The parts of the kernel language that a device may offer and the simulator lacks.
#pragma once

#include <string_view>

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// These stand for extensions. A compiler that takes such assembly has the __builtin_amdgcn or the __nvvm functions.
constexpr std::string_view gcn_functions = "the compiler for GCN";
constexpr std::string_view ptx_functions = "the compiler for PTX";

// Whether the device has this extension or feature.
bool offers(const CompilerTarget& target, std::string_view name);

// For the name, mangled or not, of a function that has no definition: the extension or feature of this device that it
// would belong to, or nothing.
std::string_view absent_owner_of_function(std::string_view name, const CompilerTarget& target);

// Throws a Failure if Clang's log shows that it did not know a name that the device's own compiler does.
void stop_at_absent_names(std::string_view log, const CompilerTarget& target);

}  // namespace clmimic::sim

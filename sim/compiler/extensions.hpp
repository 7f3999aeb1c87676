// What a device's extensions add to OpenCL C, beyond what Clang knows of them.
#pragma once

#include <string>

#include "sim/program/protocol.hpp"

namespace llvm {
class Module;
}

namespace clmimic::sim {

// A kernel's argument has this if the device offers its type and the simulator lacks it. The kernel builds.
constexpr std::string_view absent_type_attribute = "clmimic.absent_type";

// extension_declarations.cpp: OpenCL C that follows the base header.
std::string extension_declarations(const CompilerTarget& target, const CompileOptions& options);

// Straight after Clang. Translates inline assembly, gives kernels the sub-group size that they ask for, and marks the
// calls to functions that the device has and the simulator lacks.
void apply_extensions(llvm::Module& module, const CompilerTarget& target);

}  // namespace clmimic::sim

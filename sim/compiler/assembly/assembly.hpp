// Turns inline assembly into ordinary IR, straight after Clang.
#pragma once

#include "sim/program/assembly_target.hpp"

namespace llvm {
class Module;
}

namespace clmimic::sim {

// A statement that is wrong, or not simulated, becomes a call to primitives::invalid or primitives::absent, so that it
// matters only if a kernel can reach it. With no language, the statements stay as they are.
void translate_assembly(llvm::Module& module, const AssemblyTarget& target);

}  // namespace clmimic::sim

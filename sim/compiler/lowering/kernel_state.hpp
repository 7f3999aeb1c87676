// Settles what only a whole kernel can: the width of its waves, the registers that inline assembly keeps between
// functions, and the ways out of it.
#pragma once

#include <llvm/IR/Function.h>

namespace clmimic::sim {

// The kernel's calls must have been inlined. True if it changed.
bool settle_kernel_state(llvm::Function& kernel, unsigned wave_width);

}  // namespace clmimic::sim

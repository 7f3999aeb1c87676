#pragma once

#include <llvm/IR/PassManager.h>

namespace clmimic::sim {

// Unrolls, wholly, the innermost loops that are tiny or whose counters index a private array, which can then live in
// registers. Nothing else gains: a loop's own cost is small beside an instruction on hundreds of lanes. True if it
// unrolled any, after which the loops around them deserve another look.
bool unroll_loops(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

}  // namespace clmimic::sim

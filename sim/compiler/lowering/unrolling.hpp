#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace clmimic::sim {

// Gives each loop one way in and one back edge, and a phi at its exits for each value that leaves it.
void close_loops(llvm::DominatorTree& dominators, llvm::LoopInfo& loops);

// Unrolls, wholly, the innermost loops that are tiny or whose counters index a private array, which can then live in
// registers. Nothing else gains: a loop's own cost is small beside an instruction on hundreds of lanes. True if it
// unrolled any, after which the loops around them deserve another look.
bool unroll_loops(llvm::Function& function);

}  // namespace clmimic::sim

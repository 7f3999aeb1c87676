// The lowering inlines every call, so a cycle of calls is first made into one function that keeps a stack of its own.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
}  // namespace llvm

namespace clmimic::sim {

// Each function of `cycle` can reach every other. They keep their names and types, and no longer call one another.
// A call that finds the stack full writes past its end, for the engine to report, and abandons the outermost call.
void replace_recursion_with_loop(llvm::ArrayRef<llvm::Function*> cycle);

}  // namespace clmimic::sim

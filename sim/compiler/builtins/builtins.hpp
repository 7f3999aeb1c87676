// Gives bodies to OpenCL C's built-in functions, one at a time, as kernels turn out to need them.
#pragma once

#include <llvm/IR/Function.h>

namespace clmimic::sim {

// Whether define_builtin would succeed on this declaration. Quick, since it is asked at every build.
bool is_builtin(const llvm::Function& declaration);

// Gives the declaration a body in place. The body may call primitives, and functions that are added to the module,
// with a body or as more declarations of built-in functions. It has no debug locations and no global variables.
void define_builtin(llvm::Function& declaration);

// Adds the function of sim/builtins that has this name, and no overloads, to the module. Null if there is none.
llvm::Function* load_from_library(std::string_view name, llvm::Module& module);

}  // namespace clmimic::sim

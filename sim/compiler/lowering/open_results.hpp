// Rewrites arithmetic to give a particular driver's results where OpenCL C leaves them open.
#pragma once

#include <llvm/IR/Function.h>

#include "sim/program/arithmetic_style.hpp"

namespace clmimic::sim {

// These take a function whose scalar variables are promoted, and which has no guards yet. The built-in functions must
// stay accurate, so only the conversions among them are changed.
void take_liberties(llvm::Function& source_function);
void settle_open_results(llvm::Function& source_function, const ArithmeticStyle& style);
void settle_open_results_of_builtin(llvm::Function& builtin, const ArithmeticStyle& style);

// For a kernel with every call inlined. The bits of a NaN are set only where the program can see them.
void make_nans_canonical(llvm::Function& kernel, std::uint32_t nan);

}  // namespace clmimic::sim

#pragma once

#include <llvm/IR/Function.h>

namespace clmimic::sim {

// Turns copies and fills into loads and stores: only those that can do without a loop, or all.
enum class Expansion : std::uint8_t { short_only, all };
bool expand_block_operations(llvm::Function& function, Expansion which);

}  // namespace clmimic::sim

// Accesses that are not of the size that the engine should make.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

namespace clmimic::sim {

// Clang assigns to part of a vector by reading, changing and writing all of it, which would undo what other work-items
// write to its other parts. This makes it a store to each element that changes.
void narrow_vector_stores(llvm::Function& function);

// Turns copies and fills into loads and stores: only those that can do without a loop, or all.
enum class Expansion : std::uint8_t { short_only, all };
bool expand_block_operations(llvm::Function& function, Expansion which);

// For one of constant length: whether it is expanded with no loop.
bool is_short_operation(llvm::MemIntrinsic& operation);

}  // namespace clmimic::sim

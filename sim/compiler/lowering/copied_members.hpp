// Keeps, through the splitting of a copy into stores, which of its bytes are members and which are padding.
#pragma once

#include <llvm/IR/Function.h>

namespace clmimic::sim {

// On a memcpy that may lead to global memory, and on its parts: a string with a one for each byte that is no padding.
constexpr llvm::StringRef members_metadata = "clmimic.members";

void set_members(llvm::Instruction& copy, llvm::StringRef members);
// Empty if they are not known.
llvm::StringRef members_of_copy(const llvm::Instruction& copy);

// For a store that does `size` bytes of a copy, at `first` and at each further multiple of its size below `end`.
void pass_on_members(const llvm::Instruction& copy, llvm::Instruction& store, std::uint64_t first, std::uint64_t size,
                     std::uint64_t end);

// Runs `split`, which splits variables and the copies from them, and gives each part its members.
void keep_members(llvm::Function& function, llvm::function_ref<void()> split);

}  // namespace clmimic::sim

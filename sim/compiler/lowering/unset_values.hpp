// Keeps what the engine needs to follow uninitialised values through LLVM's passes.
//
// A pass may take `undef` for any value that suits it. So each variable starts as a copy of a constant that has no
// definition, and the loads of that which survive become inputs of the kind `unset`. What is incidental, as
// Instruction has it, is noted in the debug location, the one thing that passes hand on to the instructions they make.
//
// If the check was on when the source was compiled, a variable that can be declared more than once has an
// llvm.lifetime.start there, copies have their members (see copied_members.hpp), and functions have the attribute
// below.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

namespace clmimic::sim {

// On a function: "true" if its program may treat the padding of a structure in local or global memory as numbers.
constexpr llvm::StringRef casts_padding_attribute = "clmimic-casts-padding";

// For a function of the program's own, before any pass.
void mark_unset_variables(llvm::Function& function);
void mark_builtin_calls(llvm::Function& function);

// For the same, once its scalar variables are promoted.
void mark_moves_of_padding(llvm::Function& function);

// Before each pass that may split them, since inlining makes more.
void mark_copies(llvm::Function& function);

// The engine's private memory starts unset, so a variable that stays there needs a copy only when it is declared again.
// A long one goes without, since it would cost more than the kernel's own work.
void drop_unset_copies(llvm::Function& function);

// Runs `lower`, which turns switches into branches, and gives those the switches' places in the source.
void keep_places_of_switches(llvm::Function& function, llvm::function_ref<void()> lower);

struct UnsetVariable {
  // Empty for one that the compiler made.
  llvm::StringRef name;
  bool is_aggregate = false;
};

// Nothing unless the value is the start value of a variable, or of part of one.
std::optional<UnsetVariable> unset_variable_in(const llvm::Value& value);

bool is_incidental(const llvm::Instruction& instruction);

// The `detail` of an Opcode::store that starts `displacement` bytes into this one.
std::uint32_t member_bytes_of(const llvm::Instruction& store, std::uint64_t displacement, unsigned element_bytes);

}  // namespace clmimic::sim

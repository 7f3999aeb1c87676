// Keeps what the engine needs to follow uninitialised values through LLVM's passes.
//
// A pass may take `undef` for any value that suits it. So each variable starts as a copy of a constant that has no
// definition, and the loads of that which survive become inputs of the kind `unset`. What is incidental, as
// Instruction has it, is noted in the debug location, the one thing that passes hand on to the instructions they make.
#pragma once

#include <llvm/IR/Function.h>

#include <optional>

namespace clmimic::sim {

// For a function of the program's own, before any pass.
void mark_unset_variables(llvm::Function& function);
void mark_builtin_calls(llvm::Function& function);

// Before each pass that may split them, since inlining makes more.
void mark_copies(llvm::Function& function);

// The variables that stay in memory need no copy: the engine knows that its private memory starts unset.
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

}  // namespace clmimic::sim

// Keeps LLVM's passes from acting on undefined behaviour, which would remove the mistakes that the engine must find.
//
// An access that is not known to be within a private variable or a constant is made volatile, so it is never dropped,
// merged or moved. If it may be private, its pointer also passes through an opaque call, a guard, so the variable
// stays in memory. A divisor that may be zero is guarded too. Each is released once it is known to be harmless.
#pragma once

#include <llvm/IR/Function.h>

#include "sim/program/lowering_options.hpp"

namespace clmimic::sim {

// For a function's own instructions, before any pass but the promotion of its scalar variables.
void guard_function(llvm::Function& function, const LoweringOptions& options);

// Puts a call before each integer division that may be by zero. No pass drops or moves it, as one may the division.
void mark_divisors(llvm::Function& function);

// For a load or a store that is added later.
void guard_access(llvm::Instruction& access);

// True if it released anything.
bool release_harmless(llvm::Function& function);

// Promoting a variable that was never set leaves `undef`, from which a later pass would conclude whatever suits it.
void replace_undefined_values(llvm::Function& function);

// What a variable holds until it is set. A counter starts positive, so that its loop does not run for billions of
// rounds.
llvm::Constant* junk_of(llvm::Type& type, bool may_be_counter);

// The value that a guard stands for, or null if it is no guard.
llvm::Value* guarded_value(const llvm::Value& value);
llvm::Value& unguarded(llvm::Value& value);

bool is_volatile_in_source(const llvm::Instruction& access);

}  // namespace clmimic::sim

// Reads what the runtime must know of an executable out of its IR. What can't be described is a Failure.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

#include "sim/program/program_info.hpp"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace clmimic::sim {

// On a kernel that was compiled with -cl-kernel-arg-info.
constexpr llvm::StringRef argument_info_attribute = "clmimic-argument-info";

// All but the memory sizes and the code.
KernelInfo describe_kernel(const llvm::Function& kernel);

// Also tags each variable with its index.
std::vector<VariableInfo> describe_variables(llvm::Module& module);

}  // namespace clmimic::sim

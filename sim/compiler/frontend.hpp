// From OpenCL C to LLVM IR on which no pass has run.
#pragma once

#include <memory>

#include "sim/compiler/source_files.hpp"
#include "sim/program/protocol.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace clmimic::sim {

// Null if the source has errors. Sets the outcome's log, and whether it is repeatable.
std::unique_ptr<llvm::Module> compile_source(const CompileRequest& request, const FileFinder& find,
                                             llvm::LLVMContext& context, Outcome& outcome);

}  // namespace clmimic::sim

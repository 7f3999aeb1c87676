// From Clang's unoptimised IR to the code that the engine runs.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

#include "sim/program/lowering_options.hpp"

namespace clmimic::sim {

// Every variable in the global or constant space carries this: one i32, its index among the program's variables.
constexpr llvm::StringRef variable_index_metadata = "clmimic.variable";

// Private variables that carry the same node under this name share their memory.
constexpr llvm::StringRef original_variable_metadata = "clmimic.original";

// A kernel with this attribute has waves of that width instead of the device's.
constexpr llvm::StringRef wave_width_attribute = "clmimic.wave_width";

// Whether the lowering itself knows a function that has no body: an intrinsic, a primitive or a work-item function.
bool is_known_to_lowering(const llvm::Function& declaration);

// Changes the module, which may have been loaded lazily. Work on the functions that kernels share is done once.
class Lowering {
 public:
  Lowering(llvm::Module& module, const LoweringOptions& options);
  ~Lowering();

  // The bytes that an Executable is made from. Throws a Failure that names what the simulator lacks.
  std::string lower(llvm::Function& kernel);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clmimic::sim

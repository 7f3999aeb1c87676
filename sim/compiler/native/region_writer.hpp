#pragma once

#include "sim/compiler/native/operation_library.hpp"
#include "sim/program/region.hpp"

namespace clmimic::sim {

// Gives `function`, a RegionFunction, its body.
void write_region(llvm::Function& function, const RegionSet& request, const CodeRegion& region,
                  const OperationLibrary& operations);

}  // namespace clmimic::sim

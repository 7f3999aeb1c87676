// How Clang is told which OpenCL C to accept, and what kind of IR to make of it.
#pragma once

#include <string>
#include <vector>

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// For `clang -cc1`. Nothing that the program wrote is among them.
std::vector<std::string> clang_arguments(const CompilerTarget& target, const CompileOptions& options);

// What is read between Clang's own macros and the source: the device's macros, the options' and OpenCL C's header.
std::string prelude(const CompilerTarget& target, const CompileOptions& options);

}  // namespace clmimic::sim

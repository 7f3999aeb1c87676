// The profile's arithmetic, as the compiler takes it.
#pragma once

#include "icd/source/build_options.hpp"
#include "sim/program/protocol.hpp"

namespace clmimic::sim {

ArithmeticStyle arithmetic_style();

// Sets `liberties` and `flushes_denormals`.
void take_liberties(const std::vector<BuildOption>& given, CompileOptions& options);

}  // namespace clmimic::sim

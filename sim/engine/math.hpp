// The transcendental functions, with the same bits on every CPU.
#pragma once

#include <cstdint>

namespace clmimic::sim {

// Computes one chunk. Each pointer is to sixteen floats or doubles, aligned to 64 bytes, and `result` may be one of
// the others. A function of one operand does not read `second`. No lane's result depends on another lane.
using ChunkFunction = void (*)(const void* first, const void* second, void* result);

// `row` counts the rows of sim/program/math_functions.def.
ChunkFunction math_function(std::uint32_t row, bool is_double);

}  // namespace clmimic::sim

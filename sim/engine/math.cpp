// SLEEF's "cinz" functions use no fused multiply-add, so they give the same bits with every instruction set.

#include "sim/engine/math.hpp"

#include <array>
#include <cstring>
#include <limits>

#include "sim/program/lanes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/engine/math.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef FLOAT_FUNCTION
#undef DOUBLE_FUNCTION
#undef VECTOR_OF
#if !HWY_ARCH_X86
#define FLOAT_FUNCTION(name, bound) Sleef_cinz_##name##f1_##bound##purec
#define DOUBLE_FUNCTION(name, bound) Sleef_cinz_##name##d1_##bound##purec
#define VECTOR_OF(Element) Element
#elif HWY_TARGET <= HWY_AVX3
#define FLOAT_FUNCTION(name, bound) Sleef_cinz_##name##f16_##bound##avx512fnofma
#define DOUBLE_FUNCTION(name, bound) Sleef_cinz_##name##d8_##bound##avx512fnofma
#define VECTOR_OF(Element) Element __attribute__((vector_size(64)))
#elif HWY_TARGET == HWY_AVX2
#define FLOAT_FUNCTION(name, bound) Sleef_cinz_##name##f8_##bound##avx
#define DOUBLE_FUNCTION(name, bound) Sleef_cinz_##name##d4_##bound##avx
#define VECTOR_OF(Element) Element __attribute__((vector_size(32)))
#elif HWY_TARGET == HWY_SSE4
#define FLOAT_FUNCTION(name, bound) Sleef_cinz_##name##f4_##bound##sse4
#define DOUBLE_FUNCTION(name, bound) Sleef_cinz_##name##d2_##bound##sse4
#define VECTOR_OF(Element) Element __attribute__((vector_size(16)))
#else
#define FLOAT_FUNCTION(name, bound) Sleef_cinz_##name##f4_##bound##sse2
#define DOUBLE_FUNCTION(name, bound) Sleef_cinz_##name##d2_##bound##sse2
#define VECTOR_OF(Element) Element __attribute__((vector_size(16)))
#endif

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {

using Floats = VECTOR_OF(float);
using Doubles = VECTOR_OF(double);

// <sleef.h> declares only what the whole file is compiled for, and so none of the wider functions.
#define OPERANDS_1(Vector) Vector
#define OPERANDS_2(Vector) Vector, Vector
#define MATH(name, operands, function, bound)                                     \
  extern "C" Floats FLOAT_FUNCTION(function, bound)(OPERANDS_##operands(Floats)); \
  extern "C" Doubles DOUBLE_FUNCTION(function, bound)(OPERANDS_##operands(Doubles));
#include "sim/program/math_functions.def"
#undef MATH

template <typename Vector>
Vector load(const void* chunk, std::size_t offset) {
  Vector vector;
  std::memcpy(&vector, static_cast<const char*>(chunk) + offset, sizeof vector);
  return vector;
}

template <typename Element, typename Vector, int operands, auto function>
void compute_chunk(const void* first, [[maybe_unused]] const void* second, void* result) {
  for (std::size_t offset = 0; offset < chunk_lanes * sizeof(Element); offset += sizeof(Vector)) {
    Vector value;
    if constexpr (operands == 1) {
      value = function(load<Vector>(first, offset));
    } else {
      value = function(load<Vector>(first, offset), load<Vector>(second, offset));
    }
    // The sign and payload of a NaN are all that would differ between instruction sets.
    using Limits = std::numeric_limits<Element>;
    value = value <= Limits::infinity() ? value : Vector{} + Limits::quiet_NaN();
    std::memcpy(static_cast<char*>(result) + offset, &value, sizeof value);
  }
}

ChunkFunction find_math_function(std::uint32_t row, bool is_double) {
  struct Row {
    ChunkFunction for_float;
    ChunkFunction for_double;
  };
  static constexpr std::array rows = {
#define MATH(name, operands, function, bound)                                  \
  Row{compute_chunk<float, Floats, operands, FLOAT_FUNCTION(function, bound)>, \
      compute_chunk<double, Doubles, operands, DOUBLE_FUNCTION(function, bound)>},
#include "sim/program/math_functions.def"
#undef MATH
  };
  return is_double ? rows.at(row).for_double : rows.at(row).for_float;
}

}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(find_math_function);

ChunkFunction math_function(std::uint32_t row, bool is_double) {
  return HWY_DYNAMIC_DISPATCH(find_math_function)(row, is_double);
}

}  // namespace clmimic::sim
#endif

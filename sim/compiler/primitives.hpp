// The calls that are left when every built-in function has been given a body. The lowering turns each into an
// instruction of the engine. A name may go on with a dot and any suffix, so that it can be declared with several types.
//
// Besides these, a body may use any LLVM instruction on integers of up to 64 bits, half, float, double, pointers and
// vectors of them, atomic ones included, and these intrinsics: abs, smin, smax, umin, umax, ctlz, cttz, ctpop, bswap,
// bitreverse, fshl, fshr, fabs, copysign, sqrt, fma, fmuladd, floor, ceil, trunc, rint, round, minnum, maxnum,
// fptosi.sat, fptoui.sat, is.fpclass, memcpy, memmove and memset. Every conversion rounds to nearest even, in one step.
// No operation is undefined: a float that is out of range saturates, and a division by zero has a result.
#pragma once

#include <string_view>

namespace clmimic::sim::primitives {

constexpr std::string_view prefix = "__clmimic_";

// The lowering also knows `printf`, and the work-item functions of OpenCL C by their own mangled names: get_work_dim,
// get_global_size, get_global_id, get_local_size, get_enqueued_local_size, get_local_id, get_num_groups, get_group_id,
// get_global_offset, get_global_linear_id and get_local_linear_id.

// void (uint FenceFlags). Every work-item of the group that is still running arrives before any goes on.
constexpr std::string_view barrier = "__clmimic_barrier";
// void (uint FenceFlags). It only tells the race check what the kernel means to order.
constexpr std::string_view fence = "__clmimic_fence";
// uint (). A constant: one if races are checked, and otherwise zero.
constexpr std::string_view checks_races = "__clmimic_checks_races";
// void (T), for integers and their vectors. See mark_divisors.
constexpr std::string_view check_divisor = "__clmimic_check_divisor";

// uint (). A constant. Work-items fill waves in the order of their local linear ids.
constexpr std::string_view wave_width = "__clmimic_wave_width";
// ulong (uint predicate). A bit for each lane of this wave that is here and whose predicate is not zero.
constexpr std::string_view ballot = "__clmimic_ballot";
// uint (uint value, uint lane). That lane's value, or the caller's own if that lane is not here.
constexpr std::string_view shuffle = "__clmimic_shuffle";
// void (). Makes a wave run in lock-step, where the kernel has no ballot or shuffle to do that.
constexpr std::string_view wave_barrier = "__clmimic_wave_barrier";

// T () and void (T). A work-item's register, named by the suffix, that starts at zero and keeps its value across calls.
constexpr std::string_view get_register = "__clmimic_get_register";
constexpr std::string_view set_register = "__clmimic_set_register";
// void (). Ends the work-item.
constexpr std::string_view exit = "__clmimic_exit";

// void (). See markers.hpp.
constexpr std::string_view invalid = "__clmimic_invalid";
constexpr std::string_view absent = "__clmimic_absent";

// local void* (). Memory for work-group functions: eight bytes for each of `group_scratch_slots`.
constexpr std::string_view group_scratch = "__clmimic_group_scratch";
constexpr unsigned group_scratch_slots = 256;

// uint (void*). The AddressSpace that the pointer is really in. Null is in the generic one.
constexpr std::string_view address_space = "__clmimic_address_space";

// T (T, T), for uint and ulong: the upper half of the product, with the operands taken as unsigned or as signed.
constexpr std::string_view unsigned_multiply_high = "__clmimic_umul_hi";
constexpr std::string_view signed_multiply_high = "__clmimic_smul_hi";

// T (T) or T (T, T), for float and double. The name goes on with that of a row in sim/program/math_functions.def.
constexpr std::string_view math_prefix = "__clmimic_math_";

// Images and samplers keep their own LLVM types. The kinds, from sim/program/image_access.hpp, are constants.
// Coordinates come in the order that OpenCL C has them, as the bits of an int or a float, and the unused are zero.
//
// <4 x i32> (image, sampler, i32 TexelKind, i32 CoordinateKind, i32 x, i32 y, i32 z)
constexpr std::string_view image_sample = "__clmimic_image_sample";
// <4 x i32> (image, i32 TexelKind, i32 x, i32 y, i32 z)
constexpr std::string_view image_read = "__clmimic_image_read";
// void (image, i32 TexelKind, i32 x, i32 y, i32 z, <4 x i32> texel)
constexpr std::string_view image_write = "__clmimic_image_write";
// i32 (image, i32 ImageQuery)
constexpr std::string_view image_query = "__clmimic_image_query";

// Clang's own call, which makes a sampler from its bits.
constexpr std::string_view sampler_initializer = "__translate_sampler_initializer";

}  // namespace clmimic::sim::primitives

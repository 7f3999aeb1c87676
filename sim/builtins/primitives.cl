// What the library is built on. See sim/compiler/primitives.hpp.

#define PURE __attribute__((const))

void fenced_barrier(uint flags) __asm("__clmimic_barrier");
void fence(uint flags) __asm("__clmimic_fence");
// From sim/program/fence_flags.hpp.
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ACQUIRING (1U << 8)
#define RELEASING (1U << 9)
#define GROUP_SCOPED (1U << 10)
#define group_barrier() fenced_barrier(ALL_MEMORY)

void wave_barrier(void) __asm("__clmimic_wave_barrier");
PURE uint wave_width(void) __asm("__clmimic_wave_width");
ulong ballot(uint predicate) __asm("__clmimic_ballot");
uint shuffle_word(uint value, uint lane) __asm("__clmimic_shuffle");
PURE local ulong* group_scratch(void) __asm("__clmimic_group_scratch");
void leave_kernel(void) __asm("__clmimic_exit");

uint get_carry(void) __asm("__clmimic_get_register.carry");
void set_carry(uint carry) __asm("__clmimic_set_register.carry");
ulong get_clock(void) __asm("__clmimic_get_register.clock");
void set_clock(ulong cycles) __asm("__clmimic_set_register.clock");

PURE uint funnel_left(uint high, uint low, uint count) __asm("llvm.fshl.i32");
PURE uint funnel_right(uint high, uint low, uint count) __asm("llvm.fshr.i32");

PURE uint multiply_high(uint x, uint y) __asm("__clmimic_umul_hi.i32");
PURE ulong multiply_high(ulong x, ulong y) __asm("__clmimic_umul_hi.i64");
PURE int multiply_high(int x, int y) __asm("__clmimic_smul_hi.i32");
PURE long multiply_high(long x, long y) __asm("__clmimic_smul_hi.i64");

// Clang's own forms of these leave zero undefined.
PURE uint leading_zeros(uint x, bool zero_is_poison) __asm("llvm.ctlz.i32");
PURE ulong leading_zeros(ulong x, bool zero_is_poison) __asm("llvm.ctlz.i64");
PURE uint trailing_zeros(uint x, bool zero_is_poison) __asm("llvm.cttz.i32");
PURE ulong trailing_zeros(ulong x, bool zero_is_poison) __asm("llvm.cttz.i64");

#define OPERANDS_1(Type) Type
#define OPERANDS_2(Type) Type, Type
#define MATH(name, operands, ...)                                                            \
  PURE float sleef_##name(OPERANDS_##operands(float)) __asm("__clmimic_math_" #name ".f32"); \
  PURE double sleef_##name(OPERANDS_##operands(double)) __asm("__clmimic_math_" #name ".f64");
#include "sim/program/math_functions.def"
#undef MATH

// Work-item functions with their results cut down to uint. The loader makes each from the function whose mangled name
// follows the dot, with the size_t of the program at hand.
PURE uint local_id(uint dimension) __asm("narrow._Z12get_local_idj");
PURE uint local_size(uint dimension) __asm("narrow._Z14get_local_sizej");
PURE uint group_id(uint dimension) __asm("narrow._Z12get_group_idj");
PURE uint group_count(uint dimension) __asm("narrow._Z14get_num_groupsj");
PURE uint enqueued_local_size(uint dimension) __asm("narrow._Z23get_enqueued_local_sizej");
PURE uint local_linear_id(void) __asm("narrow._Z19get_local_linear_idv");

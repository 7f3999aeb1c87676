// The instructions on integers of one type. Included with T and SUFFIX defined, the unsigned type of each width first.

#define TYPED(name) JOIN(ptx_##name##_, SUFFIX)
#define UNTYPED(name) JOIN(ptx_##name##_b, BITS)

T TYPED(add)(T a, T b) { return a + b; }
T TYPED(sub)(T a, T b) { return a - b; }
T TYPED(mul_lo)(T a, T b) { return a * b; }
T TYPED(mul_hi)(T a, T b) { return mul_hi(a, b); }
T TYPED(mad_lo)(T a, T b, T c) { return a * b + c; }
T TYPED(mad_hi)(T a, T b, T c) { return mad_hi(a, b, c); }
T TYPED(div)(T a, T b) { return a / b; }
T TYPED(rem)(T a, T b) { return a % b; }
T TYPED(min)(T a, T b) { return min(a, b); }
T TYPED(max)(T a, T b) { return max(a, b); }
T TYPED(sad)(T a, T b, T c) { return abs_diff(a, b) + c; }

#if BITS < 64
WIDE TYPED(mul_wide)(T a, T b) { return (WIDE)a * b; }
WIDE TYPED(mad_wide)(T a, T b, WIDE c) { return (WIDE)a * b + c; }
#endif

// A count is not taken modulo the width.
#if IS_SIGNED
T TYPED(abs)(T a) { return abs(a); }
T TYPED(neg)(T a) { return -a; }
T TYPED(shr)(T a, uint count) { return a >> min(count, BITS - 1U); }
#else
T TYPED(shr)(T a, uint count) { return count < BITS ? a >> count : 0; }
T UNTYPED(shr)(T a, uint count) { return TYPED(shr)(a, count); }
T UNTYPED(shl)(T a, uint count) { return count < BITS ? a << count : 0; }
T UNTYPED (and)(T a, T b) { return a & b; }
T UNTYPED(or)(T a, T b) { return a | b; }
T UNTYPED (xor)(T a, T b) { return a ^ b; }
T UNTYPED(not)(T a) { return ~a; }
T UNTYPED(cnot)(T a) { return a == 0; }
#endif

#if BITS >= 32

// The manual has the start and the length of a field taken modulo 256. The card does so only for 32 bits.
#define FIELD_OPERAND(count) (BITS == 32 ? count & 0xff : count)

#if !IS_SIGNED
// The hardware subtracts by adding the complement, so after a subtraction the flag is set if there was no borrow.
static T add_setting_carry(T a, T b, uint carry) {
  const T partial = a + b;
  const T sum = partial + carry;
  set_carry((partial < a) | (sum < partial));
  return sum;
}

uint UNTYPED(popc)(T a) { return popcount(a); }
uint UNTYPED(clz)(T a) { return clz(a); }
T UNTYPED(brev)(T a) { return bit_reverse(a); }

T UNTYPED(bfi)(T field, T base, uint start, uint length) {
  const T mask = UNTYPED(shl)(~UNTYPED(shl)(HIGHEST, FIELD_OPERAND(length)), FIELD_OPERAND(start));
  return base ^ ((base ^ UNTYPED(shl)(field, FIELD_OPERAND(start))) & mask);
}
#endif

T TYPED(add_cc)(T a, T b) { return add_setting_carry((U)a, (U)b, 0); }
T TYPED(addc_cc)(T a, T b) { return add_setting_carry((U)a, (U)b, get_carry()); }
T TYPED(addc)(T a, T b) { return a + b + get_carry(); }
T TYPED(sub_cc)(T a, T b) { return add_setting_carry((U)a, (U)~b, 1); }
T TYPED(subc_cc)(T a, T b) { return TYPED(addc_cc)(a, ~b); }
T TYPED(subc)(T a, T b) { return TYPED(addc)(a, ~b); }
T TYPED(mad_cc_lo)(T a, T b, T c) { return TYPED(add_cc)(a * b, c); }
T TYPED(mad_cc_hi)(T a, T b, T c) { return TYPED(add_cc)(mul_hi(a, b), c); }
T TYPED(madc_cc_lo)(T a, T b, T c) { return TYPED(addc_cc)(a * b, c); }
T TYPED(madc_cc_hi)(T a, T b, T c) { return TYPED(addc_cc)(mul_hi(a, b), c); }
T TYPED(madc_lo)(T a, T b, T c) { return TYPED(addc)(a * b, c); }
T TYPED(madc_hi)(T a, T b, T c) { return TYPED(addc)(mul_hi(a, b), c); }

T TYPED(bfe)(T a, uint start, uint length) {
  const uint spare = BITS - min(FIELD_OPERAND(length), (uint)BITS);
  return TYPED(shr)((T)UNTYPED(shl)(TYPED(shr)(a, FIELD_OPERAND(start)), spare), spare);
}

// All ones if every bit is the sign.
uint TYPED(bfind)(T a) { return BITS - 1 - (uint)clz((U)(IS_SIGNED && a < 0 ? ~a : a)); }
uint TYPED(bfind_shiftamt)(T a) { return TYPED(bfind)(a) == UINT_MAX ? UINT_MAX : BITS - 1 - TYPED(bfind)(a); }

#define ATOMIC(name, builtin) \
  T builtin(T* place, T a);   \
  T name(T* place, T a) { return builtin(place, a); }
ATOMIC(TYPED(atom_add), atom_add)
ATOMIC(TYPED(atom_min), atom_min)
ATOMIC(TYPED(atom_max), atom_max)
#if !IS_SIGNED
ATOMIC(UNTYPED(atom_and), atom_and)
ATOMIC(UNTYPED(atom_or), atom_or)
ATOMIC(UNTYPED(atom_xor), atom_xor)
ATOMIC(UNTYPED(atom_exch), atom_xchg)
T UNTYPED(atom_cas)(T* place, T expected, T desired) { return atom_cmpxchg(place, expected, desired); }
#endif

#endif

#if BITS == 32
static long product_of_24_bits(T a, T b) { return (long)(a << 8 >> 8) * (b << 8 >> 8); }
T TYPED(mul24_lo)(T a, T b) { return product_of_24_bits(a, b); }
T TYPED(mul24_hi)(T a, T b) { return product_of_24_bits(a, b) >> 16; }
T TYPED(mad24_lo)(T a, T b, T c) { return TYPED(mul24_lo)(a, b) + c; }
T TYPED(mad24_hi)(T a, T b, T c) { return TYPED(mul24_hi)(a, b) + c; }

T TYPED(szext_clamp)(T a, uint bits) { return TYPED(bfe)(a, 0, min(bits, 32U)); }
T TYPED(szext_wrap)(T a, uint bits) { return TYPED(bfe)(a, 0, bits & 31); }

#define REDUCTION(name, operation) \
  T name(T a, uint members) { return reduce_lanes_##operation(a, active_lanes() & members, 32); }
REDUCTION(TYPED(redux_add_sync), add)
REDUCTION(TYPED(redux_min_sync), min)
REDUCTION(TYPED(redux_max_sync), max)
#if !IS_SIGNED
REDUCTION(UNTYPED(redux_and_sync), and)
REDUCTION(UNTYPED(redux_or_sync), or)
REDUCTION(UNTYPED(redux_sync_xor), xor)
#endif
#endif

#undef T
#undef SUFFIX

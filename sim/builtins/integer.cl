// The integer functions. Types that are narrower than int are computed in int, whose functions must come first.

T min(T x, T y) { return __builtin_elementwise_min(x, y); }
T max(T x, T y) { return __builtin_elementwise_max(x, y); }
T clamp(T x, T low, T high) { return min(max(x, low), high); }

U abs(T x) {
#if IS_SIGNED
  return __builtin_elementwise_abs(x);
#else
  return x;
#endif
}

U abs_diff(T x, T y) { return max(x, y) - min(x, y); }

#if BITS < 32

T hadd(T x, T y) { return (x + y) >> 1; }
T rhadd(T x, T y) { return (x + y + 1) >> 1; }
T add_sat(T x, T y) { return clamp(x + y, LOWEST, HIGHEST); }
T sub_sat(T x, T y) { return clamp(x - y, LOWEST, HIGHEST); }
T mul_hi(T x, T y) { return (x * y) >> BITS; }
T clz(T x) { return leading_zeros((uint)(U)x, false) - (32 - BITS); }
T ctz(T x) { return trailing_zeros((uint)(x | 1 << BITS), false); }
T rotate(T x, T count) { return (U)x << (count & (BITS - 1)) | (U)x >> (-count & (BITS - 1)); }

T mad_sat(T x, T y, T z) {
#if IS_SIGNED
  return clamp(x * y + z, LOWEST, HIGHEST);
#else
  return min((uint)(x * y + z), (uint)HIGHEST);
#endif
}

#else

T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
T mul_hi(T x, T y) { return multiply_high(x, y); }
T clz(T x) { return leading_zeros((U)x, false); }
T ctz(T x) { return trailing_zeros((U)x, false); }
T rotate(T x, T count) { return JOIN(__builtin_rotateleft, BITS)(x, count); }

#if IS_SIGNED
// The end of the range that has the sign of x.
static T limit_towards(T x) { return (x >> (BITS - 1)) ^ HIGHEST; }

T add_sat(T x, T y) {
  const T sum = x + y;
  return ((sum ^ x) & (sum ^ y)) < 0 ? limit_towards(x) : sum;
}

T sub_sat(T x, T y) {
  const T difference = x - y;
  return ((x ^ y) & (difference ^ x)) < 0 ? limit_towards(x) : difference;
}

T mad_sat(T x, T y, T z) {
  const T low = x * y + z;
  const T carry = (U)low < (U)z;
  const T high = mul_hi(x, y) + (z >> (BITS - 1)) + carry;
  return high == low >> (BITS - 1) ? low : limit_towards(high);
}
#else
T add_sat(T x, T y) { return x + min(y, ~x); }
T sub_sat(T x, T y) { return x - min(x, y); }
T mad_sat(T x, T y, T z) { return mul_hi(x, y) == 0 ? add_sat(x * y, z) : HIGHEST; }
#endif

#endif

T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }

#if BITS == 64
T popcount(T x) { return __builtin_popcountl(x); }
#else
T popcount(T x) { return __builtin_popcount((U)x); }
WIDE upsample(T high, U low) { return (WIDE)high << BITS | low; }
#endif

// cl_amd_popcnt
T popcnt(T x) { return popcount(x); }

// cl_khr_extended_bit_ops
T bit_reverse(T x) { return JOIN(__builtin_bitreverse, BITS)(x); }

T bitfield_insert(T base, T field, uint offset, uint count) {
  const U mask = count == 0 ? 0 : (U)((U)-1 >> (BITS - count)) << offset;
  return base ^ ((base ^ field << offset) & mask);
}

U bitfield_extract_unsigned(T x, uint offset, uint count) {
  return count == 0 ? 0 : (U)(x << (BITS - offset - count)) >> (BITS - count);
}

T bitfield_extract_signed(T x, uint offset, uint count) {
  const U sign = count == 0 ? 0 : (U)1 << (count - 1);
  return (bitfield_extract_unsigned(x, offset, count) ^ sign) - sign;
}

#if BITS == 32
// The result is the implementation's choice if an operand does not fit in 24 bits.
T mul24(T x, T y) { return x * y; }
T mad24(T x, T y, T z) { return x * y + z; }
#endif

#undef T

// Tests, and the maths functions that are exact or correctly rounded.

T fabs(T x) { return __builtin_elementwise_abs(x); }
T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); }
T ceil(T x) { return __builtin_elementwise_ceil(x); }
T floor(T x) { return __builtin_elementwise_floor(x); }
T trunc(T x) { return __builtin_elementwise_trunc(x); }
T rint(T x) { return __builtin_elementwise_rint(x); }
T round(T x) { return __builtin_elementwise_round(x); }
T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }
T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }
T fma(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); }

// Whether this rounds once or twice is up to the profile.
T mad(T x, T y, T z) {
#pragma OPENCL FP_CONTRACT ON
  return x * y + z;
}

bool isequal(T x, T y) { return x == y; }
bool isnotequal(T x, T y) { return x != y; }
bool isgreater(T x, T y) { return x > y; }
bool isgreaterequal(T x, T y) { return x >= y; }
bool isless(T x, T y) { return x < y; }
bool islessequal(T x, T y) { return x <= y; }
bool islessgreater(T x, T y) { return __builtin_islessgreater(x, y); }
bool isunordered(T x, T y) { return __builtin_isunordered(x, y); }
bool isordered(T x, T y) { return !isunordered(x, y); }
bool isnan(T x) { return x != x; }
bool isinf(T x) { return fabs(x) == INFINITY; }
bool isfinite(T x) { return fabs(x) < INFINITY; }

T fdim(T x, T y) { return x <= y ? 0 : x - y; }
T maxmag(T x, T y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
T minmag(T x, T y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

T modf(T x, private T* whole) {
  *whole = trunc(x);
  return copysign(isinf(x) ? 0 : x - trunc(x), x);
}

T fract(T x, private T* whole) {
  *whole = floor(x);
  const T fraction = x - floor(x);
  const T below_one = AS(T, AS(U, (T)1) - 1);
  return x == 0 || isinf(x) ? copysign((T)0, x) : fraction == 1 ? below_one : fraction;
}

static bool is_finite_nonzero(T x) { return x != 0 && isfinite(x); }

// For the exponents of normal numbers.
static T scaled(T x, int exponent) { return x * AS(T, (U)(exponent + EXPONENT_BIAS) << FRACTION_BITS); }

T frexp(T x, private int* exponent) {
  const bool is_denormal = fabs(x) < SMALLEST_NORMAL;
  const U bits = AS(U, is_denormal ? x * FIRST_WITHOUT_FRACTION : x);
  const int bias = is_denormal ? EXPONENT_BIAS - 1 + FRACTION_BITS : EXPONENT_BIAS - 1;
  *exponent = is_finite_nonzero(x) ? (int)((bits & EXPONENT_FIELD) >> FRACTION_BITS) - bias : 0;
  return is_finite_nonzero(x) ? AS(T, (bits & ~EXPONENT_FIELD) | AS(U, (T)0.5)) : x;
}

int ilogb(T x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : exponent - 1;
}

T logb(T x) {
  int exponent;
  frexp(x, &exponent);
  return x == 0 ? -INFINITY : isfinite(x) ? (T)(exponent - 1) : fabs(x);
}

T ldexp(T x, int n) {
  if (RARELY(abs(n) >= EXPONENT_BIAS)) {
    // In two steps, of which only the second can round.
    int exponent;
    const T fraction = frexp(x, &exponent);
    const int limit = 2 * (EXPONENT_BIAS - 2);
    const int total = clamp(add_sat(exponent, n), -limit, limit);
    return scaled(scaled(fraction, total >> 1), total - (total >> 1));
  }
  return scaled(x, n);
}

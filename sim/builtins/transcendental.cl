// The maths functions that are allowed an error. Most are SLEEF's, repaired where its range is less than the type's.

// Beyond this, exp is about to overflow, and the functions that SLEEF builds on it give up early.
#define LARGE_EXPONENT (BITS == 32 ? 88 : 709)
// Beyond this, adding one to a number or to its square changes nothing.
#define HUGE_ARGUMENT ((T)0x1p60)
// Below this, a function that starts like x is x. SLEEF's extended precision breaks down among the denormals.
#define TINY_ARGUMENT ((T)0x1p-60)

#define E_SQUARED 0x1.d8e64b8d4ddaep+2

T rsqrt(T x) { return 1 / sqrt(x); }
T cbrt(T x) { return sleef_cbrt(x); }

T hypot(T x, T y) {
  const T square = fma(x, x, y * y);
  if (RARELY(!(square >= SMALL_SQUARE && square < INFINITY))) {
    return sleef_hypot(x, y);
  }
  return sqrt(square);
}

// factor * exp(x), where x is beyond LARGE_EXPONENT. The subtraction is exact.
static T large_exp(T x, double factor) { return sleef_exp(x - 2) * (T)(factor * E_SQUARED); }

T exp(T x) {
  if (RARELY(BITS == 64 && x > LARGE_EXPONENT)) {
    return large_exp(x, 1);
  }
  return sleef_exp(x);
}

T exp2(T x) { return sleef_exp2(x); }
T exp10(T x) { return sleef_exp10(x); }
T expm1(T x) { return sleef_expm1(x); }

T log(T x) { return sleef_log(x); }
T log2(T x) { return sleef_log2(x); }
T log10(T x) { return sleef_log10(x); }

T log1p(T x) {
  if (RARELY(x > HUGE_ARGUMENT)) {
    return log(x);
  }
  return fabs(x) < TINY_ARGUMENT ? x : sleef_log1p(x);
}

T pow(T x, T y) {
  // The commonest exponent by far, and nearly always a constant.
  if (y == 2) {
    return x * x;
  }
#if BITS == 32
  // A double has the precision that SLEEF gets, more slowly, from pairs of floats.
  const double exponent = y * sleef_quick_log2((double)x);
  if (RARELY(exponent != exponent || signbit(x))) {
    return sleef_pow((double)x, (double)y);
  }
  return sleef_exp2(exponent);
#else
  const T power = sleef_pow(x, y);
  if (RARELY(isinf(power) && is_finite_nonzero(x))) {
    const T root = sleef_pow(fabs(x), y / 2);
    return y == 1 ? x : copysign(root * root, power);
  }
  return power;
#endif
}

T pown(T x, int n) {
  if (RARELY(BITS == 32 && abs(n) > 1 << FLT_MANT_DIG)) {
    return sleef_pow((double)x, (double)n);
  }
  return pow(x, (T)n);
}

T powr(T x, T y) {
  const bool is_indeterminate = y == 0 ? !is_finite_nonzero(x) : x == 1 && !isfinite(y);
  const T power = pow(fabs(x), y);
  return x < 0 || is_indeterminate ? NAN : power;
}

T rootn(T x, int n) {
  // The logarithm magnifies the error of the reciprocal, so that is put back to first order.
  const T reciprocal = 1 / (T)n;
  const T error = fma(-reciprocal, (T)n, (T)1) * reciprocal;
  const T rough = pow(fabs(x), reciprocal);
  const T refined = fma(rough, error * log(fabs(x)), rough);
  const T root = is_finite_nonzero(rough) ? refined : rough;
  const bool is_odd = (n & 1) != 0;
  return n == 0 || (x < 0 && !is_odd) ? NAN : is_odd ? copysign(root, x) : root;
}

T sin(T x) { return sleef_sin(x); }
T cos(T x) { return sleef_cos(x); }
T tan(T x) { return sleef_tan(x); }

T sincos(T x, private T* cosine) {
  *cosine = cos(x);
  return sin(x);
}

// The same angle in half turns, from -1 to 1, exactly.
static T within_one_turn(T x) { return x - 2 * rint(x * (T)0.5); }

T sinpi(T x) {
  const T sine = sleef_sinpi(within_one_turn(x));
  return fabs(x) < TINY_ARGUMENT ? x * (T)M_PI : sine == 0 ? copysign((T)0, x) : sine;
}

T cospi(T x) {
  const T cosine = sleef_cospi(within_one_turn(x));
  return cosine == 0 ? 0 : cosine;
}

T tanpi(T x) { return sinpi(x) / cospi(x); }

T asin(T x) { return sleef_asin(x); }
T acos(T x) { return sleef_acos(x); }
T atan(T x) { return sleef_atan(x); }
T atan2(T y, T x) { return sleef_atan2(y, x); }

// A division, unlike a product with the reciprocal, gives exact quarters of a turn.
T asinpi(T x) { return asin(x) / (T)M_PI; }
T acospi(T x) { return acos(x) / (T)M_PI; }
T atanpi(T x) { return atan(x) / (T)M_PI; }
T atan2pi(T y, T x) { return atan2(y, x) / (T)M_PI; }

T sinh(T x) {
  if (RARELY(fabs(x) > LARGE_EXPONENT)) {
    return copysign(large_exp(fabs(x), 0.5), x);
  }
  return sleef_sinh(x);
}

T cosh(T x) {
  if (RARELY(fabs(x) > LARGE_EXPONENT)) {
    return large_exp(fabs(x), 0.5);
  }
  return sleef_cosh(x);
}

T tanh(T x) { return sleef_tanh(x); }

T asinh(T x) {
  if (RARELY(fabs(x) > HUGE_ARGUMENT)) {
    return copysign(log(fabs(x)) + (T)M_LN2, x);
  }
  return sleef_asinh(x);
}

T acosh(T x) {
  if (RARELY(x > HUGE_ARGUMENT)) {
    return log(x) + (T)M_LN2;
  }
  return sleef_acosh(x);
}

T atanh(T x) { return sleef_atanh(x); }

T erf(T x) { return sleef_erf(x); }
T erfc(T x) { return sleef_erfc(x); }

// From floor(x), for a negative x that is not whole.
static int negative_gamma_sign(T below) { return below * (T)0.5 == floor(below * (T)0.5) ? 1 : -1; }

// SLEEF's forms for float lose too much near the ends of the range.
T tgamma(T x) {
  double shifted = x;
  double divisor = 1;
  // Further down, SLEEF goes through a denormal even where a pole makes the result large.
  if (RARELY(BITS == 64 && x < -170)) {
    for (int step = 0; step < 16; ++step) {
      divisor *= shifted++;
    }
  }
  const T gamma = sleef_tgamma(shifted) / divisor;
  return gamma == 0 ? (T)0 * negative_gamma_sign(floor(x)) : gamma;
}

T lgamma(T x) { return sleef_lgamma((double)x); }

T lgamma_r(T x, private int* sign) {
  *sign = x > 0 ? 1 : x > floor(x) ? negative_gamma_sign(floor(x)) : 0;
  return lgamma(x);
}

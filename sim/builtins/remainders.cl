// fmod, remainder and remquo. SLEEF's own fail when the quotient overflows, and are slower when it is small.
// The helpers take magnitudes.

// For a quotient below FIRST_WITHOUT_FRACTION. Rounding can then make it too large by one at most, and the fused
// difference is exact.
static T short_modulus(T x, T y) {
  const T rest = fma(-trunc(x / y), y, x);
  return x < y ? x : rest < 0 ? rest + y : rest;
}

// Long division, in which a digit is as wide as the fraction.
static T modulus(T x, T y) {
  const T base = FIRST_WITHOUT_FRACTION;
  if (RARELY(x >= y * base)) {
    T divisor = y;
    while (x >= divisor * base && y != 0 && x != INFINITY) {
      divisor *= base;
    }
    for (; divisor > y; divisor *= 1 / base) {
      x = short_modulus(x, divisor);
    }
  }
  return short_modulus(x, y);
}

T fmod(T x, T y) { return copysign(modulus(fabs(x), fabs(y)), x); }

T remquo(T x, T y, private int* quotient) {
  const int kept_quotients = 128;
  const T divisor = fabs(y);
  const T dividend = modulus(fabs(x), divisor * kept_quotients);
  const T below = short_modulus(dividend, divisor);
  const int truncated = isnan(below) ? 0 : (int)rint((dividend - below) / divisor);

  const T above = divisor - below;
  const bool rounds_up = above < below || (above == below && (truncated & 1) != 0);
  const int nearest = (truncated + rounds_up) & (kept_quotients - 1);
  *quotient = signbit(x) != signbit(y) ? -nearest : nearest;
  const T rest = rounds_up ? -above : below;
  return signbit(x) ? -rest : rest;
}

T remainder(T x, T y) {
  int quotient;
  return remquo(x, y, &quotient);
}

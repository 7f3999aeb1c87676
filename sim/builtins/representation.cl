// The functions whose results depend on how T is stored, so that half can't borrow them from float.

bool signbit(T x) { return AS(U, x) >= SIGN_BIT; }

bool isnormal(T x) {
  const U exponent = AS(U, x) & EXPONENT_FIELD;
  return exponent != 0 && exponent != EXPONENT_FIELD;
}

T nan(U code) { return AS(T, (U)((code & ~SIGN_BIT) | AS(U, (T)NAN))); }

T nextafter(T x, T y) {
  const bool grows = (x < y) == (x > 0);
  const U from_zero = (AS(U, y) & SIGN_BIT) | 1;
  const U next = x == 0 ? from_zero : AS(U, x) + (grows ? 1 : -1);
  return __builtin_isunordered(x, y) ? x + y : x == y ? y : AS(T, next);
}

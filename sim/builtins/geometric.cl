// The geometric functions of vectors of T. Included with LENGTH defined.

#define V JOIN(T, LENGTH)

// These bring a vector whose sum of squares is too small or too large to where it is safe. The second goes no further
// than it must, because small elements of a direction would lose bits.
#define SCALE_UP ((T)(BITS == 32 ? 0x1p100 : 0x1p600))
#define SCALE_DOWN ((T)(BITS == 32 ? 0x1p-65 : 0x1p-513))

T dot(V p, V q) {
  T sum = mad(p.y, q.y, p.x * q.x);
#if LENGTH > 2
  sum = mad(p.z, q.z, sum);
#endif
#if LENGTH > 3
  sum = mad(p.w, q.w, sum);
#endif
  return sum;
}

#if LENGTH > 2
// Not contracted, so that parallel vectors give zero.
V cross(V p, V q) {
  V product = 0;
  product.xyz = p.yzx * q.zxy - p.zxy * q.yzx;
  return product;
}
#endif

T length(V p) {
  const T square = dot(p, p);
  if (RARELY(square < SMALL_SQUARE || square == INFINITY)) {
    const T scale = square < 1 ? SCALE_UP : SCALE_DOWN;
    return sqrt(dot(p * scale, p * scale)) / scale;
  }
  return sqrt(square);
}

T distance(V p, V q) { return length(p - q); }

V normalize(V p) {
  T square = dot(p, p);
  if (RARELY(square < SMALL_SQUARE || square == INFINITY)) {
    p *= square < 1 ? SCALE_UP : SCALE_DOWN;
    const V infinities = __builtin_elementwise_abs(p) == INFINITY ? (V)1 : (V)0;
    p = isinf(dot(p, p)) ? __builtin_elementwise_copysign(infinities, p) : p;
    square = dot(p, p) == 0 ? 1 : dot(p, p);
  }
  return p * rsqrt(square);
}

#if BITS == 32
T fast_length(V p) { return sqrt(dot(p, p)); }
T fast_distance(V p, V q) { return fast_length(p - q); }

V fast_normalize(V p) {
  const T square = dot(p, p);
  return p * (square == 0 ? 1 : rsqrt(square));
}
#endif

#undef LENGTH

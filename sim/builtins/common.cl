// The common functions, and the geometric functions of scalars.

// The specification leaves NaN open here. GPUs ignore it, as fmin and fmax do.
T min(T x, T y) { return fmin(x, y); }
T max(T x, T y) { return fmax(x, y); }
T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }

T degrees(T angle) { return angle * (T)(180 / M_PI); }
T radians(T angle) { return angle * (T)(M_PI / 180); }
T mix(T x, T y, T weight) { return mad(y - x, weight, x); }
T step(T edge, T x) { return x < edge ? (T)0 : (T)1; }
T sign(T x) { return isnan(x) ? 0 : copysign(x == 0 ? (T)0 : (T)1, x); }

T smoothstep(T low, T high, T x) {
  const T t = clamp((x - low) / (high - low), (T)0, (T)1);
  return t * t * mad((T)-2, t, (T)3);
}

T dot(T p, T q) { return p * q; }
T length(T p) { return fabs(p); }
T distance(T p, T q) { return fabs(p - q); }
T normalize(T p) { return islessgreater(p, (T)0) ? copysign((T)1, p) : p; }

#if BITS == 32
T fast_length(T p) { return length(p); }
T fast_distance(T p, T q) { return distance(p, q); }
T fast_normalize(T p) { return normalize(p); }
#endif

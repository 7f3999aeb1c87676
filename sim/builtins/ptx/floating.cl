// The instructions on floats and doubles. The translator drops .rn, .approx and .full, and applies .ftz and .sat.

float ptx_flush(float a) { return fabs(a) < FLT_MIN ? copysign(0.f, a) : a; }
double ptx_saturate(double a) { return a > 0 ? fmin(a, 1.0) : 0; }

#define ARITHMETIC(T, suffix)                                                                    \
  T ptx_add_##suffix(T a, T b) { return a + b; }                                                 \
  T ptx_sub_##suffix(T a, T b) { return a - b; }                                                 \
  T ptx_mul_##suffix(T a, T b) { return a * b; }                                                 \
  T ptx_div_##suffix(T a, T b) { return a / b; }                                                 \
  T ptx_fma_##suffix(T a, T b, T c) { return fma(a, b, c); }                                     \
  T ptx_mad_##suffix(T a, T b, T c) { return fma(a, b, c); }                                     \
  T ptx_rcp_##suffix(T a) { return 1 / a; }                                                      \
  T ptx_sqrt_##suffix(T a) { return sqrt(a); }                                                   \
  T ptx_rsqrt_##suffix(T a) { return 1 / sqrt(a); }                                              \
  T ptx_abs_##suffix(T a) { return fabs(a); }                                                    \
  T ptx_neg_##suffix(T a) { return -a; }                                                         \
  T ptx_copysign_##suffix(T sign, T a) { return copysign(a, sign); }                             \
  T ptx_min_##suffix(T a, T b) { return a == b ? (copysign((T)1, a) < 0 ? a : b) : fmin(a, b); } \
  T ptx_max_##suffix(T a, T b) { return -ptx_min_##suffix(-a, -b); }                             \
  T ptx_atom_add_##suffix(T* place, T a) { return atomic_float_add(place, a); }
ARITHMETIC(float, f32)
ARITHMETIC(double, f64)

float ptx_ex2_f32(float a) { return exp2(a); }
float ptx_lg2_f32(float a) { return log2(a); }
float ptx_sin_f32(float a) { return sin(a); }
float ptx_cos_f32(float a) { return cos(a); }
float ptx_tanh_f32(float a) { return tanh(a); }

// Of the two doubles around an inexact sum, the one whose last bit is set. It rounds to the same float as the sum.
static double sum_to_odd(double x, double y) {
  const double sum = x + y;
  const double part = sum - x;
  const double error = (x - (sum - part)) + (y - part);
  const ulong inward = AS(ulong, sum) - ((error < 0) != (sum < 0));
  return error < 0 || error > 0 ? AS(double, inward | 1) : sum;
}

// A product of floats is exact as a double. A quotient or a root is a float as a double only if it is exact. `sign`
// is -1 where a sum that cancels is -0.
#define DIRECTED(mode, convert, sign)                                                             \
  float convert(double x);                                                                        \
  float ptx_fma_##mode##_f32(float a, float b, float c) {                                         \
    return convert(sign * sum_to_odd(sign * (double)a * b, sign * (double)c));                    \
  }                                                                                               \
  float ptx_mad_##mode##_f32(float a, float b, float c) { return ptx_fma_##mode##_f32(a, b, c); } \
  float ptx_add_##mode##_f32(float a, float b) { return ptx_fma_##mode##_f32(a, 1, b); }          \
  float ptx_sub_##mode##_f32(float a, float b) { return ptx_fma_##mode##_f32(a, 1, -b); }         \
  float ptx_mul_##mode##_f32(float a, float b) { return convert((double)a * b); }                 \
  float ptx_div_##mode##_f32(float a, float b) { return convert((double)a / b); }                 \
  float ptx_rcp_##mode##_f32(float a) { return convert(1.0 / a); }                                \
  float ptx_sqrt_##mode##_f32(float a) { return convert(sqrt((double)a)); }
DIRECTED(rz, convert_float_rtz, 1)
DIRECTED(rp, convert_float_rtp, 1)
DIRECTED(rm, convert_float_rtn, -1)

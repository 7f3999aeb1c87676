// The quick forms of float's maths functions, about as accurate as a GPU's own instructions.

float native_cos(float x) { return cos(x); }
float native_divide(float x, float y) { return x / y; }
float native_exp(float x) { return exp(x); }
float native_exp2(float x) { return exp2(x); }
float native_exp10(float x) { return exp10(x); }
float native_log(float x) { return log(x); }
float native_log2(float x) { return sleef_quick_log2(x); }
float native_log10(float x) { return native_log(x) * M_LOG10E_F; }
float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
float native_recip(float x) { return 1 / x; }
float native_rsqrt(float x) { return rsqrt(x); }
float native_sin(float x) { return sin(x); }
float native_sqrt(float x) { return sqrt(x); }
float native_tan(float x) { return tan(x); }

// These must also have the special values of the full functions, which the native forms do.
float half_cos(float x) { return native_cos(x); }
float half_divide(float x, float y) { return native_divide(x, y); }
float half_exp(float x) { return native_exp(x); }
float half_exp2(float x) { return native_exp2(x); }
float half_exp10(float x) { return native_exp10(x); }
float half_log(float x) { return native_log(x); }
float half_log2(float x) { return native_log2(x); }
float half_log10(float x) { return native_log10(x); }
float half_powr(float x, float y) { return native_powr(x, y); }
float half_recip(float x) { return native_recip(x); }
float half_rsqrt(float x) { return native_rsqrt(x); }
float half_sin(float x) { return native_sin(x); }
float half_sqrt(float x) { return native_sqrt(x); }
float half_tan(float x) { return native_tan(x); }

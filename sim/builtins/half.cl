// The functions of half that are more than the function of float, rounded.

#define T half
#include "representation.cl"
#undef T

// A sum in float could land on a midpoint between two halves, and then be rounded the wrong way.
half fma(half x, half y, half z) { return (double)x * (double)y + (double)z; }

half fract(half x, private half* whole) {
  const float below_one = 0x1.ffcp-1f;
  float wide_whole;
  const float fraction = fract((float)x, &wide_whole);
  *whole = wide_whole;
  return fraction > below_one ? below_one : fraction;
}

#include <cstdio>
#include <numeric>

#include "saxpy.hpp"

int main() try {
  std::vector<float> x(1024);
  std::iota(x.begin(), x.end(), 0.0F);
  const std::vector<float> y = saxpy(2, x, std::vector<float>(x.size(), 1));
  std::printf("y = %g %g %g ... %g\n", y[0], y[1], y[2], y.back());
  return y.back() == 2047 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

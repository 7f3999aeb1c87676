// The two functions behind HWY_DYNAMIC_DISPATCH. Highway's own are in a shared library that would bring the system's
// C++ runtime into the program.

#include <hwy/targets.h>

#include "icd/settings.hpp"

namespace hwy {

// Highway numbers its targets from the best down, and takes the best of those that it is given.
int64_t SupportedTargets() {
  int64_t targets = HWY_STATIC_TARGET;
#if HWY_ARCH_X86
  const std::string_view limit = clmimic::settings::vector_limit.value();
  __builtin_cpu_init();
  const bool has_sse4 = limit != "none" && __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes") &&
                        __builtin_cpu_supports("pclmul");
  const bool has_avx2 = has_sse4 && limit != "sse4" && __builtin_cpu_supports("x86-64-v3");
  const bool has_avx512 = has_avx2 && limit != "avx2" && __builtin_cpu_supports("x86-64-v4");
  targets |= (has_sse4 ? HWY_SSE4 : 0) | (has_avx2 ? HWY_AVX2 : 0) | (has_avx512 ? HWY_AVX3 : 0);
#endif
  return targets;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy

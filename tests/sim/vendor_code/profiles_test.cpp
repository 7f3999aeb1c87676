// The built-in profiles take the code that applications write for their vendors.

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {
namespace {

using Word = std::uint32_t;

std::string extending(const std::string& name) { return "extends = \"" + name + "\"\n"; }

// What a profile declares before the source must itself be valid in every version.
TEST(VendorProfiles, BuildTheOlderLanguages) {
  for (const char* name : {"nvidia-h100", "intel-cpu", "pocl", "amd-rocm-gfx906-radeon7", "intel-neo-uhd-adl-n"}) {
    SCOPED_TRACE(name);
    expect_under_profile(extending(name), [] {
      expect_value("7", 7, "-cl-std=CL1.1 -Werror");
      expect_value("7", 7, "-cl-std=CL1.2 -Werror");
    });
  }
}

TEST(VendorProfiles, NvidiaTakesPtx) {
  for (const char* name : {"nvidia-h100", "nvidia-rtx3090-550", "nvidia-gtx560m-fermi-390"}) {
    SCOPED_TRACE(name);
    expect_under_profile(extending(name), [] {
      expect_results({R"(asm("mov.u32 %0, %%laneid;" : "=r"(r));)"}, [](Word x) { return x % 32; });
    });
  }
}

TEST(VendorProfiles, AmdTakesGcnAndMediaOperations) {
  for (const char* name : {"amd-rocm-gfx906-radeon7", "amd-rocm-gfx1100-rx7900xtx"}) {
    SCOPED_TRACE(name);
    expect_under_profile(extending(name), [] {
      expect_results({R"(__asm__("V_ADD3_U32 %0, %1, %1, 1;" : "=v"(r) : "v"(amd_bitalign(x, 0u, 31u)));)"},
                     [](Word x) { return 4 * x + 1; });
    });
  }
}

// OpenCV's and CLBlast's kernels take that size for granted.
TEST(VendorProfiles, IntelsGpuShufflesAmongEight) {
  expect_under_profile(extending("intel-neo-uhd-adl-n"), [] {
    expect_results({"r = intel_sub_group_shuffle(x, 1);"}, [](Word x) { return x / 8 * 8 + 1; });
  });
}

}  // namespace
}  // namespace simtest

// What each instruction computes is checked against a real card's readings, by the probes named ptx.*.

#include <bit>

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {
namespace {

using Word = std::uint32_t;

std::string nvidia_card(int major) {
  return "[behaviours]\ninline_assembly = \"ptx\"\nasm_keyword = true\n" +
         with_extensions(R"("cl_nv_device_attribute_query")") +
         "wave_width = 32\nCL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV = 0\nCL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = " +
         std::to_string(major) + "\n";
}

TEST(Ptx, ComputesWhatHashesNeed) {
  expect_under_profile(nvidia_card(9), [] {
    expect_results({R"(asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(r) : "r"(data[x]));)"},
                   [](Word x) { return __builtin_bswap32(data_at(x)); });
    expect_results({R"(asm("shf.l.wrap.b32 %0, %1, %1, %2;" : "=r"(r) : "r"(data[x]), "r"(x));)"},
                   [](Word x) { return std::rotl(data_at(x), static_cast<int>(x)); });
    expect_results(
        {R"(asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(data[x]), "r"(x), "r"(~0x0f0f), "n"(0xca));)"},
        [](Word x) { return (data_at(x) & x) | (~data_at(x) & ~0x0f0fU); });
    expect_results({R"(uint low; asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(r) : "l"(upsample(x, 7u))); r += low;)"},
                   [](Word x) { return x + 7; });
  });
}

TEST(Ptx, CarryLivesAcrossFunctionsAndLoops) {
  expect_under_profile(nvidia_card(9), [] {
    const std::string functions = R"(
        uint first(uint a, uint b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
        uint next(uint a, uint b) { asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; })";
    expect_results(
        {"first(data[x], 1u << 31); for (uint i = 0; i < x; ++i) next(UINT_MAX, 0); r = next(0, 0);", functions},
        [](Word x) { return data_at(x) >> 31; });
  });
}

TEST(Ptx, RegistersAndLabelsHaveScopes) {
  expect_under_profile(nvidia_card(9), [] {
    const std::string count_up = R"(asm("{ .reg .pred p; .reg .u32 n; mov.u32 n, 0;"
        "top: setp.ge.u32 p, n, %1; @p bra end; add.u32 %0, %0, 2; add.u32 n, n, 1; bra top; end: }" : "+r"(r) : "r"(x));)";
    expect_results({count_up + count_up}, [](Word x) { return 4 * x; });
  });
}

TEST(Ptx, WarpsAreWaves) {
  expect_under_profile(nvidia_card(9), [] {
    expect_results({R"(asm("mov.u32 %0, %%lanemask_lt;" : "=r"(r));)"}, [](Word x) { return (1U << x % 32) - 1; });
    expect_results({R"(r = x; for (uint step = 16; step != 0; step /= 2) {
                         uint other; asm("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(r), "r"(step));
                         r += other; })"},
                   [](Word x) { return x < 32 ? 496 : 1520; });
  });
}

TEST(Ptx, WaitingForTheClockEnds) {
  expect_under_profile(nvidia_card(9), [] {
    expect_results({"for (const uint start = now(); now() - start < 100000;) r = 1;",
                    R"(uint now(void) { uint t; asm volatile("mov.u32 %0, %%clock;" : "=r"(t)); return t; })"},
                   [](Word /*x*/) { return 1; });
  });
}

TEST(Ptx, ExitEndsTheWorkItemFromWithinAFunction) {
  expect_under_profile(nvidia_card(9), [] {
    expect_results({"if (x % 2) leave(); r = 5;", R"(void leave(void) { asm volatile("exit;"); })"},
                   [](Word x) { return x % 2 == 0 ? 5 : 0; });
  });
}

TEST(Ptx, AccessesAreChecked) {
  const auto overrun = [] {
    use_profile(nvidia_card(9));
    results_of({R"(asm("ld.global.u32 %0, [%1+2048];" : "=r"(r) : "l"(data));)"});
  };
  EXPECT_FINDING(overrun(), "out-of-bounds read(.|\n)*past the end of 'data'");
}

TEST(Ptx, WrongTextFailsTheBuild) {
  expect_under_profile(nvidia_card(9), [] {
    expect_build_error({R"(asm("frob.u32 %0;" : "=r"(r));)"}, "'frob.u32' can't be assembled: there is no such");
    expect_build_error({R"(asm("add.u32 %0, 1;" : "=r"(r));)"}, "wrong number of operands");
    expect_build_error({R"(asm("add.u32 %0, 1, 1" : "=r"(r));)"}, "it ends too soon");
    expect_build_error({R"(asm("add.u64 %0, 1, 1;" : "=r"(r));)"}, "a .b32 register is given where");
    expect_build_error({R"(asm("add.u32 %0, t, 1;" : "=r"(r));)"}, "'t' is not declared");
    expect_build_error({R"(asm("add.u32 %0, 1/0, 1;" : "=r"(r));)"}, "divided by zero");
    expect_build_error({R"(asm("}");)"}, "closes nothing");
    expect_build_error({R"(asm("shfl.idx.b32 %0, 1, 0, 31;" : "=r"(r));)"}, "needs '.sync'");
  });
}

TEST(Ptx, AnOlderCardHasOlderInstructions) {
  expect_under_profile(nvidia_card(3), [] {
    expect_results({R"(asm("shfl.idx.b32 %0, %1, 3, 31;" : "=r"(r) : "r"(x));)"}, [](Word x) { return (x & 32) + 3; });
    expect_build_error({R"(asm("lop3.b32 %0, 1, 2, 3, 4;" : "=r"(r));)"}, "needs sm_50");
  });
}

TEST(Ptx, AnInstructionThatIsNotSimulatedStopsTheLaunch) {
  expect_stop(nvidia_card(9), {R"(asm("fma.rn.f16x2 %0, %1, %1, %1;" : "=r"(r) : "r"(x));)"},
              "the PTX instruction 'fma.rn.f16x2'");
}

TEST(Ptx, CodeThatNoKernelReachesIsNotHeldToAnything) {
  expect_under_profile(nvidia_card(9), [] {
    expect_results({"r = x;", R"(void unused(void) { asm("wmma.load;"); } void wrong(void) { asm("frob;"); })"},
                   [](Word x) { return x; });
  });
}

TEST(InlineAssembly, TheGenericDeviceHasNone) {
  expect_under_profile(
      "", [] { expect_build_error({R"(__asm__("mov.u32 %0, 1;" : "=r"(r));)"}, "inline assembly is not supported"); });
}

TEST(InlineAssembly, AnUncheckedOneBuildsAndRunsOnlyIfEmpty) {
  const std::string profile = "[behaviours]\ninline_assembly = \"x86\"\n";
  expect_under_profile(profile, [] {
    expect_results({R"(r = x; __asm__ volatile("" : "+r"(r) :: "memory");)"}, [](Word x) { return x; });
  });
  expect_stop(profile, {R"(__asm__("bswap %0" : "+r"(r));)"}, "inline assembly");
}

}  // namespace
}  // namespace simtest

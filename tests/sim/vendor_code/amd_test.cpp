#include <bit>

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {
namespace {

using Word = std::uint32_t;

std::string amd_card(int wave_width) {
  return "[behaviours]\ninline_assembly = \"gcn\"\n" +
         with_extensions(R"("cl_amd_media_ops", "cl_amd_media_ops2", "cl_amd_popcnt", "cl_amd_printf")") +
         "wave_width = " + std::to_string(wave_width) + "\n";
}

TEST(AmdMediaOperations, FollowTheirSpecification) {
  expect_under_profile(amd_card(64), [] {
    expect_results({"r = amd_bitalign((uint4)(data[x]), (uint4)(data[x]), (uint4)(0, 0, x, 0)).z;"},
                   [](Word x) { return std::rotr(data_at(x), static_cast<int>(x)); });
    expect_value("amd_bytealign(0x11223344u, 0x55667788u, 5u)", 0x44556677);
    expect_value("amd_pack((float4)(1.5f, 2, 255, 4))", 0x04ff0201);
    expect_value("amd_unpack0(0x04030201u) + 10 * amd_unpack1(0x04030201u) + 100 * amd_unpack3(0x04030201u)", 421);
    expect_value("amd_lerp(0xff010100u, 0xff020203u, 0x00010002u)", 0xff020101);
    expect_value("amd_sad(0x01ff0005u, 0x03000009u, 1000u)", 1261);
    expect_value("amd_msad(0x01ff0005u, 0x03000009u, 1000u)", 1006);
    expect_value("amd_sadhi(0x0105u, 0x0309u, 7u)", 0x60007);
    expect_value("amd_sad4((uint4)(1, 2, 3, 0x400), (uint4)(0), 5u)", 15);
    expect_value("amd_sadw(0xffff0001u, 0x00010100u, 1u)", 0xfffe + 0xff + 1);
    expect_value("amd_sadd(3u, 0xfffffff0u, 1u)", 0xffffffee);
    expect_value("amd_qsad(0x0807060504030201ul, 0u, 0x0001000000000000ul) >> 32", 0x00170012);
    expect_value("amd_mqsad(0x0807060504030201ul, 0x00000001u, 0ul) >> 32", 0x00030002);
    expect_value("amd_bfm(36u, 40u)", 0xf00);
    expect_value("amd_bfe(0x12345678u, 36u, 8u)", 0x67);
    expect_value("amd_bfe(0x87654321u, 24u, 16u)", 0x87);
    expect_value("amd_bfe((int)0x87654321, 24u, 16u)", 0xffffff87);
    expect_value("amd_bfe(0x80, 4u, 4u)", 0xfffffff8);
    expect_value("amd_bfe(-1, 4u, 32u)", 0);
    expect_value("amd_median3(5, -7, 2) + 10 * amd_max3(1.f, 4.f, 2.f) + 100 * amd_min3(9u, 3u, -1u)", 342);
    expect_value("popcnt((ushort2)(0xf0f1)).y", 9);
  });
}

TEST(AmdMediaOperations, NeedTheExtension) {
  expect_under_profile("", [] { expect_build_error({"r = amd_bitalign(x, x, x);"}, "amd_bitalign"); });
}

TEST(AmdExtensions, PrintfAndDoubleComeToOldLanguages) {
  const std::string profile = R"([[devices]]
      CL_DEVICE_EXTENSIONS = { add = ["cl_amd_printf", "cl_amd_fp64"], remove = ["cl_khr_fp64"] })";
  expect_under_profile(profile, [] {
    expect_results({R"(r = (x + 0x1p40) - 0x1p40 + printf("");)", "#pragma OPENCL EXTENSION cl_amd_fp64 : enable\n",
                    "-cl-std=CL1.1"},
                   [](Word x) { return x; });
  });
}

TEST(Gcn, InlineAssemblyRuns) {
  expect_under_profile(amd_card(64), [] {
    expect_results({R"(__asm__("V_PERM_B32 %0, 0, %1, %2;" : "=v"(r) : "v"(data[x]), "v"(0x00010203));)"},
                   [](Word x) { return __builtin_bswap32(data_at(x)); });
    expect_results(
        {R"(__asm__("v_add_co_u32 %0, vcc, %1, %1\n v_addc_co_u32_e32 %0, vcc, 4, 0, vcc" : "=v"(r) : "v"(data[x]) : "vcc");)"},
        [](Word x) { return 4 + (data_at(x) >> 31); });
    expect_build_error({R"(__asm__("V_ADD_U32 %0, vcc, 0, 0;" : "=v"(r));)"}, "wrong number of operands");
    expect_build_error({R"(__asm__("add.u32 %0, 1, 1;" : "=v"(r));)"}, "no such instruction");
  });
}

TEST(Gcn, BuiltInFunctionsSeeTheWholeWave) {
  expect_under_profile(amd_card(64), [] {
    expect_value("__builtin_amdgcn_perm(0x84838281, 0x04030201, 0x0d0c0a07)", 0xff00ff84);
    expect_value("__builtin_amdgcn_sdot4(0x01ff0203, 0x01020304, INT_MAX, true)", 0x7fffffff);
    expect_value("__builtin_amdgcn_ballot_w64(x % 4 == 0) >> 32", 0x11111111);
    expect_results({"r = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));"},
                   [](Word x) { return x; });
    expect_results({"r = __builtin_amdgcn_ds_bpermute(4 * (x + 1), x);"}, [](Word x) { return (x + 1) % 64; });
    expect_results({"r = __builtin_amdgcn_ds_permute(4 * (x + 1), x);"}, [](Word x) { return (x + 63) % 64; });
    expect_results({"r = __builtin_amdgcn_ds_swizzle(x, 0x041f);"}, [](Word x) { return x ^ 1; });
  });
}

TEST(Gcn, WavesOf32AreApart) {
  expect_under_profile(amd_card(32), [] {
    expect_results({"r = __builtin_amdgcn_readfirstlane(x) + __builtin_amdgcn_wavefrontsize();"},
                   [](Word x) { return (x & 32) + 32; });
  });
}

TEST(Gcn, WhatIsNotSimulatedIsNamed) {
  expect_stop(amd_card(64), {R"(__asm__("v_mov_b32_dpp %0, %1 row_shr:1" : "=v"(r) : "v"(x));)"}, "'v_mov_b32_dpp'");
  expect_stop(amd_card(64), {"r = __builtin_amdgcn_mov_dpp(x, 0x111, 15, 15, true);"}, "'__builtin_amdgcn_mov_dpp'");
}

}  // namespace
}  // namespace simtest

// The types that are read from a source, and how bytes of each type are compared.

#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <random>

#include "icd/report.hpp"
#include "replayer/values/comparison.hpp"

namespace clmimic::values {
namespace {

TypedParameter first_typed_parameter(std::string_view source, std::string_view options = "",
                                     std::span<const Header> headers = {}) {
  return *read_program_types(source, headers, options).kernels.at("k").at(0);
}

std::string type_of(std::string_view source, std::string_view options = "") {
  return first_typed_parameter(source, options).type->name;
}

TEST(ParameterTypes, FollowMacrosConditionsAndTypedefs) {
  EXPECT_EQ(type_of("__kernel void k(__global const unsigned short* restrict p) {}"), "ushort");
  EXPECT_EQ(type_of("kernel void k(global T* p) {}", "-D T=float4"), "float4");
  const char* const precisions = R"(
    #if PRECISION == 16
      #define real half
    #elif defined(cl_khr_fp64) && (PRECISION > 32 ? 1 : 0)
      typedef double real;
    #else
      #define real float
    #endif
    kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(global real p[]) {})";
  EXPECT_EQ(type_of(precisions, "-DPRECISION=16"), "half");
  EXPECT_EQ(type_of(precisions, "-DPRECISION=64"), "double");
  EXPECT_EQ(type_of(precisions), "float");
  EXPECT_EQ(type_of("#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n#define MAKE(name, ...) kernel void "
                    "name(__VA_ARGS__) {}\n"
                    "MAKE(k, global CAT(T, N)* p, int n)",
                    "-DT=int -DN=2"),
            "int2");
  EXPECT_EQ(
      first_typed_parameter("#include \"t.h\"\nkernel void k(T x) {}", "", {{{"t.h", "typedef long T;"}}}).type->name,
      "long");
  EXPECT_EQ(type_of("kernel void k(global mystery* p) {}"), "");
}

TEST(ParameterTypes, OfBytesAreWhatTheyAreCastTo) {
  EXPECT_EQ(type_of("kernel void k(global uchar* p, int i) { *(global float4*)(p + i) = 0; }"), "float");
  EXPECT_EQ(
      type_of("kernel void k(global uchar* p) { p += 4; global uchar* q = p + 4; ((global double*)&q[8])[0] = 0; }"),
      "double");
  EXPECT_EQ(type_of("void f(int i, global uchar* to) { vstore3(0, 0, (global half*)to); }\n"
                    "kernel void k(global uchar* p) { f(min(1, 2), p + 1); }"),
            "half");
  EXPECT_EQ(type_of("kernel void k(global uchar* p) { *(global int*)p = 1; *(global float*)(p + 4) = 1; }"), "");
  EXPECT_EQ(type_of("kernel void k(global uchar* p, global float* q) { *(global float*)(q + p[0]) = (float)p[1]; }"),
            "uchar");
}

TEST(ParameterTypes, KnowPointersThatAreOnlyLoadedFrom) {
  const auto only_loads = [](const std::string& body) {
    return first_typed_parameter("kernel void k(global float4* p, global float4* q) {" + body + "}").only_loads;
  };
  EXPECT_TRUE(only_loads("q[0] = 2 * p[0] + *(p + 1) + p[2].x + vload4(0, (global float*)p);"));
  for (const char* store : {"p[0].x += 1;", "(p[0])++;", "*(p + 1) = 0;", "global float4* r = &p[1]; *r = 0;",
                            "vstore4(0, 0, (global float*)p);", "if (q) *p = 0;", "*p++ = 0;", "p->x = 0;"}) {
    EXPECT_FALSE(only_loads(store)) << store;
  }
}

const char* const particles = R"(
  typedef struct particle P;
  struct inner { char tag; double mass; };
  struct particle { float3 at; struct inner in; int ids[1 + 1], last; global P* next; };
  kernel void k(global P* p) {})";

TEST(ParameterTypes, LayOutStructures) {
  const Type type = first_typed_parameter(particles).type;
  EXPECT_EQ(type->size, 64);
  std::string members;
  for (const Member& member : type->members) {
    members += fmt::format("{}@{}x{} ", member.name, member.offset, member.count);
  }
  EXPECT_EQ(members, ".at@0x3 .in.tag@16x1 .in.mass@24x1 .ids@32x2 .last@40x1 .next@48x1 ");
  for (const char* odd :
       {"struct __attribute__((packed)) { char a; int b; }", "struct { union { int a; float b; } u; }"}) {
    EXPECT_EQ(type_of(fmt::format("typedef {} S; kernel void k(S s) {{}}", odd)), "") << odd;
  }
}

// The test's time limit catches what is not linear.
TEST(ParameterTypes, SurviveAnyText) {
  std::string bomb = "#define a0 x\n";
  for (int level = 1; level < 60; ++level) {
    bomb += fmt::format("#define a{} a{} a{}\n", level, level - 1, level - 1);
  }
  const std::vector<Header> headers{{"self", "#include \"self\"\n#include \"self\"\n"}};
  for (const std::string& text : {bomb + "a59", headers[0].text, "#if " + std::string(100'000, '(')}) {
    EXPECT_TRUE(read_program_types(text, headers, "").kernels.empty());
  }
  constexpr auto words = std::to_array<std::string_view>({"kernel void k(global uchar* p) {",
                                                          "typedef",
                                                          "struct",
                                                          "{",
                                                          "}",
                                                          "(",
                                                          ")",
                                                          "[",
                                                          "]",
                                                          "*",
                                                          "&",
                                                          ",",
                                                          ";",
                                                          "p",
                                                          "f",
                                                          "=",
                                                          "float",
                                                          "unsigned",
                                                          "\n#define f(p, ...) ",
                                                          "##",
                                                          "#",
                                                          "\n",
                                                          "\n#if ",
                                                          "\n#else\n",
                                                          "\n#endif\n",
                                                          "__attribute__",
                                                          "1",
                                                          "->"});
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (int word = 0; word < 40; ++word) {
      text.append(words[random() % words.size()]).append(" ");
    }
    for (const auto& [name, parameters] : read_program_types(text, {}, "").kernels) {
      EXPECT_TRUE(std::ranges::all_of(parameters, [](const auto& each) { return each->type->size != 0; }));
    }
  }
}

template <typename T>
std::optional<Difference> difference(const Type& type, const std::vector<T>& one, const std::vector<T>& other,
                                     std::string_view tolerance = "") {
  return compare(bytes_of_array<T>(one), bytes_of_array<T>(other), one_run(one.size() * sizeof(T), type),
                 Tolerance::parse(tolerance));
}

bool floats_agree(const std::vector<float>& one, const std::vector<float>& other, std::string_view tolerance = "") {
  return !difference(built_in_type("float"), one, other, tolerance);
}

TEST(Tolerance, ForgivesWhatCorrectDriversDo) {
  EXPECT_TRUE(floats_agree({1, NAN, 0.0F, 1e-40F, INFINITY}, {1.00001F, -NAN, -0.0F, 0, INFINITY}));
  EXPECT_TRUE(floats_agree({5000, 0}, {5000.001F, 0.001F}));
  EXPECT_TRUE(floats_agree({1, 0}, {1, 1e-7F}));
  EXPECT_TRUE(floats_agree({0}, {0.01F}, "1e-4,0.1"));
  EXPECT_FALSE(difference<std::uint16_t>(built_in_type("half"), {0x3c00}, {0x3c02}));
  EXPECT_FALSE(difference<std::uint8_t>(pixel_type({CL_R, CL_UNORM_INT8}), {7}, {8}));
  EXPECT_FALSE(difference<std::uint16_t>(pixel_type({CL_RGB, CL_UNORM_SHORT_565}), {0x0821}, {0x1042}));
}

TEST(Tolerance, StillShowsAWrongResult) {
  EXPECT_FALSE(floats_agree({1}, {1.001F}));
  EXPECT_FALSE(floats_agree({1e-20F, 1e-20F}, {1e-20F, 2e-20F}));
  EXPECT_FALSE(floats_agree({FLT_MAX, 5}, {FLT_MAX, 6}));
  EXPECT_FALSE(floats_agree({1}, {NAN}));
  EXPECT_FALSE(floats_agree({FLT_MAX}, {INFINITY}));
  EXPECT_FALSE(floats_agree({0.0F}, {-0.0F}, "0"));
  EXPECT_TRUE(difference<double>(built_in_type("double"), {1}, {1 + 1e-7}));
  EXPECT_TRUE(difference<std::uint64_t>(built_in_type("ulong"), {UINT64_MAX}, {UINT64_MAX - 1}, "0.5"));
  EXPECT_TRUE(difference<std::uint8_t>(pixel_type({CL_R, CL_UNORM_INT8}), {7}, {9}));
}

TEST(Tolerance, TakesUnknownBytesForFloatsOnlyWhenAsked) {
  EXPECT_TRUE(difference<float>(unknown_type(), {1}, {1.000001F}));
  EXPECT_FALSE(difference<float>(unknown_type(), {1}, {1.000001F}, "1e-4"));
  EXPECT_TRUE(difference<int>(unknown_type(), {1, -1}, {2, -2}, "1e-4"));
}

TEST(Comparison, LeavesOutPaddingAddressesAndWhatWasNeverWritten) {
  const Type type = first_typed_parameter(particles).type;
  const std::vector<char> zeros(128);
  for (const std::size_t byte : {12, 17, 44, 48, 64 + 63}) {
    std::vector<char> other = zeros;
    other[byte] = 1;
    EXPECT_FALSE(difference(type, zeros, other)) << byte;
  }
  std::vector<char> other = zeros;
  other[64 + 36] = 1;
  EXPECT_EQ(difference_lines(*difference(type, zeros, other), "there", "here").front(),
            "element 1.ids[1] (struct particle) is 0 there and 1 here: off by 1");
  EXPECT_FALSE(
      compare(bytes_of_array<char>(zeros), bytes_of_array<char>(other), {{{0, 128}, type, 0, std::nullopt}}, {}));
}

TEST(Comparison, CountsAcrossChunksFromTheMiddleOfAnElement) {
  const std::vector<float> one(chunk_size, 1);
  std::vector<float> other = one;
  other[chunk_size / 4 - 1] = 2;
  other[chunk_size / 4] = 3;
  other.back() = 9;
  const Runs runs{{{0, chunk_size * 4}, built_in_type("float2"), 12, Writer{}}};
  const auto found = compare(bytes_of_array<float>(one), bytes_of_array<float>(other), runs, {});
  ASSERT_TRUE(found);
  EXPECT_EQ(found->offset, chunk_size - 4);
  EXPECT_EQ(difference_lines(*found, "there", "here"),
            (std::vector<std::string>{"element 65537[0] (float2) is 1 there and 2 here: off by 1 (relative error 0.5)",
                                      "2 of 262,145 elements differ, by at most 8"}));
}

TEST(History, KeepsWritersApartUntilThereAreTooMany) {
  History history;
  history.write({{0, 100}, built_in_type("float"), 0, Writer{{}, 1, 0, {}}});
  history.write({{40, 20}, unknown_type(), 0, Writer{{}, 2, 0, {}}});
  Runs runs;
  history.read({20, 100}, 0, runs);
  ASSERT_EQ(runs.size(), 4);
  EXPECT_EQ(runs[1].writer->serial, 2);
  EXPECT_EQ(std::tuple(runs[2].range, runs[2].lead, runs[2].writer->serial), std::tuple(Range{40, 40}, 60, 1));
  EXPECT_FALSE(runs[3].writer);

  constexpr Word writes = 100'000;
  for (Word serial = 0; serial < writes; ++serial) {
    history.write({{serial * 4, 4}, unknown_type(), 0, Writer{{}, serial, 0, {}}});
  }
  history.read({0, writes * 4}, 0, runs = {});
  EXPECT_LT(runs.size(), writes / 10);
  EXPECT_TRUE(std::ranges::all_of(runs, [](const values::Run& run) { return run.writer.has_value(); }));
}

}  // namespace
}  // namespace clmimic::values

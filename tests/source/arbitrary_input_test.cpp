// A trace is untrusted, so no text may crash the analysis. The test's time limit catches what is not linear.

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>

#include "icd/source/includes.hpp"
#include "replayer/source/canonical_text.hpp"
#include "replayer/source/kernel_signatures.hpp"

namespace clmimic {
namespace {

void analyse_every_way(std::string_view text, std::string_view other) {
  read_included_headers(text, other);
  canonical_options(text);
  const ProgramAnalysis analysis(std::array{text, other}, other);
  EXPECT_EQ(describe_source_difference(text, other).empty(), canonical_source(text) == canonical_source(other));
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  for (int copy = 0; copy < count; ++copy) {
    result += text;
  }
  return result;
}

TEST(ArbitraryInput, RandomBytesAreHarmless) {
  std::mt19937 random(1);
  const auto bytes = [&] {
    std::string text(random() % 200, '\0');
    for (char& c : text) {
      c = static_cast<char>(random());
    }
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string text = bytes();
    analyse_every_way(text, bytes());
  }
}

TEST(ArbitraryInput, RandomFragmentsOfProgramsAreHarmless) {
  static constexpr auto fragments = std::to_array<std::string_view>({"kernel void k(",
                                                                     "global T* p",
                                                                     ") {",
                                                                     "}",
                                                                     "{",
                                                                     "(",
                                                                     ")",
                                                                     "[",
                                                                     "]",
                                                                     ";",
                                                                     ",",
                                                                     "*",
                                                                     "=",
                                                                     "p",
                                                                     "T",
                                                                     "M",
                                                                     "F(",
                                                                     "1",
                                                                     "typedef ",
                                                                     "struct ",
                                                                     "static ",
                                                                     "float3 ",
                                                                     "constant int n = 0;",
                                                                     "__attribute__((a))",
                                                                     "__LINE__",
                                                                     "##",
                                                                     "#",
                                                                     "\n#define M ",
                                                                     "\n#define F(p, ...) ",
                                                                     "\n#include ",
                                                                     "\n#if A\n",
                                                                     "\n#else\n",
                                                                     "\n#endif\n",
                                                                     "\n#line 1",
                                                                     "\n",
                                                                     " ",
                                                                     "\\\n",
                                                                     "\"",
                                                                     "'",
                                                                     "-D",
                                                                     "vstore4(",
                                                                     "typedef struct { char c; T t[2]; } T;",
                                                                     "kernel void k(T p) {}"});
  std::mt19937 random(2);
  const auto program = [&] {
    std::string text;
    for (auto count = random() % 40; count > 0; --count) {
      text += fragments[random() % fragments.size()];
    }
    return text;
  };
  for (int round = 0; round < 10000; ++round) {
    const std::string text = program();
    analyse_every_way(text, program());
  }
}

TEST(ArbitraryInput, DeepNestingAndLongRunsAreHarmless) {
  constexpr int count = 50000;
  constexpr auto nests = std::to_array<std::array<std::string_view, 2>>({{"(", ")"},
                                                                         {"p[", "] = 1"},
                                                                         {"F(", ")"},
                                                                         {"struct s {", "} a;"},
                                                                         {"typedef struct {", "} T;"},
                                                                         {"static {", "}"},
                                                                         {"typedef ", "struct "},
                                                                         {"\n#if A\n", "\n#endif\n"},
                                                                         {"(", "T*)p"},
                                                                         {"a ", "k() "},
                                                                         {"__attribute__(())", "\\ "},
                                                                         {"constant int n = 0;", ""}});
  for (const auto& [open, close] : nests) {
    const std::string nest = repeated(open, count) + repeated(close, count);
    analyse_every_way("#define F(x) x\n#include " + nest, "");
    analyse_every_way(std::string(nest).append("kernel void k(T t, global struct s* p) {").append(nest).append("}"),
                      "");
  }
}

}  // namespace
}  // namespace clmimic

#include "icd/source/build_options.hpp"

#include <gtest/gtest.h>

namespace clmimic {
namespace {

using Options = std::vector<BuildOption>;

TEST(BuildOptions, JoinedAndSeparateOperandsAreAlike) {
  EXPECT_EQ(
      split_build_options(" -Ia -I b\t-D A=1\n-DF(x,y)=x##y -w -s k.cl -I"),
      (Options{
          {"-I", "a"}, {"-I", "b"}, {"-D", "A=1"}, {"-D", "F(x,y)=x##y"}, {"-w", ""}, {"-s", "k.cl"}, {"-I", ""}}));
}

TEST(BuildOptions, QuotesAndBackslashesKeepSpaces) {
  EXPECT_EQ(split_build_options(R"(-I "a b" -I"a b" -I 'a b' -Ia\ b)"), Options(4, {"-I", "a b"}));
}

TEST(BuildOptions, DefinitionsKeepTheirLiterals) {
  EXPECT_EQ(split_build_options(R"(-DC=' ' -DS=\"s\" -DN='\n')"),
            (Options{{"-D", "C=' '"}, {"-D", "S=\"s\""}, {"-D", R"(N='\n')"}}));
}

}  // namespace
}  // namespace clmimic

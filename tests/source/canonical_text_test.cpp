#include "replayer/source/canonical_text.hpp"

#include <gtest/gtest.h>

#include <array>

namespace clmimic {
namespace {

const std::string plain_kernel = "kernel void k(global int* p) { *p = 1; }\n";

bool same(std::string_view one, std::string_view other) {
  const bool is_same = canonical_source(one) == canonical_source(other);
  EXPECT_EQ(describe_source_difference(one, other).empty(), is_same) << one;
  return is_same;
}

bool same_options(std::string_view one, std::string_view other) {
  return canonical_options(one) == canonical_options(other);
}

TEST(CanonicalSource, IgnoresLayoutAndComments) {
  EXPECT_TRUE(same("#define A 1\nint a=A;", "\xEF\xBB\xBF // c\r\n # define A \\\r\n 1\r\nint /**/ a\r\n= A ;\r\n"));
}

TEST(CanonicalSource, KeepsTheLayoutThatHasMeaning) {
  EXPECT_FALSE(same("a + +b", "a ++b"));
  EXPECT_FALSE(same("\"a b\"", "\"a  b\""));
  EXPECT_FALSE(same("#define F(x) y", "#define F (x) y"));
  EXPECT_FALSE(same("#define A 1\n;", "#define A 1 ;"));
  EXPECT_FALSE(same("a\n#b", "a #b"));
}

TEST(CanonicalSource, KeepsLinesOnlyIfTheyAreUsed) {
  EXPECT_TRUE(same("a; // __LINE__", "#line 7\n\na;"));
  EXPECT_FALSE(same("a = __LINE__;", "\na = __LINE__;"));
  EXPECT_FALSE(same("#line 1\n__LINE__", "#line 2\n__LINE__"));
  const std::array<std::string_view, 1> header = {"#define HERE __LINE__"};
  EXPECT_NE(canonical_source("HERE", header), canonical_source("\nHERE", header));
}

TEST(CanonicalSource, KeepsFileNamesOnlyIfTheyAreUsed) {
  EXPECT_TRUE(same("#line 1 \"a\"\n__LINE__", "#line 1 \"b\"\n__LINE__"));
  EXPECT_FALSE(same("# 1 \"a\"\n__FILE__", "# 1 \"b\"\n__FILE__"));
}

TEST(CanonicalSource, DropsOnlyAbsoluteIncludePaths) {
  EXPECT_TRUE(same("#include \"/tmp/a/x.h\"", "#include \"/tmp/b/x.h\""));
  EXPECT_TRUE(same("#include \"/tmp/a/h1Xq2z\"", "#include \"/tmp/a/hB7c0k\""));
  EXPECT_FALSE(same("#include \"/tmp/a/x.h\"", "#include \"x.h\""));
  EXPECT_FALSE(same("#include <a/x.h>", "#include <b/x.h>"));
}

TEST(CanonicalSource, DropsTrailingConstantsThatNothingNames) {
  for (const std::string& source :
       {plain_kernel, std::string("#include <k.cl>\n"), std::string("DEFINE(k, __LINE__)\n")}) {
    EXPECT_TRUE(same(source, source + "\n__constant int pyopencl_defeat_cache_0af3 = 0;"));
    EXPECT_TRUE(same(source, source + "constant float a = -1.f; static constant uint b[2] = {1, 2};"));
  }
}

TEST(CanonicalSource, DropsAConstantAfterALongSourceThatPastes) {
  std::string source = "#define CAT(a, b) a##b\n";
  for (int copy = 0; copy < 1000; ++copy) {
    source += "a b c d e f h l n o p t y _ 0 1 2 3;\n";
  }
  EXPECT_TRUE(same(source, source + "__constant int pyopencl_defeat_cache_0af3 = 0;"));
}

TEST(CanonicalSource, KeepsConstantsThatMayMatter) {
  for (const std::string start :
       {"extern constant int n; int f() { return n; } constant int n = ", "#define M n\nconstant int n = ",
        "#define CAT(a, b) a##b\nint f() { return CAT(n, 1); } constant int n1 = ", "#define M constant int n = ",
        "kernel void k() { constant int n = ", "global int n = ", "constant int m = 0, n = ", "constant T n = "}) {
    EXPECT_FALSE(same(start + "1;", start + "2;")) << start;
  }
}

TEST(CanonicalSource, KeepsConstantsThatOtherTextsMayUse) {
  const std::array<std::string_view, 1> header = {"extern constant int n;"};
  EXPECT_NE(canonical_source("constant int n = 1;", header), canonical_source("constant int n = 2;", header));
  EXPECT_NE(canonical_header("constant int n = 1;"), canonical_header("constant int n = 2;"));
}

TEST(CanonicalOptions, IgnoreSpellingAndTemporaryPaths) {
  EXPECT_TRUE(same_options("-DA -D B=2 -w", "  -D \"A=1\"\t-DB=2 -I \"/tmp/a b\" -Irelative -w "));
  EXPECT_TRUE(same_options(R"(-DP=/tmp/a -DQ=\"/tmp/a\" -include /tmp/a/x.h -s "/tmp/a.cl")",
                           R"(-DP=/tmp/b -DQ=\"/tmp/b\" -include /tmp/b/x.h -s /tmp/b.cl)"));
}

TEST(CanonicalOptions, KeepValuesAndOrder) {
  EXPECT_FALSE(same_options("-DA=1", "-DA=2"));
  EXPECT_FALSE(same_options("-DA", "-DA="));
  EXPECT_FALSE(same_options("-DA -UA", "-UA -DA"));
  EXPECT_FALSE(same_options("-DA='a'", "-DA=a"));
  EXPECT_FALSE(same_options("-DSCALE=/2", "-DSCALE=/4"));
  EXPECT_FALSE(same_options("-D \"A=1 -w\"", "-D A=1 -w"));
  EXPECT_FALSE(same_options("-include a.h", "-include b.h"));
}

TEST(CanonicalOptions, KeepAPathLikeValueThatCodeUses) {
  const std::array<std::string_view, 2> code = {"", "x = y OP;"};
  EXPECT_NE(canonical_options("-DOP=/a/b", code), canonical_options("-DOP=/a/c", code));
  EXPECT_EQ(canonical_options(R"(-DOP=\"/a/b\")", code), canonical_options(R"(-DOP=\"/a/c\")", code));
  const std::array<std::string_view, 1> directive = {"#include STR(OP/x.h)\nint OPEN; // OP"};
  EXPECT_EQ(canonical_options("-DOP=/a/b", directive), canonical_options("-DOP=/a/c", directive));
}

TEST(SourceDifference, NamesTheLineAndTheToken) {
  EXPECT_EQ(describe_source_difference("x;\nc[i] = a[i] * b[i];", "x;\n  c[i] = a[i] + b[i];"),
            "line 2: '+' here, '*' in the recording\n`... = a[i] + b[i];` was `... = a[i] * b[i];`");
}

TEST(SourceDifference, SaysWhenASourceEndsEarlyOrALineMoved) {
  EXPECT_EQ(describe_source_difference("a\nb", "a"), "line 2: the end of the source here, 'b' in the recording");
  EXPECT_EQ(describe_source_difference("a __LINE__", "\na __LINE__"),
            "line 2: 'a' is on line 1 in the recording, and the source uses __LINE__");
}

TEST(SourceDifference, StaysShortAndPrintable) {
  const std::string text = describe_source_difference("\"\x1b" + std::string(100000, 'a'), std::string(100000, ';'));
  EXPECT_LT(text.size(), 240U);
  EXPECT_EQ(text.find('\x1b'), std::string::npos);
}

TEST(CommonTokenPrefix, CountsTokensBeforeTheFirstDifference) {
  EXPECT_EQ(common_token_prefix("a = b + c;", "a=b /**/ * c;"), 3U);
  EXPECT_EQ(common_token_prefix("a b", "a b"), 2U);
}

}  // namespace
}  // namespace clmimic

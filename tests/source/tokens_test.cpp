#include "icd/source/tokens.hpp"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace clmimic {
namespace {

using testing::ElementsAre;

// The tokens with spaces between, and each directive in «».
std::string spell(std::string_view text) {
  std::string result;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    result += result.empty() ? "" : " ";
    result += token.kind == TokenKind::directive_start ? "«" : token.text;
    result += token.kind == TokenKind::directive_end ? "»" : "";
  }
  return result;
}

std::vector<unsigned> lines(std::string_view text) {
  std::vector<unsigned> result;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    result.push_back(token.line);
  }
  return result;
}

TEST(Lexer, TakesTheLongestToken) {
  EXPECT_EQ(spell("a+++b<<=c->d...e"), "a ++ + b <<= c -> d ... e");
  EXPECT_EQ(spell("1.5e-3f+.5+0x1p+2-v.s0"), "1.5e-3f + .5 + 0x1p+2 - v . s0");
}

TEST(Lexer, DropsCommentsButNotInsideLiterals) {
  EXPECT_EQ(spell(R"(a/**/b "/*\"" '"' // c)"), R"(a b "/*\"" '"')");
  EXPECT_EQ(spell("a /*/ never closed"), "a");
}

TEST(Lexer, KnowsWhereDirectivesStartAndEnd) {
  EXPECT_EQ(spell(" /**/ # define A /*\n*/ #1 // c\nb # c\n#x"), "« define A # 1 » b # c « x »");
}

TEST(Lexer, ReadsAHeaderNameWhole) { EXPECT_EQ(spell("#include <a//b.h>\n<a>"), "« include <a//b.h> » < a >"); }

TEST(Lexer, EndsAnUnclosedLiteralWithItsLine) { EXPECT_EQ(spell("#error don't\nx"), "« error don 't » x"); }

TEST(Lexer, SeesThroughSplicesLineEndingsAndAByteOrderMark) {
  EXPECT_EQ(spell("\xEF\xBB\xBF#def\\\r\nine A \\ \n1\r\n// c\\\nd\re"), "« define A 1 » e");
}

TEST(Lexer, ReplacesDigraphsAndTrigraphs) { EXPECT_EQ(spell("%:if\na<:1?\?) <% %>"), "« if » a [ 1 ] { }"); }

TEST(Lexer, CountsLinesOfTheOriginalText) {
  EXPECT_THAT(lines("a\r\nb\\\nb c/*\n*/d \\\ne"), ElementsAre(1, 2, 3, 4, 5));
}

}  // namespace
}  // namespace clmimic

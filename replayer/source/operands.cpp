#include "replayer/source/operands.hpp"

#include <algorithm>
#include <array>

namespace clmimic {

bool is_assignment(const Token& token) {
  static constexpr auto operators =
      std::to_array<std::string_view>({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="});
  return std::ranges::find(operators, token.text) != operators.end();
}

bool may_name_variable(const ProgramText& text, std::size_t at) {
  return text[at].is_identifier() && !text[at - 1].is(".") && !text[at - 1].is("->");
}

bool ends_operand(const ProgramText& text, std::size_t at) {
  const Token& token = text[at];
  const bool is_keyword =
      token.is("else") || token.is("do") || token.is("return") || token.is("sizeof") || token.text.starts_with("__");
  return token.kind == TokenKind::number || token.is("]") || (text.is_plain_word(at) && !is_keyword);
}

TokenRange with_parentheses(const ProgramText& text, TokenRange operand) {
  while (text[operand.begin - 1].is("(") && text[operand.end].is(")") && !ends_operand(text, operand.begin - 2)) {
    operand = {operand.begin - 1, operand.end + 1};
  }
  return operand;
}

std::vector<bool> find_macro_calls(const ProgramText& text, TokenRange body) {
  std::vector<bool> is_in_call(body.end - body.begin);
  std::size_t call_end = 0;
  for (std::size_t at = body.begin; at < body.end; ++at) {
    // An expansion may end in the name of another macro, which takes the next parentheses.
    if (at >= call_end && text.is_macro(at)) {
      call_end = at + 1;
      while (text[call_end].is("(")) {
        call_end = text.skip(call_end);
      }
    }
    is_in_call[at - body.begin] = at < call_end;
  }
  return is_in_call;
}

}  // namespace clmimic

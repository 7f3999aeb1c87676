#include "replayer/values/conditions.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <utility>

namespace clmimic::values {
namespace {

// Unsigned, so that overflow is harmless.
using Number = std::uint64_t;

constexpr std::int64_t with_sign(Number number) { return static_cast<std::int64_t>(number); }

struct Operator {
  std::string_view spelling;
  int precedence;
  Number (*apply)(Number, Number);
};

constexpr auto operators = std::to_array<Operator>({
    {"||", 1, [](Number a, Number b) -> Number { return a != 0 || b != 0; }},
    {"&&", 2, [](Number a, Number b) -> Number { return a != 0 && b != 0; }},
    {"|", 3, [](Number a, Number b) { return a | b; }},
    {"^", 4, [](Number a, Number b) { return a ^ b; }},
    {"&", 5, [](Number a, Number b) { return a & b; }},
    {"==", 6, [](Number a, Number b) -> Number { return a == b; }},
    {"!=", 6, [](Number a, Number b) -> Number { return a != b; }},
    {"<", 7, [](Number a, Number b) -> Number { return with_sign(a) < with_sign(b); }},
    {">", 7, [](Number a, Number b) -> Number { return with_sign(a) > with_sign(b); }},
    {"<=", 7, [](Number a, Number b) -> Number { return with_sign(a) <= with_sign(b); }},
    {">=", 7, [](Number a, Number b) -> Number { return with_sign(a) >= with_sign(b); }},
    {"<<", 8, [](Number a, Number b) { return a << b % 64; }},
    {">>", 8, [](Number a, Number b) { return a >> b % 64; }},
    {"+", 9, [](Number a, Number b) { return a + b; }},
    {"-", 9, [](Number a, Number b) { return a - b; }},
    {"*", 10, [](Number a, Number b) { return a * b; }},
    {"/", 10, [](Number a, Number b) { return b == 0 ? 0 : a / b; }},
    {"%", 10, [](Number a, Number b) { return b == 0 ? 0 : a % b; }},
});

class Evaluation {
 public:
  Evaluation(std::span<const Token> tokens, Names names) : rest_(tokens), names_(names) {}

  std::optional<std::int64_t> whole() {
    const Number value = conditional(0);
    return has_failed_ || !rest_.empty() ? std::nullopt : std::optional(with_sign(value));
  }

 private:
  Token take() {
    has_failed_ = has_failed_ || rest_.empty();
    return has_failed_ ? Token{} : *std::exchange(rest_, rest_.subspan(1)).begin();
  }
  [[nodiscard]] std::string_view next() const { return rest_.empty() || has_failed_ ? "" : rest_.front().text; }
  void expect(std::string_view spelling) { has_failed_ = !take().is(spelling); }

  Number conditional(int depth) {
    const Number condition = binary(1, depth);
    if (next() != "?") {
      return condition;
    }
    take();
    const Number if_true = conditional(depth + 1);
    expect(":");
    const Number if_false = conditional(depth + 1);
    return condition != 0 ? if_true : if_false;
  }

  Number binary(int least_precedence, int depth) {
    Number left = operand(depth);
    while (true) {
      const auto* found = std::ranges::find(operators, next(), &Operator::spelling);
      if (found == operators.end() || found->precedence < least_precedence) {
        return left;
      }
      take();
      left = found->apply(left, binary(found->precedence + 1, depth + 1));
    }
  }

  Number operand(int depth) {
    constexpr int max_depth = 256;
    has_failed_ = has_failed_ || depth > max_depth;
    const Token token = take();
    if (token.is("(")) {
      const Number inner = conditional(depth + 1);
      expect(")");
      return inner;
    }
    if (token.is("!")) {
      return operand(depth + 1) == 0;
    }
    if (token.is("~") || token.is("-")) {
      return ~operand(depth + 1) + Number{token.is("-")};
    }
    if (token.is("+")) {
      return operand(depth + 1);
    }
    if (token.kind == TokenKind::number) {
      return std::strtoull(std::string(token.text).c_str(), nullptr, 0);
    }
    has_failed_ = !token.is_identifier() || names_ == Names::are_unknown;
    return token.is("true");
  }

  std::span<const Token> rest_;
  Names names_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<std::int64_t> evaluate(std::span<const Token> tokens, Names names) {
  return Evaluation(tokens, names).whole();
}

}  // namespace clmimic::values

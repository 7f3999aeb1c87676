#include "sim/compiler/assembly/syntax.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <optional>

namespace clmimic::sim::assembly {
namespace {

constexpr std::string_view spaces = " \t\r\n";
constexpr std::uint64_t warp_size = 32;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_in_word(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
         std::string_view("_$%.").find(character) != std::string_view::npos;
}

std::string without_comments(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    if (text.starts_with("//")) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (const std::size_t end = text.starts_with("/*") ? text.find("*/", 2) : text.npos; end != text.npos) {
      text.remove_prefix(end + 2);
      kept += ' ';
    } else {
      kept += text.front();
      text.remove_prefix(1);
    }
  }
  return kept;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(trimmed(text)) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  bool consume(std::string_view token) {
    const bool matches = rest_.starts_with(token);
    take(matches ? token.size() : 0);
    return matches;
  }

  void expect(std::string_view token) {
    if (!consume(token)) {
      fail();
    }
  }

  [[noreturn]] void fail() const {
    throw Invalid(rest_.empty() ? "it ends too soon" : "syntax error near '" + std::string(rest_.substr(0, 20)) + "'");
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_ = trimmed(rest_.substr(taken.size()));
    return taken;
  }

  // A suffix may have a "::" in it.
  std::string_view word() {
    std::size_t end = 0;
    while (end < rest_.size() && (is_in_word(rest_[end]) || rest_.substr(end).starts_with("::"))) {
      end += rest_[end] == ':' ? 2 : 1;
    }
    if (end == 0) {
      fail();
    }
    return take(end);
  }

 private:
  std::string_view rest_;
};

class OperandReader : public Reader {
 public:
  using Reader::Reader;

  std::vector<Operand> list() {
    std::vector<Operand> operands{operand()};
    while (consume(",")) {
      operands.push_back(operand());
    }
    return operands;
  }

 private:
  using Kind = Operand::Kind;

  Operand operand() {
    Operand result;
    if (consume("{")) {
      result.kind = Kind::list;
      result.elements = list();
      expect("}");
    } else if (consume("[")) {
      result = is_at_name() ? name() : Operand{};
      result.kind = Kind::address;
      result.bits = rest().starts_with(']') ? 0 : expression(0);
      expect("]");
    } else if (consume("!")) {
      result = name();
      result.is_negated = true;
    } else if (is_at_name()) {
      result = name();
      if (consume("|")) {
        result.elements = {result, name()};
        result.kind = Kind::pair;
      }
    } else if (const std::optional<Operand> number = floating()) {
      result = *number;
    } else {
      result.bits = expression(0);
    }
    return result;
  }

  [[nodiscard]] bool is_at_name() const {
    return !rest().empty() && is_in_word(rest().front()) && !is_digit(rest().front()) && !rest().starts_with("WARP_SZ");
  }

  Operand name() {
    const std::string_view text = word();
    const std::size_t dot = text.find('.');
    Operand result;
    result.kind = Kind::name;
    result.name = text.substr(0, dot);
    result.selector = dot == text.npos ? "" : text.substr(dot + 1);
    return result;
  }

  std::optional<Operand> floating() {
    Operand result;
    const std::string_view text = rest();
    if (text.size() > 2 && text[0] == '0' && std::string_view("fFdD").find(text[1]) != text.npos) {
      result.kind = std::tolower(text[1]) == 'f' ? Kind::single : Kind::real;
      take(2);
      result.bits = digits(16);
      return result;
    }
    double value = 0;
    const auto length = std::from_chars(text.begin(), text.end(), value).ptr - text.begin();
    if (text.substr(0, length).find_first_of(".eE") == text.npos) {
      return std::nullopt;
    }
    take(length);
    result.kind = Kind::real;
    result.bits = std::bit_cast<std::uint64_t>(value);
    return result;
  }

  std::uint64_t digits(int base) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest().begin(), rest().end(), value, base);
    if (error != std::errc{}) {
      fail();
    }
    take(end - rest().begin());
    return value;
  }

  std::uint64_t term() {
    if (consume("(")) {
      const std::uint64_t value = expression(0);
      expect(")");
      return value;
    }
    if (consume("-")) {
      return -term();
    }
    if (consume("~")) {
      return ~term();
    }
    if (consume("+")) {
      return term();
    }
    if (consume("WARP_SZ")) {
      return warp_size;
    }
    const std::uint64_t value = consume("0x") || consume("0X")   ? digits(16)
                                : consume("0b") || consume("0B") ? digits(2)
                                                                 : digits(rest().starts_with('0') ? 8 : 10);
    consume("U");
    return value;
  }

  // Operators bind as in C.
  std::uint64_t expression(int weakest) {
    using Operator = std::pair<std::string_view, int>;
    static constexpr auto operators = std::to_array<Operator>(
        {{"|", 0}, {"^", 1}, {"&", 2}, {"<<", 3}, {">>", 3}, {"+", 4}, {"-", 4}, {"*", 5}, {"/", 5}});
    std::uint64_t value = term();
    while (true) {
      const auto* next = std::ranges::find_if(
          operators, [&](const Operator& known) { return known.second >= weakest && consume(known.first); });
      if (next == operators.end()) {
        return value;
      }
      value = apply(next->first.front(), value, expression(next->second + 1));
    }
  }

  static std::uint64_t apply(char operation, std::uint64_t left, std::uint64_t right) {
    switch (operation) {
      case '|':
        return left | right;
      case '^':
        return left ^ right;
      case '&':
        return left & right;
      case '<':
        return left << (right % 64);
      case '>':
        return static_cast<std::int64_t>(left) >> (right % 64);
      case '+':
        return left + right;
      case '-':
        return left - right;
      case '*':
        return left * right;
      default:
        if (right == 0) {
          throw Invalid("a constant is divided by zero");
        }
        return right == UINT64_MAX ? -left : static_cast<std::int64_t>(left) / static_cast<std::int64_t>(right);
    }
  }
};

}  // namespace

std::vector<Statement> split_ptx(std::string_view text) {
  const std::string plain = without_comments(text);
  std::vector<Statement> statements;
  for (Reader reader(plain); !reader.rest().empty();) {
    if (reader.consume(";")) {
      continue;
    }
    Statement& statement = statements.emplace_back();
    if (reader.rest().starts_with('{') || reader.rest().starts_with('}')) {
      statement.kind = reader.take(1) == "{" ? Statement::Kind::open_scope : Statement::Kind::close_scope;
      continue;
    }
    if (reader.consume("@")) {
      statement.guard = reader.consume("!") ? "!" : "";
      statement.guard += reader.word();
    }
    statement.mnemonic = reader.word();
    if (reader.consume(":")) {
      statement.kind = Statement::Kind::label;
    } else {
      statement.operands = reader.take(reader.rest().find(';'));
      reader.expect(";");
    }
  }
  return statements;
}

// A line is a statement, and a semicolon begins a comment.
std::vector<Statement> split_gcn(std::string_view text) {
  const std::string plain = without_comments(text);
  std::vector<Statement> statements;
  for (const std::string_view line : words_of(plain, '\n')) {
    if (Reader reader(line.substr(0, line.find(';'))); !reader.rest().empty()) {
      Statement& statement = statements.emplace_back();
      statement.mnemonic = reader.word();
      statement.operands = reader.rest();
    }
  }
  return statements;
}

std::vector<Operand> read_operands(std::string_view text) {
  OperandReader reader(text);
  std::vector<Operand> operands = reader.rest().empty() ? std::vector<Operand>{} : reader.list();
  if (!reader.rest().empty()) {
    reader.fail();
  }
  return operands;
}

std::vector<std::string_view> words_of(std::string_view text, char separator) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (const std::string_view word = trimmed(text.substr(start, end - start)); !word.empty()) {
      words.push_back(word);
    }
    start = end + 1;
  }
  return words;
}

}  // namespace clmimic::sim::assembly

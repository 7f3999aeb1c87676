#include "replayer/source/declarations.hpp"

#include <charconv>
#include <system_error>
#include <utility>

#include "replayer/source/type_words.hpp"

namespace clmimic {
namespace {

// 0 unless the text is an integer literal.
std::size_t literal_value(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? value : 0;
}

class DeclarationParser {
 public:
  DeclarationParser(const ProgramText& text, TokenRange range) : text_(text), at_(range.begin), end_(range.end) {}

  std::optional<Declaration> parse() {
    Declaration declaration;
    if (!parse_type(declaration.type)) {
      return std::nullopt;
    }
    do {
      declaration.declarators.push_back(parse_declarator(declaration.type.qualifiers));
    } while (accept(","));
    return at_ == end_ ? std::optional(std::move(declaration)) : std::nullopt;
  }

 private:
  bool parse_type(TypeSpecifier& type) {
    read_qualifiers(type.qualifiers);
    if (!at_word()) {
      return false;
    }
    if (text_.is_keyword(at_, "struct")) {
      parse_struct(type);
    } else if (at_integer_keyword()) {
      parse_integer_type(type);
    } else {
      type.name = text_.is_macro(at_) ? std::string_view() : text_[at_].text;
      ++at_;
    }
    read_qualifiers(type.qualifiers);

    // More words before the declarator, as in `SIGN int x` or `union u x`, leave the type unknown.
    while (at_word() && at_ + 1 < end_ && (text_[at_ + 1].is("*") || text_[at_ + 1].is_identifier())) {
      type = {.name = {}, .tag = {}, .body = {}, .qualifiers = type.qualifiers};
      type.qualifiers.has_macro = true;
      ++at_;
      read_qualifiers(type.qualifiers);
    }
    return true;
  }

  void parse_struct(TypeSpecifier& type) {
    ++at_;
    if (at_ < end_ && text_.is_plain_word(at_)) {
      type.tag = text_[at_++].text;
    }
    if (at_ < end_ && text_[at_].is("{") && text_.partner(at_)) {
      type.body = at_;
      at_ = text_.skip(at_);
    }
  }

  void parse_integer_type(TypeSpecifier& type) {
    type.name = "int";
    while (at_integer_keyword()) {
      const std::string_view word = text_[at_++].text;
      if (word == "char" || word == "short" || word == "long") {
        type.name = type.name == "int" ? word : std::string_view();
      }
      read_qualifiers(type.qualifiers);
    }
  }

  Declarator parse_declarator(Qualifiers qualifiers) {
    Declarator declarator;
    while (accept("*")) {
      ++declarator.stars;
      declarator.pointee_qualifiers = std::exchange(qualifiers, {});
      read_qualifiers(qualifiers);
    }
    if (at_word()) {
      declarator.name = at_++;
    }
    for (; at_ < end_ && text_[at_].is("[") && text_.partner(at_); at_ = text_.skip(at_)) {
      declarator.dimensions.push_back(text_.partner(at_) == at_ + 2 ? literal_value(text_[at_ + 1].text) : 0);
      declarator.pointee_qualifiers = qualifiers;
    }
    return declarator;
  }

  void read_qualifiers(Qualifiers& qualifiers) {
    for (; at_word(); ++at_) {
      const std::string_view word = text_[at_].text;
      if (text_.is_macro(at_)) {
        const bool is_type = is_integer_keyword(word) || arithmetic_type(word);
        if (is_type || (text_.effects(at_) & effect::more_than_qualifiers) != 0) {
          return;
        }
        qualifiers.has_macro = true;
      } else if (is_qualifier(word)) {
        qualifiers.is_const |= spells(word, "const");
        qualifiers.is_constant |= spells(word, "constant");
        qualifiers.is_write_only |= spells(word, "write_only");
        qualifiers.is_read_write |= spells(word, "read_write");
      } else {
        return;
      }
    }
  }

  // An identifier, or a macro that can only give identifiers.
  bool at_word() const {
    return at_ < end_ && text_[at_].is_identifier() && (text_.effects(at_) & effect::more_than_words) == 0;
  }

  bool at_integer_keyword() const {
    return at_ < end_ && text_.is_plain_word(at_) && is_integer_keyword(text_[at_].text);
  }

  bool accept(std::string_view punctuator) {
    const bool found = at_ < end_ && text_[at_].is(punctuator);
    at_ += found ? 1 : 0;
    return found;
  }

  const ProgramText& text_;
  std::size_t at_;
  std::size_t end_;
};

}  // namespace

std::optional<Declaration> parse_declaration(const ProgramText& text, TokenRange range) {
  return DeclarationParser(text, range).parse();
}

}  // namespace clmimic

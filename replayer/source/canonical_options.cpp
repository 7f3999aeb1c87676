#include <algorithm>
#include <cctype>
#include <string>

#include "icd/source/build_options.hpp"
#include "icd/source/tokens.hpp"
#include "replayer/source/canonical_text.hpp"

namespace clmimic {
namespace {

constexpr std::string_view path_placeholder = "<path>";

// Stricter than a leading slash, because `-D HALVE=/2`, `-D OP=/` and `-D FORMAT="/%d/%d"` are input.
bool is_path_value(std::string_view value) {
  if (value.starts_with('"') || value.starts_with('<')) {
    value.remove_prefix(1);
  }
  if (value.size() < 2 || value[0] != '/' || value.find_first_of("*%;") != std::string_view::npos) {
    return false;
  }
  const bool starts_with_name =
      std::isalpha(static_cast<unsigned char>(value[1])) != 0 || value[1] == '_' || value[1] == '.';
  return starts_with_name && value.find('/', 1) != std::string_view::npos;
}

bool is_named_in_code(std::string_view name, std::string_view text) {
  Lexer lexer(text);
  if (!lexer.contains(name)) {
    return false;
  }
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::directive_start) {
      lexer.rest_of_directive();
    } else if (token.is(name)) {
      return true;
    }
  }
  return false;
}

bool is_path_definition(std::string_view head, std::string_view value, std::span<const std::string_view> texts) {
  const std::string_view name = head.substr(0, head.find('('));
  const auto uses_it = [&](std::string_view text) { return is_named_in_code(name, text); };
  return is_path_value(value) && (!value.starts_with('/') || std::ranges::none_of(texts, uses_it));
}

std::string canonical_definition(std::string_view definition, std::span<const std::string_view> texts) {
  const std::size_t equals = definition.find('=');
  if (equals != std::string_view::npos &&
      is_path_definition(definition.substr(0, equals), definition.substr(equals + 1), texts)) {
    return canonical_header(define_directive(std::string(definition.substr(0, equals + 1)).append(path_placeholder)));
  }
  return canonical_header(define_directive(definition));
}

// The length keeps a space inside a word apart from one between words.
void append_word(std::string& text, std::string_view word) {
  text += std::to_string(word.size()) + ':';
  text += word;
  text += ' ';
}

}  // namespace

std::string canonical_options(std::string_view options, std::span<const std::string_view> texts) {
  std::string text;
  for (const BuildOption& option : split_build_options(options)) {
    if (option.names_include_directory()) {
      continue;
    }
    append_word(text, option.flag);
    if (option.flag == "-D") {
      append_word(text, canonical_definition(option.value, texts));
    } else {
      append_word(text, option.value.starts_with('/') ? path_placeholder : option.value);
    }
  }
  return text;
}

}  // namespace clmimic

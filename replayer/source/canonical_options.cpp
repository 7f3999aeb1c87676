#include <cctype>
#include <string>

#include "icd/source/build_options.hpp"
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

std::string canonical_definition(std::string_view definition) {
  const std::size_t equals = definition.find('=');
  if (equals != std::string_view::npos && is_path_value(definition.substr(equals + 1))) {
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

std::string canonical_options(std::string_view options) {
  std::string text;
  for (const BuildOption& option : split_build_options(options)) {
    if (option.names_include_directory()) {
      continue;
    }
    append_word(text, option.flag);
    if (option.flag == "-D") {
      append_word(text, canonical_definition(option.value));
    } else {
      append_word(text, option.value.starts_with('/') ? path_placeholder : option.value);
    }
  }
  return text;
}

}  // namespace clmimic

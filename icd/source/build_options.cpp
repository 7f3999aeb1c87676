#include "icd/source/build_options.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace clmimic {
namespace {

using SingleQuotes = OptionSyntax::SingleQuotes;

// Moves what single quotes enclose from `rest` to `word`. A quote that is never closed is an ordinary character.
void take_single_quoted(std::string_view& rest, std::string& word, SingleQuotes meaning) {
  const std::size_t close = rest.find('\'', 1);
  const std::size_t length = close == std::string_view::npos ? 1 : close + 1;
  const bool only_groups =
      length > 1 && (meaning == SingleQuotes::everywhere || word.empty() || word == "-I" || word == "-D");
  word += only_groups ? rest.substr(1, length - 2) : rest.substr(0, length);
  rest.remove_prefix(length);
}

std::string take_word(std::string_view& rest, const OptionSyntax& syntax, bool is_macro) {
  std::string word;
  bool quoted = false;
  while (!rest.empty() && (quoted || syntax.separators.find(rest[0]) == std::string_view::npos)) {
    if (syntax.has_escapes && (rest.starts_with("\\\"") || (!quoted && rest.starts_with("\\ ")))) {
      word += rest[1];
      rest.remove_prefix(2);
    } else if (rest[0] == '\'' && !quoted && syntax.single_quotes != SingleQuotes::plain) {
      take_single_quoted(rest, word, syntax.single_quotes);
    } else if (rest[0] == '"') {
      quoted = !quoted;
      word += syntax.unquotes_only_macros && !is_macro ? "\"" : "";
      rest.remove_prefix(1);
    } else {
      word += rest[0];
      rest.remove_prefix(1);
    }
  }
  return word;
}

bool skip_to_word(std::string_view& rest, const OptionSyntax& syntax) {
  rest.remove_prefix(std::min(rest.find_first_not_of(syntax.separators), rest.size()));
  return !rest.empty();
}

// Flags whose operand may be joined to them, or be the next word.
constexpr std::array<std::string_view, 8> flags_with_operand = {"-D",      "-U",         "-I",       "-isystem",
                                                                "-iquote", "-idirafter", "-include", "-imacros"};

BuildOption take_option(std::string_view& rest, const OptionSyntax& syntax) {
  const bool is_macro = rest.starts_with("-D");
  std::string word = take_word(rest, syntax, is_macro);
  const auto* flag = std::ranges::find_if(flags_with_operand, [&](auto known) { return word.starts_with(known); });
  if (flag != flags_with_operand.end() && word.size() > flag->size()) {
    return {std::string(*flag), word.substr(flag->size())};
  }
  // Intel's `-s PATH` names the source for a debugger.
  const bool takes_next_word = flag != flags_with_operand.end() || word == "-s";
  return {std::move(word),
          takes_next_word && skip_to_word(rest, syntax) ? take_word(rest, syntax, is_macro) : std::string()};
}

}  // namespace

bool BuildOption::names_include_directory() const {
  return flag == "-I" || flag == "-isystem" || flag == "-iquote" || flag == "-idirafter";
}

bool BuildOption::names_included_file() const { return flag == "-include" || flag == "-imacros"; }

std::vector<BuildOption> split_build_options(std::string_view options, const OptionSyntax& syntax) {
  std::vector<BuildOption> result;
  while (skip_to_word(options, syntax)) {
    if (BuildOption option = take_option(options, syntax); !option.flag.empty()) {
      result.push_back(std::move(option));
    }
  }
  return result;
}

std::string define_directive(std::string_view value) {
  std::string definition(value.substr(0, value.find_first_of("\r\n")));
  if (const std::size_t equals = definition.find('='); equals != std::string::npos) {
    definition[equals] = ' ';
  } else {
    definition += " 1";
  }
  return "#define " + definition;
}

}  // namespace clmimic

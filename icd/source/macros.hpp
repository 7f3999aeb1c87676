// Every definition that a program gives to each macro. Conditionals and #undef are not evaluated, so any one of a
// name's definitions, or none, may be in force at a given place.

#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "icd/source/build_options.hpp"
#include "icd/source/tokens.hpp"

namespace clmimic {

struct Macro {
  bool is_function_like = false;
  bool is_variadic = false;                                      // The last parameter takes the remaining arguments.
  std::unordered_map<std::string_view, std::size_t> parameters;  // Each one's position.
  std::vector<Token> body;
};

// Takes what follows `#define`, which must not be empty.
Macro read_macro(std::span<const Token> tokens);

class MacroTable {
 public:
  // Starts with the -D options.
  explicit MacroTable(std::span<const BuildOption> options);

  // Takes what follows `#define`. The tokens' text must outlive the table.
  void define(std::span<const Token> tokens);

  std::span<const Macro> definitions(std::string_view name) const;
  bool contains(std::string_view name) const { return macros_.contains(name); }
  const auto& all() const { return macros_; }

 private:
  std::deque<std::string> option_texts_;
  std::vector<Lexer> option_lexers_;
  std::unordered_map<std::string_view, std::vector<Macro>> macros_;
};

}  // namespace clmimic

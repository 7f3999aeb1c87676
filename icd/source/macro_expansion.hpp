// Expands the operand of a computed #include.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "icd/source/macros.hpp"
#include "icd/source/tokens.hpp"

namespace clmimic {

struct MacroChoice {
  std::string name;
  // The place among the macro's definitions, from 1. With 0 it was taken as undefined.
  std::size_t definition = 0;
};

struct Expansion {
  std::string text;
  std::vector<MacroChoice> choices;
};

// Expansion can take exponential time. So all the directives of a build share a budget, and each stops when its part
// is spent.
class IncludeExpander {
 public:
  // What `tokens` become under each choice among the definitions of the macros met. An object-like macro is also tried
  // as undefined, since a directory in a path may share its name.
  std::vector<Expansion> possible_expansions(std::span<const Token> tokens, const MacroTable& macros);

 private:
  std::size_t budget_ = std::size_t{1} << 22U;  // In bytes handled.
};

}  // namespace clmimic

// Expands the operand of a computed #include.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "icd/source/macros.hpp"
#include "icd/source/tokens.hpp"

namespace clmimic {

// The text that `tokens` become under each choice among the definitions of the macros met. An object-like macro is
// also tried as undefined, since a directory in a path may share its name.
//
// Expansion can take exponential time, so the work is taken from `budget`, in bytes handled, and stops when it is
// spent.
std::vector<std::string> possible_expansions(std::span<const Token> tokens, const MacroTable& macros,
                                             std::size_t& budget);

}  // namespace clmimic

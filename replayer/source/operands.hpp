// What stands around an operand in a function's body.

#pragma once

#include <cstddef>
#include <vector>

#include "replayer/source/program_text.hpp"

namespace clmimic {

bool is_assignment(const Token& token);
inline bool is_increment(const Token& token) { return token.is("++") || token.is("--"); }

// Whether the token is an identifier that is not a member's name.
bool may_name_variable(const ProgramText& text, std::size_t at);

// Whether the token certainly ends an operand, which makes a `*` or `&` after it binary. A `)` may end a cast.
bool ends_operand(const ProgramText& text, std::size_t at);

// Widens an operand over the parentheses that hold nothing else and are not a call's.
TokenRange with_parentheses(const ProgramText& text, TokenRange operand);

// For each token of `body`, counted from its start, whether it is a macro or may be among the arguments of one.
std::vector<bool> find_macro_calls(const ProgramText& text, TokenRange body);

}  // namespace clmimic

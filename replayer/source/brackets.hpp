#pragma once

#include "icd/source/tokens.hpp"

namespace clmimic {

// The bracket that closes the token, or '\0' if it opens nothing.
inline char closer_of(const Token& token) {
  if (token.is("(")) {
    return ')';
  }
  if (token.is("[")) {
    return ']';
  }
  return token.is("{") ? '}' : '\0';
}

inline bool is_closer(const Token& token) { return token.is(")") || token.is("]") || token.is("}"); }

}  // namespace clmimic

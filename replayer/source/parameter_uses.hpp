// How a kernel's body uses its parameters.

#pragma once

#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "replayer/source/program_text.hpp"
#include "replayer/source/token_pasting.hpp"

namespace clmimic {

struct ParameterUse {
  bool only_stores = true;        // Every use is the target of a plain store.
  std::vector<TokenRange> casts;  // The pointer types that it, or its address, is cast to.
};

// `body` is what a pair of braces encloses. `functions` are those that the program declares, which may overload
// built-in ones.
std::unordered_map<std::string_view, ParameterUse> find_parameter_uses(const ProgramText& text, TokenRange body,
                                                                       std::span<const std::string_view> names,
                                                                       const Words& functions);

}  // namespace clmimic

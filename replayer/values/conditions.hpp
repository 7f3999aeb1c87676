// The integer expressions of #if and of arrays' sizes.
#pragma once

#include <optional>
#include <span>

#include "icd/source/tokens.hpp"

namespace clmimic::values {

enum class Names : std::uint8_t { are_zero, are_unknown };

// Macros must have been expanded. Absent for anything but a whole expression.
std::optional<std::int64_t> evaluate(std::span<const Token> tokens, Names names);

}  // namespace clmimic::values

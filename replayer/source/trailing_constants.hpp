// Finds the constants at the end of a source that can have no effect on it.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace clmimic {

// The number of tokens that come before those constants, if there are any. Only a file-scope `constant` of a built-in
// type with literal values counts, and only if neither `source` nor `others` can name it again.
std::optional<std::size_t> tokens_before_unused_constants(std::string_view source,
                                                          std::span<const std::string_view> others);

}  // namespace clmimic

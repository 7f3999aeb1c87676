// Proves that each work-item stores the element at its own global id.

#pragma once

#include <string_view>
#include <unordered_map>

#include "replayer/source/program_text.hpp"
#include "replayer/source/token_pasting.hpp"

namespace clmimic {

// For each name p with a `p[get_global_id(0)] = ...` that is always reached, the one of `integers` that the id must be
// below, or an empty name. `integers` are the by-value integer parameters, and `functions` those the program declares.
//
// The caller must know that p itself never changes.
using CertainStores = std::unordered_map<std::string_view, std::string_view>;
CertainStores find_certain_stores(const ProgramText& text, TokenRange body, const Words& integers,
                                  const Words& functions);

}  // namespace clmimic

// The loads and stores that a kernel's body plainly spells out.

#pragma once

#include <string_view>
#include <unordered_map>

#include "replayer/source/program_text.hpp"

namespace clmimic {

struct Access {
  bool reads = false;
  bool writes = false;
};

// By the name accessed through. What a macro does, even with its arguments, is not plain. Scopes are not told apart.
std::unordered_map<std::string_view, Access> find_visible_accesses(const ProgramText& text, TokenRange body);

}  // namespace clmimic

// Which variables of a function certainly keep their first value.

#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>

#include "replayer/source/program_text.hpp"

namespace clmimic {

class StableVariables {
 public:
  StableVariables(const ProgramText& text, TokenRange body);

  bool is_stable_parameter(std::string_view name) const { return changes(name) == 0; }

  // Its initialisation is the one change allowed.
  bool is_stable_local(std::string_view name) const { return changes(name) == 1; }

  // Whether the body spells the word, or uses a macro that may.
  bool may_contain(std::string_view word) const { return changes_.contains(word) || may_be_hidden(word); }

  bool may_be_hidden(std::string_view word) const;

 private:
  std::size_t changes(std::string_view name) const;

  const ProgramText& text_;
  Effects effects_ = 0;
  std::unordered_map<std::string_view, std::size_t> changes_;  // The uses of each word that may be more than a read.
};

}  // namespace clmimic

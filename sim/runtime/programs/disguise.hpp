// Makes a binary begin as the profile's driver's do. What follows is nothing that a real driver accepts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/program/program_info.hpp"

namespace clmimic::sim {

std::string disguised(std::string_view contents, const std::vector<KernelInfo>& kernels);

struct Undisguised {
  enum class Kind : std::uint8_t { whole, with_tail, cut_short, foreign };

  Kind kind = Kind::foreign;
  // Of the first two kinds.
  std::string contents = {};
};

Undisguised undisguised(std::string_view bytes);

}  // namespace clmimic::sim

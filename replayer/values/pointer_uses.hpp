// What a kernel does with a pointer that it is given, through the variables and functions that it passes it to.
#pragma once

#include "replayer/values/type_reader.hpp"

namespace clmimic::values {

struct PointerUses {
  // What it is cast to point to. Null for a type that is unknown.
  std::vector<Type> casts;
  bool only_loads = true;
  std::size_t mentions = 0;
};

// The work is taken from `budget`, in tokens read. Absent once that is spent.
std::optional<PointerUses> find_pointer_uses(const TypeReader& text, const Function& function, std::size_t parameter,
                                             std::size_t& budget);

}  // namespace clmimic::values

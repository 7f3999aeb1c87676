#pragma once

#include <cstdint>

namespace clmimic::sim {

// What the elements of an argument to printf are.
enum class PrintfKind : std::uint8_t { integer, floating, pointer };

}  // namespace clmimic::sim

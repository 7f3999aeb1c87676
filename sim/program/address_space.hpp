#pragma once

#include <cstdint>

namespace clmimic::sim {

// Numbered as SPIR numbers them. No memory is in the generic space; only pointers are.
enum class AddressSpace : std::uint8_t { private_memory, global, constant, local, generic };

}  // namespace clmimic::sim

// What new memory holds. A byte depends only on the seed and its offset, whether it was copied or mapped there.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clmimic::sim {

// Under a seed: what every byte of local and private memory holds.
std::uint8_t junk_for_kernels();

void fill_with_junk(char* data, std::size_t size);

// Puts private mappings of one file in place of whole pages that hold nothing, so that they cost no memory until they
// are written. Returns how many it made. That is zero, and the pages hold zeros, if the process can't afford them.
std::size_t map_junk(char* pages, std::size_t size);
void forget_junk_mappings(std::size_t count);

}  // namespace clmimic::sim

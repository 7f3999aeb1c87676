// The rounding of a texture unit that has less precision than a float. Each takes the bits of a chunk of floats.
#pragma once

#include "sim/images/image_view.hpp"
#include "sim/images/texel_format.hpp"

namespace clmimic::sim {

// Gives the floats that stand exactly for what the unit would store. False, with nothing done, if it would round this
// channel to the nearest.
bool round_for_write(const TextureUnit& unit, const Channel& channel, const std::uint32_t* given,
                     std::uint32_t* rounded);

// To the nearest level of a normalized number with so many bits. Ties go up.
void round_filtered(unsigned bits, std::uint32_t* values);

}  // namespace clmimic::sim

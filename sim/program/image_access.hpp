// The constants through which compiled code asks the engine about images.
#pragma once

#include <cstdint>

namespace clmimic::sim {

// Which of read_imagef, read_imagei and read_imageui, or of the writes. Halves go through `floating`.
// With `bytes`, x counts the bytes of a row, z says how many of them move, at most four, and only the first component
// of the texel is used.
enum class TexelKind : std::uint8_t { floating, signed_integer, unsigned_integer, bytes };

enum class CoordinateKind : std::uint8_t { integer, floating };

enum class ImageQuery : std::uint8_t { width, height, depth, array_size, channel_data_type, channel_order };

}  // namespace clmimic::sim

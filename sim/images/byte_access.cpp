// Reads and writes of an image's bytes, whatever its format.

#include <algorithm>

#include "sim/images/images.hpp"
#include "sim/images/texel_format.hpp"

namespace clmimic::sim {
namespace {

constexpr std::int64_t word_bytes = 4;

std::int64_t row_bytes(const ImageView& image) {
  const TexelFormat* format = find_texel_format(image.format);
  return format == nullptr || image.data == nullptr ? 0 : static_cast<std::int64_t>(image.width * format->pixel_bytes);
}

// Calls `visit(lane, x, y, place)` for each byte of each active lane, where `place` counts bits within the texel.
template <typename Visit>
void for_each_byte(const ChunkCoordinates& coordinates, ChunkMask active, Visit visit) {
  for (unsigned lane = 0; lane < chunk_lanes; ++lane) {
    const std::int64_t count = (active >> lane & 1) == 0 ? 0 : std::min<std::int64_t>(coordinates[2][lane], word_bytes);
    for (std::int64_t index = 0; index < count; ++index) {
      visit(lane, static_cast<std::int32_t>(coordinates[0][lane]) + index,
            std::int64_t{static_cast<std::int32_t>(coordinates[1][lane])}, index * 8);
    }
  }
}

}  // namespace

// Outside a row, its first or last word repeats.
void read_image_bytes(const ImageView& image, const ChunkCoordinates& coordinates, std::uint32_t* words,
                      ChunkMask active) {
  std::fill_n(words, chunk_lanes, 0);
  const std::int64_t length = row_bytes(image);
  for_each_byte(coordinates, length == 0 ? 0 : active, [&](unsigned lane, std::int64_t x, std::int64_t y, auto place) {
    const std::int64_t word = std::clamp<std::int64_t>(x / word_bytes, 0, (length - 1) / word_bytes);
    const std::int64_t column = std::min(word * word_bytes + (x & (word_bytes - 1)), length - 1);
    const std::int64_t row = std::clamp<std::int64_t>(y, 0, static_cast<std::int64_t>(image.height) - 1);
    words[lane] |= std::uint32_t{static_cast<std::uint8_t>(image.data[row * image.row_pitch + column])} << place;
  });
}

void write_image_bytes(const ImageView& image, const ChunkCoordinates& coordinates, const std::uint32_t* words,
                       ChunkMask active) {
  const std::int64_t length = row_bytes(image);
  for_each_byte(coordinates, active, [&](unsigned lane, std::int64_t x, std::int64_t y, auto place) {
    if (x >= 0 && x < length && static_cast<std::uint64_t>(y) < image.height) {
      image.data[y * image.row_pitch + x] = static_cast<char>(words[lane] >> place);
    }
  });
}

}  // namespace clmimic::sim

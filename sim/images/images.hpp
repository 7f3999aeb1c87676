// Reads and writes texels, for the runtime one at a time and for the engine a chunk at a time.
#pragma once

#include <array>
#include <span>

#include "sim/images/image_view.hpp"
#include "sim/program/image_access.hpp"
#include "sim/program/lanes.hpp"

namespace clmimic::sim {

// Every format that the functions below can handle.
std::span<const cl_image_format> simulated_image_formats();

// A sampler as OpenCL C spells it: the CLK_ constants, or-ed together.
std::uint32_t sampler_bits(bool has_normalized_coordinates, cl_addressing_mode addressing, cl_filter_mode filter);

// `colour` is as clEnqueueFillImage takes it.
void encode_colour(const ImageView& image, const void* colour, char* pixel);

// Each points to the bits of sixteen values. No result overlaps an operand. Lanes that are not active may hold
// anything, touch no memory, and may be given any result.
using ChunkCoordinates = std::array<const std::uint32_t*, 3>;
using ChunkTexels = std::array<std::uint32_t*, 4>;

// Each returns the active lanes that were outside the image with nothing to clamp them. Those read zeros or the
// edge, and write nothing. No coordinate, sampler or kind makes them touch memory outside the image.
ChunkMask sample_image(const ImageView& image, std::uint32_t sampler, TexelKind kind, CoordinateKind coordinate_kind,
                       const ChunkCoordinates& coordinates, const ChunkTexels& texels, ChunkMask active);
ChunkMask read_image(const ImageView& image, TexelKind kind, const ChunkCoordinates& coordinates,
                     const ChunkTexels& texels, ChunkMask active);
ChunkMask write_image(const ImageView& image, TexelKind kind, const ChunkCoordinates& coordinates,
                      const std::array<const std::uint32_t*, 4>& texels, ChunkMask active);

// For TexelKind::bytes, in a 2D image. What is outside is clamped or left unwritten, and is no mistake.
void read_image_bytes(const ImageView& image, const ChunkCoordinates& coordinates, std::uint32_t* words,
                      ChunkMask active);
void write_image_bytes(const ImageView& image, const ChunkCoordinates& coordinates, const std::uint32_t* words,
                       ChunkMask active);

// The channel order and data type are given as OpenCL C's CLK_ constants.
std::uint32_t query_image(const ImageView& image, ImageQuery query);

}  // namespace clmimic::sim

#pragma once

#include <CL/cl.h>

#include <cstdint>

namespace clmimic::sim {

class ShadowMemory;

// How a device departs from the specification's arithmetic, or settles what it leaves open.
struct TextureUnit {
  // Zero for no limit.
  std::uint8_t weight_bits = 0;
  std::uint8_t filtered_byte_bits = 0;
  std::uint8_t extra_write_bits = 0;
  bool rounds_halves_to_zero = false;
  bool filters_integers_as_bits = false;
  bool clamps_unaddressed_reads = false;
  bool zeroes_mismatched_reads = false;
  bool loses_writes = false;
  bool faults_at_outside_writes = false;
};

// An image's pixels, for as long as a command runs.
struct ImageView {
  char* data = nullptr;
  cl_mem_object_type type = 0;
  cl_image_format format{};
  // One in the dimensions that the type lacks.
  std::uint64_t width = 1;
  std::uint64_t height = 1;
  std::uint64_t depth = 1;
  std::uint64_t array_size = 1;
  std::uint64_t row_pitch = 0;
  // Between the slices of a 3D image, and between the layers of either kind of array.
  std::uint64_t slice_pitch = 0;
  TextureUnit unit{};
  // As in Allocation.
  ShadowMemory* shadow = nullptr;
};

}  // namespace clmimic::sim

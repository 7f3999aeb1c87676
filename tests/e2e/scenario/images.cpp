// Images and samplers. A pixel is one word, and a picture is 16 x 16 of them.

#include <algorithm>
#include <array>
#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

using Extent = std::array<std::size_t, 3>;

constexpr cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
constexpr std::size_t side = 16;
constexpr Extent first_pixel = {0, 0, 0};
constexpr Extent picture = {side, side, 1};
constexpr std::size_t padded_side = 32;
constexpr std::size_t padded_pitch = padded_side * word_size;

const char* const shift_source = R"(
kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  write_imageui(out, pixel, read_imageui(in, sampler, pixel + (int2)(1, 0)));
}
)";

Mem create_picture(const Rig& rig, cl_mem_flags flags = 0, void* host = nullptr, std::size_t pitch = 0) {
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = side;
  shape.image_height = side;
  shape.image_row_pitch = pitch;
  return CREATE(clCreateImage, rig.context, flags, &format, &shape, host);
}

void write_image(const Rig& rig, cl_mem image, const Extent& extent, const Words& pixels, std::size_t pitch = 0) {
  CALL(clEnqueueWriteImage, rig.queue, image, CL_TRUE, first_pixel.data(), extent.data(), pitch, 0, pixels.data(), 0,
       nullptr, nullptr);
}

Words read_image(const Rig& rig, cl_mem image, const Extent& extent = picture) {
  Words pixels(word_count);
  CALL(clEnqueueReadImage, rig.queue, image, CL_TRUE, first_pixel.data(), extent.data(), 0, 0, pixels.data(), 0,
       nullptr, nullptr);
  return pixels;
}

// Lays the rows out at `padded_pitch`, with junk between them.
Words with_padding(const Words& pixels) {
  Words padded = random_words(varied("other-padding") ? 9 : 8, side * padded_side);
  for (std::size_t row = 0; row < side; ++row) {
    std::copy_n(&pixels[row * side], side, &padded[row * padded_side]);
  }
  return padded;
}

void verify_shift(const Rig& rig, cl_mem in, const Words& pixels) {
  const bool black_border = varied("other-sampler");
  const Sampler sampler = CREATE(clCreateSampler, rig.context, CL_FALSE,
                                 black_border ? CL_ADDRESS_CLAMP : CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST);
  const Mem out = create_picture(rig, CL_MEM_WRITE_ONLY);
  const Kernel shift = rig.kernel("shift", shift_source);
  set_arguments(shift, in, out, sampler);
  CALL(clEnqueueNDRangeKernel, rig.queue, shift, 2, nullptr, picture.data(), nullptr, 0, nullptr, nullptr);

  Words expected(word_count);
  for (std::size_t i = 0; i < word_count; ++i) {
    const cl_uint border = black_border ? 0 : pixels[i];
    expected[i] = i % side == side - 1 ? border : pixels[i + 1];
  }
  verify("result", read_image(rig, out), expected);
}

void image_write() {
  const Rig rig;
  rig.require_images();
  const Words pixels = input_changed_by("changed");
  const Mem image = create_picture(rig, CL_MEM_READ_ONLY);
  write_image(rig, image, picture, with_padding(pixels), padded_pitch);
  verify_shift(rig, image, pixels);
}

void image_host_pointer() {
  const Rig rig;
  rig.require_images();
  const Words pixels = input_changed_by("changed");
  Words host = with_padding(pixels);
  const Mem image = create_picture(rig, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, host.data(), padded_pitch);
  verify_shift(rig, image, pixels);
}

// Calls `visit` with each row of the mapped picture and the index of its first pixel.
template <class Visit>
void map_rows(const Rig& rig, cl_mem image, cl_map_flags flags, Visit visit) {
  std::size_t pitch = 0;
  auto* mapped = static_cast<cl_uint*>(CREATE(clEnqueueMapImage, rig.queue, image, CL_TRUE, flags, first_pixel.data(),
                                              picture.data(), &pitch, nullptr, 0, nullptr, nullptr));
  for (std::size_t row = 0; row < side; ++row) {
    visit(mapped + row * pitch / word_size, row * side);
  }
  CALL(clEnqueueUnmapMemObject, rig.queue, image, mapped, 0, nullptr, nullptr);
}

void image_map() {
  const Rig rig;
  rig.require_images();
  const Words pixels = input_changed_by("changed");
  const Mem image = create_picture(rig);
  map_rows(rig, image, CL_MAP_WRITE_INVALIDATE_REGION,
           [&](cl_uint* row, std::size_t first) { std::copy_n(&pixels[first], side, row); });
  verify_shift(rig, image, pixels);

  Words seen(word_count);
  map_rows(rig, image, CL_MAP_READ, [&](cl_uint* row, std::size_t first) { std::copy_n(row, side, &seen[first]); });
  verify("mapped", seen, pixels);
  CALL(clFinish, rig.queue);
}

void image_copies() {
  const Rig rig;
  rig.require_images();
  const Words pixels = input_changed_by("changed");
  const Mem from = rig.buffer_of(pixels);
  const Mem first = create_picture(rig);
  const Mem second = create_picture(rig);
  const Mem to = rig.empty_buffer();
  const cl_uint color[] = {1, 2, 3, 4};
  const Extent top_half = {side, side / 2, 1};
  const Extent middle = {0, side / 2, 0};

  CALL(clEnqueueCopyBufferToImage, rig.queue, from, first, 0, first_pixel.data(), picture.data(), 0, nullptr, nullptr);
  CALL(clEnqueueFillImage, rig.queue, second, color, first_pixel.data(), picture.data(), 0, nullptr, nullptr);
  CALL(clEnqueueCopyImage, rig.queue, first, second, first_pixel.data(), middle.data(), top_half.data(), 0, nullptr,
       nullptr);
  CALL(clEnqueueCopyImageToBuffer, rig.queue, second, to, first_pixel.data(), picture.data(), 0, 0, nullptr, nullptr);

  Words expected(word_count, 0x04030201);
  std::copy_n(pixels.begin(), word_count / 2, &expected[word_count / 2]);
  verify("result", read(rig.queue, to), expected);
}

void image_shapes() {
  const Rig rig;
  rig.require_images();
  const Mem storage = rig.empty_buffer();
  const struct {
    const char* name;
    cl_mem_object_type type;
    Extent extent;
  } shapes[] = {
      {"1D", CL_MEM_OBJECT_IMAGE1D, {256, 1, 1}},
      {"1D over a buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER, {256, 1, 1}},
      {"1D array", CL_MEM_OBJECT_IMAGE1D_ARRAY, {64, 4, 1}},
      {"2D array", CL_MEM_OBJECT_IMAGE2D_ARRAY, {16, 8, 2}},
      {"3D", CL_MEM_OBJECT_IMAGE3D, {8, 8, 4}},
  };
  for (const auto& [name, type, extent] : shapes) {
    cl_image_desc shape{};
    shape.image_type = type;
    shape.image_width = extent[0];
    shape.image_height = extent[1];
    shape.image_depth = extent[2];
    shape.image_array_size = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? extent[1] : extent[2];
    shape.buffer = type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? *storage.address() : nullptr;
    const Mem image = CREATE(clCreateImage, rig.context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
    write_image(rig, image, extent, random_words(type));
    verify(name, read_image(rig, image, extent), random_words(type));
  }
  verify("the buffer under the image", read(rig.queue, storage), random_words(CL_MEM_OBJECT_IMAGE1D_BUFFER));
}

void image_deprecated_calls() {
  const Rig rig;
  rig.require_images();
  Words pixels = random_words(1);
  const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
  const Mem flat = CREATE(clCreateImage2D, rig.context, flags, &format, side, side, 0, pixels.data());
  const Mem deep = CREATE(clCreateImage3D, rig.context, flags, &format, 8, 8, 4, 0, 0, pixels.data());
  verify("2D", read_image(rig, flat), pixels);
  verify("3D", read_image(rig, deep, {8, 8, 4}), pixels);
}

void image_queries() {
  const Rig rig;
  rig.require_images();
  cl_uint count = 0;
  CALL(clGetSupportedImageFormats, rig.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  CALL(clGetSupportedImageFormats, rig.context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, count, formats.data(),
       nullptr);
  Words codes;
  for (const auto& [order, type] : formats) {
    codes.insert(codes.end(), {order, type});
  }
  print_checksum("formats", codes);

  const Mem image = create_picture(rig);
  for (const int name : {CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_ROW_PITCH, CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH}) {
    std::printf("image %#x: %zu\n", name, query<std::size_t>(clGetImageInfo, image, name));
  }
  const Sampler sampler = CREATE(clCreateSampler, rig.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR);
  CALL(clRetainSampler, sampler);
  CALL(clReleaseSampler, sampler);
  expect(query<cl_uint>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR, "it knows its filter");
  expect(query<cl_context>(clGetSamplerInfo, sampler, CL_SAMPLER_CONTEXT) == rig.context, "it knows its context");
}

const Registration images_registration = {
    {"image-write", image_write},     {"image-host-pointer", image_host_pointer},
    {"image-map", image_map},         {"image-copies", image_copies},
    {"image-shapes", image_shapes},   {"image-deprecated-calls", image_deprecated_calls},
    {"image-queries", image_queries},
};

}  // namespace
}  // namespace scenario

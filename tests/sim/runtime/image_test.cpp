// Images and samplers as the host sees them.

#include <array>
#include <numeric>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using Pixels = std::vector<cl_uint>;
using Triple = std::array<std::size_t, 3>;

constexpr cl_image_format one_word = {CL_R, CL_UNSIGNED_INT32};
constexpr Triple no_offset = {0, 0, 0};

cl_image_desc shape(cl_mem_object_type type, const Triple& extent, std::size_t row_pitch = 0,
                    std::size_t slice_pitch = 0, cl_mem parent = nullptr) {
  const std::size_t layers = extent[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
  return {type, extent[0], extent[1], extent[2], layers, row_pitch, slice_pitch, 0, 0, {parent}};
}

Pixels counting_pixels(std::size_t size) {
  Pixels pixels(size);
  std::iota(pixels.begin(), pixels.end(), 0);
  return pixels;
}

class Images : public SimulatorTest {
 protected:
  Mem image(const cl_image_desc& description, cl_mem_flags flags = 0, void* pointer = nullptr,
            const cl_image_format& format = one_word) {
    return CREATE(clCreateImage, context, flags, &format, &description, pointer);
  }
  cl_int image_error(const cl_image_desc& description, const cl_image_format& format = one_word) {
    return error_of(clCreateImage, context, 0, &format, &description, nullptr);
  }
  Pixels pixels_of(cl_mem source, const Triple& origin, const Triple& region) {
    Pixels pixels(region[0] * region[1] * region[2]);
    CALL(clEnqueueReadImage, queue, source, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0, nullptr,
         nullptr);
    return pixels;
  }
};

TEST_F(Images, OfEveryTypeFollowTheHostsPitches) {
  struct Case {
    cl_image_desc description;
    Triple origin;
    Triple region;
    Pixels expected;
    std::size_t mapped_slice_pitch;
  };
  const Case cases[] = {
      {shape(CL_MEM_OBJECT_IMAGE1D, {3, 9, 9}), {1, 0, 0}, {2, 1, 1}, {1, 2}, 0},
      {shape(CL_MEM_OBJECT_IMAGE1D_ARRAY, {3, 3, 9}, 16, 32), {2, 1, 0}, {1, 2, 1}, {10, 18}, 32},
      {shape(CL_MEM_OBJECT_IMAGE2D, {3, 3, 9}, 20), {1, 1, 0}, {2, 2, 1}, {6, 7, 11, 12}, 0},
      {shape(CL_MEM_OBJECT_IMAGE2D_ARRAY, {3, 2, 3}, 16, 48), {2, 0, 1}, {1, 2, 2}, {14, 18, 26, 30}, 48},
      {shape(CL_MEM_OBJECT_IMAGE3D, {3, 2, 3}, 16), {0, 1, 1}, {2, 1, 2}, {12, 13, 20, 21}, 32},
  };
  for (const auto& [description, origin, region, expected, mapped_slice_pitch] : cases) {
    Pixels host = counting_pixels(64);
    EXPECT_EQ(pixels_of(image(description, CL_MEM_COPY_HOST_PTR, host.data()), origin, region), expected);
    const Mem over = image(description, CL_MEM_USE_HOST_PTR, host.data());
    EXPECT_EQ(pixels_of(over, origin, region), expected);

    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 1;
    void* mapped = CREATE(clEnqueueMapImage, queue, over, CL_TRUE, CL_MAP_READ, origin.data(), region.data(),
                          &row_pitch, &slice_pitch, 0, nullptr, nullptr);
    EXPECT_EQ(mapped, &host[expected.front()]);
    EXPECT_EQ(slice_pitch, mapped_slice_pitch);
    CALL(clEnqueueUnmapMemObject, queue, over, mapped, 0, nullptr, nullptr);

    const cl_uint colour[4] = {99};
    Pixels filled = host;
    for (const cl_uint index : expected) {
      filled[index] = 99;
    }
    CALL(clEnqueueFillImage, queue, over, colour, origin.data(), region.data(), 0, nullptr, nullptr);
    mapped = CREATE(clEnqueueMapImage, queue, over, CL_TRUE, CL_MAP_READ, origin.data(), region.data(), &row_pitch,
                    &slice_pitch, 0, nullptr, nullptr);
    EXPECT_EQ(host, filled);
    CALL(clEnqueueUnmapMemObject, queue, over, mapped, 0, nullptr, nullptr);
    CALL(clFinish, queue);
  }
}

TEST_F(Images, AreCopiedBetweenTypesAndThroughBuffers) {
  const Mem source = buffer_of(counting_pixels(5));
  const Mem flat = image(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}));
  Pixels zeros(8);
  const Mem volume = image(shape(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}), CL_MEM_COPY_HOST_PTR, zeros.data());
  const Mem target = empty_buffer(32);
  const Triple square = {2, 2, 1};
  const Triple back = {0, 0, 1};
  const Triple cube = {2, 2, 2};
  CALL(clEnqueueCopyBufferToImage, queue, source, flat, 4, no_offset.data(), square.data(), 0, nullptr, nullptr);
  CALL(clEnqueueCopyImage, queue, flat, volume, no_offset.data(), back.data(), square.data(), 0, nullptr, nullptr);
  CALL(clEnqueueCopyImageToBuffer, queue, volume, target, no_offset.data(), cube.data(), 0, 0, nullptr, nullptr);
  EXPECT_EQ(read<cl_uint>(target), (Pixels{0, 0, 0, 0, 1, 2, 3, 4}));

  const auto copy = [&](cl_mem from, cl_mem to, const Triple& region) {
    return clEnqueueCopyImage(queue, from, to, no_offset.data(), no_offset.data(), region.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(copy(flat, flat, square), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(flat, volume, cube), CL_INVALID_VALUE);
  EXPECT_EQ(copy(flat, volume, {2, 0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copy(flat, source, square), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(copy(flat, image(shape(CL_MEM_OBJECT_IMAGE2D, square), 0, nullptr, {CL_R, CL_FLOAT}), square),
            CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(clEnqueueCopyImageToBuffer(queue, volume, target, no_offset.data(), cube.data(), 4, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Images, ShareTheBytesOfWhatTheyAreMadeFrom) {
  const Mem buffer = buffer_of(counting_pixels(32));
  const Mem line = image(shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, {32, 1, 1}, 0, 0, buffer));
  const Mem flat = image(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 64, 0, buffer), 0, nullptr, {CL_R, CL_FLOAT});
  const Mem depth = image(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 0, 0, flat), 0, nullptr, {CL_DEPTH, CL_FLOAT});
  EXPECT_EQ(pixels_of(line, {30, 0, 0}, {2, 1, 1}), (Pixels{30, 31}));
  EXPECT_EQ(pixels_of(depth, no_offset, {2, 2, 1}), (Pixels{0, 1, 16, 17}));
  EXPECT_EQ(query<cl_mem>(clGetImageInfo, flat, CL_IMAGE_BUFFER), buffer);

  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, {33, 1, 1}, 0, 0, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 1UL << 63U, 0, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE3D, {2, 2, 2}, 0, 0, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 8, 0, buffer)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 0, 0, flat), {CL_RGBA, CL_FLOAT}),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

TEST_F(Images, AreRefusedWithTheSpecifiedErrors) {
  const cl_image_desc small = shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1});
  EXPECT_EQ(image_error(small, {CL_RGB, CL_FLOAT}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(image_error(small, {CL_R, 0}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(image_error(small, {CL_Rx, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_BUFFER, {2, 2, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, {2, 1, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1}, 16)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {2, 0, 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE2D, {16385, 1, 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(image_error(shape(CL_MEM_OBJECT_IMAGE3D, {2048, 2048, 2048})), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_EQ(error_of(clCreateImage2D, context, 0, &one_word, 2, 2, 16, nullptr), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(error_of(clCreateImage3D, context, 0, &one_word, 2, 2, 1, 0, 0, nullptr), CL_INVALID_IMAGE_SIZE);
}

TEST_F(Images, CanBeMadeInEveryListedFormat) {
  std::vector<cl_image_format> formats(500);
  cl_uint count = 0;
  CALL(clGetSupportedImageFormats, context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D, 500, formats.data(),
       &count);
  ASSERT_GT(count, 60U);
  formats.resize(count);
  for (const cl_image_format& format : formats) {
    const Mem made = image(shape(CL_MEM_OBJECT_IMAGE2D, {3, 2, 1}), 0, nullptr, format);
    EXPECT_EQ(query<std::size_t>(clGetMemObjectInfo, made, CL_MEM_SIZE),
              6 * query<std::size_t>(clGetImageInfo, made, CL_IMAGE_ELEMENT_SIZE));
  }
}

TEST_F(Images, SamplersHaveDefaultsAndCheckTheirProperties) {
  const std::vector<cl_sampler_properties> linear = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Sampler sampler = CREATE(clCreateSamplerWithProperties, context, linear.data());
  EXPECT_EQ(query<cl_filter_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  EXPECT_EQ(query<cl_addressing_mode>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(query<cl_bool>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(query_list<cl_sampler_properties>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), linear);
  const cl_sampler_properties unknown[] = {CL_SAMPLER_CONTEXT, 1, 0};
  EXPECT_EQ(error_of(clCreateSamplerWithProperties, context, unknown), CL_INVALID_VALUE);
  EXPECT_EQ(error_of(clCreateSampler, context, CL_TRUE, CL_FILTER_LINEAR, CL_FILTER_LINEAR), CL_INVALID_VALUE);
}

}  // namespace
}  // namespace simtest

// Addressing and filtering, against a model that works on one texel at a time in doubles.

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tests/sim/images/image_rig.hpp"

namespace simtest {
namespace {

using Colour = Four<float>;
using Colours = std::vector<Colour>;

struct Mode {
  bool is_normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

std::vector<Mode> defined_modes() {
  std::vector<Mode> modes;
  for (const cl_filter_mode filter : {CL_FILTER_NEAREST, CL_FILTER_LINEAR}) {
    for (const cl_addressing_mode addressing : {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP}) {
      modes.insert(modes.end(), {{false, addressing, filter}, {true, addressing, filter}});
    }
    modes.insert(modes.end(), {{true, CL_ADDRESS_REPEAT, filter}, {true, CL_ADDRESS_MIRRORED_REPEAT, filter}});
  }
  return modes;
}

Colours numbered(const Shape& shape) {
  Colours colours(shape.texels());
  for (std::size_t index = 0; index < colours.size(); ++index) {
    const auto number = static_cast<float>(index + 1);
    colours[index] = {number, -number, static_cast<float>(index * index % 17), 1};
  }
  return colours;
}

// Sees the image as tiled, mirrored or stretched without end. Negative is the border.
long texel_along(long index, long size, cl_addressing_mode addressing) {
  const long in_two_tiles = (index % (2 * size) + 2 * size) % (2 * size);
  switch (addressing) {
    case CL_ADDRESS_REPEAT:
      return in_two_tiles % size;
    case CL_ADDRESS_MIRRORED_REPEAT:
      return std::min(in_two_tiles, 2 * size - 1 - in_two_tiles);
    case CL_ADDRESS_CLAMP_TO_EDGE:
      return std::clamp(index, 0L, size - 1);
    default:
      return index < size ? index : -1;
  }
}

Four<double> expected_sample(const Shape& shape, const Colours& texels, const Mode& mode, const Colour& at) {
  const bool is_linear = mode.filter == CL_FILTER_LINEAR;
  Four<double> sum{};
  for (unsigned corner = 0; corner < (is_linear ? 1U << shape.dimensions : 1); ++corner) {
    std::array<long, 3> index{};
    double weight = 1;
    for (std::size_t axis = 0; axis < shape.dimensions; ++axis) {
      const auto size = static_cast<long>(shape.size[axis]);
      const double distance = at[axis] * (mode.is_normalized ? static_cast<double>(size) : 1) - (is_linear ? 0.5 : 0);
      const double nearby = std::floor(distance) + (corner >> axis & 1U);
      index[axis] = texel_along(std::lround(nearby), size, mode.addressing);
      weight *= is_linear ? 1 - std::abs(distance - nearby) : 1;
    }
    if (const std::size_t axis = shape.dimensions; shape.is_array()) {
      index[axis] = std::clamp<long>(std::lrint(at[axis]), 0, static_cast<long>(shape.size[axis]) - 1);
    }
    for (std::size_t component = 0; component < 4 && std::ranges::min(index) >= 0; ++component) {
      sum[component] += weight * texels[index[0] + shape.size[0] * (index[1] + shape.size[1] * index[2])][component];
    }
  }
  return sum;
}

// Up to two images away on either side. Odd multiples of 1/256 are exact, and never on a boundary between texels.
Colours coordinates_around(const Shape& shape, bool is_normalized) {
  std::mt19937 random;
  Colours coordinates(200);
  for (Colour& at : coordinates) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float fraction = static_cast<float>(random() % 640 * 2 + 1) / 256 - 2;
      const float nearer = random() % 2 == 0 ? fraction : fraction - std::floor(fraction);
      at[axis] = nearer * (is_normalized && axis < shape.dimensions ? 1 : static_cast<float>(shape.size[axis]));
    }
  }
  return coordinates;
}

class Sampling : public ImageTest {
 protected:
  // `conversion` is applied to each of the coordinates.
  Colours sample(cl_mem source, const Shape& shape, const Mode& mode, const Colours& coordinates,
                 const std::string& conversion = "") {
    const Kernel sampling = kernel("kernel void sample(read_only " + shape.name +
                                       " image, sampler_t sampler, global float4* data) {"
                                       "  data[get_global_id(0)] = read_imagef(image, sampler, " +
                                       conversion + "(data[get_global_id(0)])." + shape.coordinates + ");}",
                                   "sample");
    const Sampler sampler = CREATE(clCreateSampler, context, mode.is_normalized, mode.addressing, mode.filter);
    const Mem data = buffer_of(coordinates);
    set_arguments(sampling, source, sampler, data);
    launch(sampling, {coordinates.size()});
    return read<Colour>(data);
  }

  Mem numbered_image(const Shape& shape) { return image(shape, {CL_RGBA, CL_FLOAT}, numbered(shape).data()); }

  void expect_model(const Shape& shape, const Mode& mode, const Colours& coordinates, const char* conversion = "") {
    SCOPED_TRACE(testing::Message() << shape.name << " " << mode.is_normalized << std::hex << " " << mode.addressing
                                    << " " << mode.filter);
    const Colours texels = numbered(shape);
    const Colours actual = sample(numbered_image(shape), shape, mode, coordinates, conversion);
    for (std::size_t index = 0; index < coordinates.size(); ++index) {
      const Four<double> expected = expected_sample(shape, texels, mode, coordinates[index]);
      for (std::size_t component = 0; component < 4; ++component) {
        ASSERT_NEAR(actual[index][component], expected[component], 1e-4) << testing::PrintToString(coordinates[index]);
      }
    }
  }
};

TEST_F(Sampling, EveryModeFollowsTheModelOnEveryShape) {
  for (const Shape& shape : every_shape()) {
    for (const Mode& mode : defined_modes()) {
      expect_model(shape, mode, coordinates_around(shape, mode.is_normalized));
    }
  }
}

TEST_F(Sampling, IntegerCoordinatesAreClamped) {
  for (const Shape& shape : every_shape()) {
    Colours coordinates = coordinates_around(shape, false);
    for (Colour& at : coordinates) {
      std::ranges::transform(at, at.begin(), [](float value) { return std::floor(value); });
    }
    expect_model(shape, {false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}, coordinates, "convert_int4");
    expect_model(shape, {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST}, coordinates, "convert_int4");
  }
}

TEST_F(Sampling, ALayerHalfwayBetweenTwoIsTheEvenOne) {
  expect_model(every_shape()[1], {false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST}, {{0, 0.5F}, {0, 1.5F}, {0, 2.5F}});
}

TEST_F(Sampling, TheBorderIsOpaqueWhereTheFormatHasNoAlpha) {
  const float value = 5;
  const Mode border{false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
  for (const auto& [order, alpha] :
       {std::pair<cl_channel_order, float>{CL_R, 1}, {CL_LUMINANCE, 1}, {CL_A, 0}, {CL_INTENSITY, 0}}) {
    EXPECT_EQ(sample(image(flat(1), {order, CL_FLOAT}, &value), flat(1), border, {{-1}})[0], (Colour{0, 0, 0, alpha}));
  }
}

TEST_F(Sampling, CoordinatesThatAreHugeOrNotNumbersGiveTheImagesOwnColours) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Shape shape = flat(3, 2);
  const Colours wild{{infinity, -infinity}, {std::nanf(""), 1}, {3e38F, 0x1p31F}, {-0x1p31F, std::nanf("")}, {-1e-30F}};
  for (const Mode& mode : defined_modes()) {
    for (const Colour& colour : sample(numbered_image(shape), shape, mode, wild)) {
      EXPECT_TRUE(colour[0] >= 0 && colour[0] <= 6 && colour[1] == -colour[0]) << testing::PrintToString(colour);
    }
  }
}

TEST_F(Sampling, SamplersMayBeConstantsInTheSource) {
  const Mem colours = empty_buffer(2 * sizeof(Colour));
  const Kernel sampling = kernel(R"(
      constant sampler_t outer = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
      float4 first(read_only image2d_t image, sampler_t sampler) { return read_imagef(image, sampler, (float2)(0)); }
      kernel void sample(read_only image2d_t image, global float4* colours) {
        const sampler_t inner = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
        colours[0] = first(image, outer);
        colours[1] = first(image, inner);
      })",
                                 "sample");
  const Mem source = numbered_image(flat(4));
  set_arguments(sampling, source, colours);
  launch(sampling, {1});
  EXPECT_EQ(read<Colour>(colours), (Colours{{2.5F, -2.5F, 4.5F, 1}, {1, -1, 0, 1}}));
}

TEST_F(Sampling, EveryShapeIsReadAndWrittenWithoutASampler) {
  for (const Shape& shape : every_shape()) {
    EXPECT_EQ(colours_of<float>(numbered_image(shape), shape), numbered(shape)) << shape.name;
    const Mem painted = image(shape, {CL_RGBA, CL_FLOAT});
    paint(painted, shape, numbered(shape));
    EXPECT_EQ(pixels_of(painted, shape), bytes_of(numbered(shape))) << shape.name;
  }
}

TEST_F(Sampling, OnlyTheWorkItemsThatWriteChangeTheImage) {
  const Shape shape = flat(64);
  Bytes pixels(shape.texels(), 9);
  const Mem target = image(shape, {CL_R, CL_UNSIGNED_INT8}, pixels.data());
  for_each_texel(shape, "write_only", "if (index % 20 != 3) write_imageui(image, at, (uint4)(index));", target,
                 nullptr);
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    pixels[index] = index % 20 != 3 ? index : 9;
  }
  EXPECT_EQ(pixels_of(target, shape), pixels);
}

TEST_F(Sampling, QueriesDescribeTheImage) {
  const auto answers = [&](const Shape& shape, const std::string& expression) {
    const Mem answer = empty_buffer(sizeof(Four<cl_uint>));
    for_each_texel(shape, "read_only", "if (index == 0) *colours = as_uint4((int4)(" + expression + "));",
                   image(shape, {CL_RG, CL_HALF_FLOAT}), answer);
    return read<Four<cl_uint>>(answer)[0];
  };
  EXPECT_EQ(answers(every_shape()[4], "get_image_dim(image)"), (Four<cl_uint>{17, 4, 3, 0}));
  EXPECT_EQ(answers(every_shape()[4], "get_image_width(image), get_image_height(image), get_image_depth(image), 0"),
            (Four<cl_uint>{17, 4, 3, 0}));
  EXPECT_EQ(answers(every_shape()[3], "get_image_dim(image), get_image_array_size(image), 0"),
            (Four<cl_uint>{18, 3, 4, 0}));
  EXPECT_EQ(answers(every_shape()[1],
                    "get_image_width(image), get_image_array_size(image), get_image_channel_order(image) == CLK_RG,"
                    "get_image_channel_data_type(image) == CLK_HALF_FLOAT"),
            (Four<cl_uint>{19, 3, 1, 1}));
}

TEST_F(Sampling, AnAccessOutsideTheImageIsAFinding) {
  const Shape shape = flat(4, 2);
  const Mem target = numbered_image(shape);
  EXPECT_FINDING(for_each_texel(shape, "write_only", "write_imagef(image, at + 1, (float4)(0));", target, nullptr),
                 "image");
  EXPECT_FINDING(sample(target, shape, {false, CL_ADDRESS_NONE, CL_FILTER_NEAREST}, {{4, 0}}), "image");
}

TEST_F(Sampling, ALinearFilterMayReachPastTheEdgeWithoutAddressing) {
  expect_model(flat(4, 2), {false, CL_ADDRESS_NONE, CL_FILTER_LINEAR}, {{0, 0}, {3.75F, 1}, {4, 2}});
}

}  // namespace
}  // namespace simtest

// What the bytes of each image format mean.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests/sim/images/image_rig.hpp"

namespace simtest {
namespace {

using Colour = Four<float>;
using Colours = std::vector<Colour>;

constexpr float float_infinity = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

class ImageFormats : public ImageTest {
 protected:
  // What a row of one channel holds after these values are written to it.
  template <class Stored, class Element>
  std::vector<Stored> stored(cl_channel_type type, const std::vector<Element>& values, const char* suffix = "f") {
    const Shape row = flat(values.size());
    const Mem target = image(row, {CL_R, type});
    std::vector<Four<Element>> colours(values.size());
    std::ranges::transform(values, colours.begin(), [](Element value) { return Four<Element>{value}; });
    paint(target, row, colours, suffix);
    std::vector<Stored> result(values.size());
    std::memcpy(result.data(), pixels_of(target, row).data(), result.size() * sizeof(Stored));
    return result;
  }

  [[nodiscard]] std::vector<cl_image_format> supported_formats() const {
    cl_uint count = 0;
    CALL(clGetSupportedImageFormats, context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &count);
    std::vector<cl_image_format> formats(count);
    CALL(clGetSupportedImageFormats, context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, count, formats.data(), nullptr);
    return formats;
  }
};

TEST_F(ImageFormats, APixelAndItsColourLeadToEachOther) {
  struct Example {
    cl_image_format format;
    Bytes pixel;
    Colour colour;
  };
  const Example examples[] = {
      {{CL_R, CL_UNORM_INT8}, {51}, {0.2F, 0, 0, 1}},
      {{CL_A, CL_UNORM_INT8}, {51}, {0, 0, 0, 0.2F}},
      {{CL_RG, CL_UNORM_INT8}, {51, 102}, {0.2F, 0.4F, 0, 1}},
      {{CL_RA, CL_UNORM_INT8}, {51, 102}, {0.2F, 0, 0, 0.4F}},
      {{CL_RGBA, CL_UNORM_INT8}, {51, 102, 153, 204}, {0.2F, 0.4F, 0.6F, 0.8F}},
      {{CL_BGRA, CL_UNORM_INT8}, {153, 102, 51, 204}, {0.2F, 0.4F, 0.6F, 0.8F}},
      {{CL_ARGB, CL_UNORM_INT8}, {204, 51, 102, 153}, {0.2F, 0.4F, 0.6F, 0.8F}},
      {{CL_ABGR, CL_UNORM_INT8}, {204, 153, 102, 51}, {0.2F, 0.4F, 0.6F, 0.8F}},
      {{CL_INTENSITY, CL_FLOAT}, {0, 0, 0x20, 0x40}, {2.5F, 2.5F, 2.5F, 2.5F}},
      {{CL_LUMINANCE, CL_UNORM_INT16}, {0x33, 0x33}, {0.2F, 0.2F, 0.2F, 1}},
      {{CL_RG, CL_SNORM_INT8}, {0x81, 0x7f}, {-1, 1, 0, 1}},
      {{CL_RG, CL_SNORM_INT16}, {0xff, 0xff, 0xff, 0x7f}, {-1.0F / 32767, 1, 0, 1}},
      {{CL_RGBA, CL_HALF_FLOAT}, {0, 0x3c, 0, 0xc1, 1, 0, 0, 0x7c}, {1, -2.5F, 0x1p-24F, float_infinity}},
      {{CL_RGB, CL_UNORM_SHORT_565}, {0x43, 0x08}, {1.0F / 31, 2.0F / 63, 3.0F / 31, 1}},
      {{CL_RGB, CL_UNORM_SHORT_555}, {0x43, 0x04}, {1.0F / 31, 2.0F / 31, 3.0F / 31, 1}},
      {{CL_RGB, CL_UNORM_INT_101010}, {3, 8, 0x10, 0}, {1.0F / 1023, 2.0F / 1023, 3.0F / 1023, 1}},
      {{CL_RGBA, CL_UNORM_INT_101010_2}, {0x0e, 0x20, 0x40, 0}, {1.0F / 1023, 2.0F / 1023, 3.0F / 1023, 2.0F / 3}},
      {{CL_sRGBA, CL_UNORM_INT8}, {0, 128, 255, 51}, {0, 0.2158605F, 1, 0.2F}},
      {{CL_sBGRA, CL_UNORM_INT8}, {255, 128, 0, 51}, {0, 0.2158605F, 1, 0.2F}},
  };
  for (const auto& [format, pixel, colour] : examples) {
    SCOPED_TRACE(testing::Message() << std::hex << format.image_channel_order << " " << format.image_channel_data_type);
    EXPECT_EQ(colours_of<float>(image(flat(1), format, pixel.data()), flat(1)), Colours{colour});

    const Mem filled = image(flat(1), format);
    const std::size_t origin[3] = {};
    CALL(clEnqueueFillImage, queue, filled, colour.data(), origin, flat(1).size.data(), 0, nullptr, nullptr);
    EXPECT_EQ(pixels_of(filled, flat(1)), pixel);
  }
}

// The rows are long enough for whole runs of pixels, and leave some over.
TEST_F(ImageFormats, EveryFormatKeepsWhatIsReadAndWrittenBack) {
  const Shape shape = flat(70, 4);
  Bytes pixels(shape.texels() * 16);
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    // No float is then a NaN, no signed channel is the second code for -1, and no unused bit is set.
    pixels[index] = (index * 7 + index / 61) % 64;
  }
  const std::vector<cl_image_format> formats = supported_formats();
  ASSERT_GT(formats.size(), 80U);
  for (const cl_image_format& format : formats) {
    if (format.image_channel_order == CL_DEPTH) {
      continue;
    }
    SCOPED_TRACE(testing::Message() << std::hex << format.image_channel_order << " " << format.image_channel_data_type);
    const cl_channel_type type = format.image_channel_data_type;
    const bool is_integer = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
    const char* suffix = !is_integer ? "f" : type <= CL_SIGNED_INT32 ? "i" : "ui";
    const Mem original = image(shape, format, pixels.data());
    const Mem copy = image(shape, format);
    paint(copy, shape, colours_of<cl_uint>(original, shape, suffix), suffix);
    EXPECT_EQ(pixels_of(copy, shape), pixels_of(original, shape));
  }
}

TEST_F(ImageFormats, NormalisedChannelsRoundToEvenAndSaturate) {
  EXPECT_EQ(stored<cl_uchar>(CL_UNORM_INT8,
                             std::vector{-0.1F, 0.5F, 0.499F, 1.5F, nan, float_infinity, -float_infinity, 2.5F / 255}),
            (Bytes{0, 128, 127, 255, 0, 255, 0, 2}));
  EXPECT_EQ(stored<cl_short>(CL_SNORM_INT16, std::vector{-2.0F, -0.5F, 0.5F, 2.0F, nan}),
            (std::vector<cl_short>{-32767, -16384, 16384, 32767, 0}));
  const cl_char lowest = -128;
  EXPECT_EQ(colours_of<float>(image(flat(1), {CL_R, CL_SNORM_INT8}, &lowest), flat(1))[0][0], -1);
}

TEST_F(ImageFormats, IntegerChannelsSaturateAndExtend) {
  EXPECT_EQ(stored<cl_char>(CL_SIGNED_INT8, std::vector{-129, -5, 127, 128}, "i"),
            (std::vector<cl_char>{-128, -5, 127, 127}));
  EXPECT_EQ(stored<cl_ushort>(CL_UNSIGNED_INT16, std::vector{65535U, 65536U, 0x80000000U, 7U}, "ui"),
            (std::vector<cl_ushort>{65535, 65535, 65535, 7}));
  const cl_short pixel[] = {-2, 3};
  EXPECT_EQ(colours_of<int>(image(flat(1), {CL_RG, CL_SIGNED_INT16}, pixel), flat(1), "i")[0],
            (Four<int>{-2, 3, 0, 1}));
  EXPECT_EQ(colours_of<int>(image(flat(1), {CL_RG, CL_UNSIGNED_INT16}, pixel), flat(1), "ui")[0],
            (Four<int>{65534, 3, 0, 1}));
}

TEST_F(ImageFormats, EverySrgbCodeFollowsTheCurve) {
  Bytes codes(256);
  std::iota(codes.begin(), codes.end(), 0);
  const Colours colours = colours_of<float>(image(flat(64), {CL_sRGBA, CL_UNORM_INT8}, codes.data()), flat(64));
  for (std::size_t code = 0; code < codes.size(); ++code) {
    const double level = static_cast<double>(code) / 255;
    const double linear = level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4);
    EXPECT_FLOAT_EQ(colours[code / 4][code % 4], code % 4 == 3 ? level : linear) << code;
  }
}

TEST_F(ImageFormats, HalfFunctionsConvertBothWays) {
  const Colours colours{{1, -2.5F, 1.0F / 3, 1e6F}};
  const Mem target = image(flat(1), {CL_RGBA, CL_FLOAT}, colours.data());
  for_each_texel(flat(1), "read_write", "write_imageh(image, at, read_imageh(image, at).yxzw);", target, nullptr);
  EXPECT_EQ(pixels_of(target, flat(1)), bytes_of(Colours{{-2.5F, 1, 0x1.554p-2F, float_infinity}}));
}

TEST_F(ImageFormats, ADepthIsAScalar) {
  const Shape shape{CL_MEM_OBJECT_IMAGE2D, "image2d_depth_t", "xy", {2, 1, 1}, 2};
  const std::vector<cl_ushort> depths{0x3333, 0xffff};
  const Mem target = image(shape, {CL_DEPTH, CL_UNORM_INT16}, depths.data());
  for_each_texel(shape, "read_write", "write_imagef(image, at, 1 - read_imagef(image, at));", target, nullptr);
  EXPECT_EQ(pixels_of(target, shape), bytes_of(std::vector<cl_ushort>{0xcccc, 0}));
}

}  // namespace
}  // namespace simtest

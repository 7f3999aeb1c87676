// What the simulator does with memory where a profile lets a mistake pass, or keeps a copy for the device.

#include <array>
#include <numeric>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using SignedWords = std::vector<cl_int>;
using Triple = std::array<std::size_t, 3>;

constexpr Triple corner{};
constexpr cl_image_format one_signed_word{CL_R, CL_SIGNED_INT32};

SignedWords counting_words(std::size_t count) {
  SignedWords words(count);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

Mem new_image(const Rig& rig, cl_mem_flags flags, const cl_image_format& format, const cl_image_desc& shape,
              void* pixels = nullptr) {
  return CREATE(clCreateImage, rig.context, flags, &format, &shape, pixels);
}

cl_image_desc plane(std::size_t width, std::size_t height, std::size_t row_pitch = 0) {
  return {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
}

// Ends with status 86 only if the part within the parent arrived, and the buffer made next to it is untouched.
void write_past_parent() {
  use_profile("rules.sub_buffer_in_range.action = 'skip'");
  const Rig rig;
  const Mem parent = rig.buffer_of(SignedWords(64));
  const Mem neighbour = rig.buffer_of(SignedWords(64));
  const cl_buffer_region region{128, 256};
  const Mem part = CREATE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const SignedWords ones(64, 1);
  CALL(clEnqueueWriteBuffer, rig.queue, part, CL_TRUE, 0, 256, ones.data(), 0, nullptr, nullptr);
  CALL(clEnqueueFillBuffer, rig.queue, part, ones.data(), 4, 0, 256, 0, nullptr, nullptr);
  void* mapped = clEnqueueMapBuffer(rig.queue, part, CL_TRUE, CL_MAP_WRITE, 0, 256, 0, nullptr, nullptr, nullptr);
  std::fill_n(static_cast<cl_int*>(mapped), 64, 2);
  CALL(clEnqueueUnmapMemObject, rig.queue, part, mapped, 0, nullptr, nullptr);
  if (rig.read<cl_int>(parent).back() != 2 || rig.read<cl_int>(neighbour) != SignedWords(64)) {
    std::abort();
  }
}

TEST(LenientMemory, ATransferPastASubBuffersParentIsCutShortAndReported) {
  EXPECT_FINDING(write_past_parent(), "clEnqueueWriteBuffer reaches 128 bytes past the end of its sub-buffer's parent");
}

TEST(LenientMemory, ABufferTooLargeForAnyAddressesIsMadeButNeverUsed) {
  constexpr const char* profile = R"(
    behaviours.allocates_at_first_use = true
    rules.buffer_within_max_allocation.action = "skip"
    rules.memory_fits_device.action = "skip")";
  expect_under_profile(profile, [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem vast = rig.empty_buffer(SIZE_MAX);
    const cl_buffer_region region{0, 4};
    const Mem part = CREATE(clCreateSubBuffer, vast, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl_int word = 0;
    for (const Mem& buffer : {std::cref(vast), std::cref(part)}) {
      EXPECT_EQ(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr),
                CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
  });
}

TEST(LenientMemory, AnImageLargerThanItsBufferLeavesOtherMemoryAlone) {
  expect_under_profile("rules.image_within_parent.action = 'skip'", [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem parent = rig.buffer_of(SignedWords(32));
    const Mem neighbour = rig.buffer_of(SignedWords(32));
    const Mem image =
        new_image(rig, 0, one_signed_word, {CL_MEM_OBJECT_IMAGE1D_BUFFER, 64, 0, 0, 0, 0, 0, 0, 0, {parent}});
    const cl_int4 colour{{5}};
    const Triple whole{64, 1, 1};
    CALL(clEnqueueFillImage, rig.queue, image, &colour, corner.data(), whole.data(), 0, nullptr, nullptr);
    EXPECT_EQ(rig.read<cl_int>(neighbour), SignedWords(32));
  });
}

TEST(LenientMemory, AMisalignedFillCoversWholePatterns) {
  expect_under_profile("rules.fill_aligned_to_pattern.action = 'skip'", [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem buffer = rig.buffer_of(SignedWords(4));
    const cl_int pattern = 0x01020304;
    CALL(clEnqueueFillBuffer, rig.queue, buffer, &pattern, sizeof pattern, 6, 10, 0, nullptr, nullptr);
    EXPECT_EQ(rig.read<cl_int>(buffer), (SignedWords{0, pattern, pattern, 0}));
  });
}

// The expected values in these two are those of an H100.
TEST(TextureUnits, RoundWritesCoarsely) {
  expect_under_profile("[behaviours]\nnormalized_write_extra_bits = 4\nimage_halves_round_to_zero = true", [] {
    const Rig rig;
    using Codes = std::array<cl_ushort, 4>;
    const auto stored = [&](cl_channel_type type, cl_float4 colour) {
      const Mem image = new_image(rig, 0, {CL_RGBA, type}, plane(1, 1));
      const Triple whole{1, 1, 1};
      Codes codes{};
      CALL(clEnqueueFillImage, rig.queue, image, &colour, corner.data(), whole.data(), 0, nullptr, nullptr);
      CALL(clEnqueueReadImage, rig.queue, image, CL_TRUE, corner.data(), whole.data(), 0, 0, codes.data(), 0, nullptr,
           nullptr);
      return codes;
    };
    EXPECT_EQ(stored(CL_UNORM_INT16, {{0.5F, 0.9F, -0.5F, 70000}}), (Codes{32767, 58981, 0, 65535}));
    EXPECT_EQ(stored(CL_SNORM_INT16, {{0.5F, 0.002F, -0.5F, 0.1F}}), (Codes{16383, 65, 49153, 3277}));
    EXPECT_EQ(stored(CL_HALF_FLOAT, {{0.3F, 1.0009F, -0.1F, 70000}}), (Codes{13516, 15360, 44646, 31743}));
  });
}

TEST(TextureUnits, FilterBytesInFixedPoint) {
  expect_under_profile("[behaviours]\nfilter_weight_bits = 8\nfiltered_byte_bits = 16", [] {
    const Rig rig;
    std::array<cl_uchar, 4> bytes{0, 255, 10, 77};
    const Mem image = new_image(rig, CL_MEM_COPY_HOST_PTR, {CL_R, CL_UNORM_INT8}, plane(4, 1), bytes.data());
    const Mem places = rig.buffer_of<float>({0.8F, 1, 1.25F, 2, 2.5F, 2.8F, 3});
    const Kernel kernel = rig.kernel(R"(
      kernel void k(read_only image2d_t in, global float* at) {
        const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
        at[get_global_id(0)] = read_imagef(in, sampler, (float2)(at[get_global_id(0)], 0.5f)).x;
      })",
                                     "k");
    set_arguments(kernel, image, places);
    rig.launch(kernel, {7});
    EXPECT_EQ(rig.read<float>(places), (std::vector<float>{0.30078584F, 0.500007629F, 0.749996185F, 0.519615471F,
                                                           0.0392156877F, 0.118242159F, 0.170595869F}));
  });
}

TEST(DeviceCopies, AMapOfAShadowedImageMovesOnlyItsOwnPixels) {
  expect_under_profile("behaviours.host_pointer_sharing_alignment = 0", [] {
    const Rig rig;
    SignedWords array = counting_words(9);
    const Mem image = new_image(rig, CL_MEM_USE_HOST_PTR, one_signed_word, plane(2, 3, 12), array.data());
    const cl_int4 colour{{-1}};
    const Triple whole{2, 3, 1};
    CALL(clEnqueueFillImage, rig.queue, image, &colour, corner.data(), whole.data(), 0, nullptr, nullptr);
    CALL(clFinish, rig.queue);
    EXPECT_EQ(array, counting_words(9));
    const Triple origin{1, 1, 0};
    const Triple column{1, 2, 1};
    std::size_t pitch = 0;
    EXPECT_EQ(clEnqueueMapImage(rig.queue, image, CL_TRUE, CL_MAP_READ, origin.data(), column.data(), &pitch, nullptr,
                                0, nullptr, nullptr, nullptr),
              &array[4]);
    EXPECT_EQ(array, (SignedWords{0, 1, 2, 3, -1, 5, 6, -1, 8}));
  });
}

TEST(DeviceCopies, ABufferOverCoarseSvmUsesTheDevicesCopy) {
  expect_under_profile("behaviours.coarse_svm_is_copied = true", [] {
    const Rig rig;
    auto* words = static_cast<cl_int*>(clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 8, 0));
    CALL(clEnqueueSVMMap, rig.queue, CL_TRUE, CL_MAP_WRITE, words, 8, 0, nullptr, nullptr);
    words[1] = 10;
    CALL(clEnqueueSVMUnmap, rig.queue, words, 0, nullptr, nullptr);
    const Mem buffer = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, 4, words + 1);
    const Kernel kernel = rig.kernel("kernel void k(global int* data) { *data += 1; }", "k");
    set_arguments(kernel, buffer);
    rig.launch(kernel, {1});
    EXPECT_EQ(words[1], 10);
    CALL(clEnqueueSVMMap, rig.queue, CL_TRUE, CL_MAP_READ, words, 8, 0, nullptr, nullptr);
    EXPECT_EQ(words[1], 11);
  });
}

TEST(ListedFormats, ComeInTheProfilesOrderForEachAccess) {
  constexpr const char* profile = R"(
    [[devices]]
    image_formats = ["CL_RGBA CL_FLOAT", "CL_A CL_FLOAT CL_MEM_READ_ONLY", "CL_RG CL_FLOAT CL_MEM_OBJECT_IMAGE3D",
                     "0x10B0 CL_FLOAT", "CL_RA CL_FLOAT unlisted"])";
  expect_under_profile(profile, [] {
    const Rig rig;
    const auto orders = [&](cl_mem_flags flags) {
      std::array<cl_image_format, 8> formats{};
      cl_uint count = 0;
      CALL(clGetSupportedImageFormats, rig.context, flags, CL_MEM_OBJECT_IMAGE2D, 8, formats.data(), &count);
      std::vector<cl_channel_order> found(count);
      std::transform(formats.begin(), formats.begin() + count, found.begin(),
                     [](const cl_image_format& format) { return format.image_channel_order; });
      return found;
    };
    EXPECT_EQ(orders(CL_MEM_READ_ONLY), (std::vector<cl_channel_order>{CL_RGBA, CL_A, CL_R}));
    EXPECT_EQ(orders(CL_MEM_READ_WRITE), (std::vector<cl_channel_order>{CL_RGBA, CL_R}));
    EXPECT_NO_THROW(std::ignore = new_image(rig, 0, {CL_RA, CL_FLOAT}, plane(1, 1)));
  });
}

void launch_with_format_that_is_not_simulated() {
  use_profile("[[devices]]\nimage_formats = ['CL_RGB CL_FLOAT']");
  const Rig rig;
  const Mem image = new_image(rig, 0, {CL_RGB, CL_FLOAT}, plane(1, 1));
  const Kernel kernel = rig.kernel("kernel void k(read_only image2d_t in) {}", "k");
  set_arguments(kernel, image);
  clEnqueueTask(rig.queue, kernel, 0, nullptr, nullptr);
  std::exit(0);
}

TEST(ListedFormats, OneThatIsNotSimulatedStopsALaunch) {
  EXPECT_EXIT(launch_with_format_that_is_not_simulated(), testing::ExitedWithCode(125),
              "the image format CL_RGB with CL_FLOAT is not simulated");
}

}  // namespace
}  // namespace simtest

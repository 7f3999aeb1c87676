#include <CL/cl_ext.h>

#include <numeric>

#include "tests/sim/vendor_code/snippet.hpp"

namespace simtest {
namespace {

using Word = std::uint32_t;

std::string device() {
  return with_extensions(R"("cl_intel_subgroups", "cl_intel_subgroups_short", "cl_intel_subgroups_char",
                            "cl_intel_subgroups_long", "cl_intel_required_subgroup_size")") +
         "CL_DEVICE_SUB_GROUP_SIZES_INTEL = [8, 16, 32]\n";
}

constexpr const char* eight_lanes = "__attribute__((intel_reqd_sub_group_size(8))) ";

TEST(IntelSubGroups, ShufflesJoinTwoValues) {
  expect_under_profile(device(), [] {
    expect_results({"r = intel_sub_group_shuffle_down((uint4)(x), (uint4)(x + 100), 3).w;"},
                   [](Word x) { return x % 16 < 13 ? x + 3 : x - 13 + 100; });
    expect_results({"r = intel_sub_group_shuffle_up((float)x + 100, (float)x, 3);", eight_lanes},
                   [](Word x) { return x % 8 >= 3 ? x - 3 : x + 5 + 100; });
    expect_results({"r = intel_sub_group_shuffle_xor((char2)(x), 1).y + intel_sub_group_reduce_add((ushort)1);"},
                   [](Word x) { return (x ^ 1) + 16; });
  });
}

TEST(IntelSubGroups, BlocksInBuffersAreStridedByTheSubGroup) {
  expect_under_profile(device(), [] {
    expect_results({"r = intel_sub_group_block_read4(data + 4).z;"}, [](Word x) { return data_at(4 + 32 + x % 16); });
    expect_results({"r = intel_sub_group_block_read_ul2((global ulong*)data).y >> 32;", eight_lanes},
                   [](Word x) { return data_at(2 * (8 + x % 8) + 1); });
    expect_results({"intel_sub_group_block_write2(data + 32 * get_sub_group_id(), (uint2)(x, x + 100));"
                    "barrier(CLK_GLOBAL_MEM_FENCE); r = data[x];"},
                   [](Word x) { return x / 32 * 16 + x % 16 + (x % 32 < 16 ? 0 : 100); });
  });
}

TEST(IntelSubGroups, BlocksInImagesAreBytesAndClampToWords) {
  expect_under_profile(device(), [] {
    const Rig rig;
    constexpr std::size_t width = 32;
    std::vector<std::uint8_t> pixels(width * 2);
    std::iota(pixels.begin(), pixels.end(), 0);
    const cl_image_format format{CL_R, CL_UNORM_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = width;
    shape.image_height = 2;
    const Mem from = CREATE(clCreateImage, rig.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
    const Mem to = CREATE(clCreateImage, rig.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
    const Kernel kernel = rig.kernel(std::string(eight_lanes) + R"(
        kernel void k(read_only image2d_t from, write_only image2d_t to) {
          intel_sub_group_block_write2(to, (int2)(0, 0), intel_sub_group_block_read2(from, (int2)(8, 1)));
          intel_sub_group_block_write_uc(to, (int2)(28, 0), 99);
        })",
                                     "k");
    set_arguments(kernel, from, to);
    rig.launch(kernel, {8}, {8});

    const Sizes origin{0, 0, 0};
    const Sizes region{width, 2, 1};
    CALL(clEnqueueReadImage, rig.queue, to, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0, nullptr,
         nullptr);
    for (std::size_t index = 0; index < pixels.size(); ++index) {
      const std::size_t x = index % width;
      const std::size_t copied = width + (x < 24 ? x + 8 : 28 + x % 4);
      EXPECT_EQ(pixels[index], index >= 28 && index < width ? 99 : copied) << index;
    }
  });
}

TEST(IntelSubGroups, EachKernelHasTheSizeThatItRequires) {
  expect_under_profile(device(), [] {
    const Rig rig;
    const Program program = rig.build(R"(
        void count(global uint* out) { out[get_global_id(0)] = sub_group_reduce_add(1u); }
        __attribute__((intel_reqd_sub_group_size(8))) kernel void k8(global uint* out) { count(out); }
        __attribute__((intel_reqd_sub_group_size(32))) kernel void k32(global uint* out) { count(out); }
        kernel void k16(global uint* out) { count(out); })");
    for (const Word width : {8, 32, 16}) {
      const Kernel kernel = CREATE(clCreateKernel, program, ("k" + std::to_string(width)).c_str());
      const Mem out = rig.empty_buffer(64 * sizeof(Word));
      set_arguments(kernel, out);
      rig.launch(kernel, {64}, {64});
      EXPECT_EQ(rig.read<Word>(out), std::vector<Word>(64, width));

      const std::size_t group = 64;
      std::size_t answer = 0;
      CALL(clGetKernelSubGroupInfo, kernel, rig.device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof group, &group,
           sizeof answer, &answer, nullptr);
      EXPECT_EQ(answer, width);
      CALL(clGetKernelSubGroupInfo, kernel, rig.device, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, nullptr,
           sizeof answer, &answer, nullptr);
      EXPECT_EQ(answer, width == 16 ? 0 : width);
    }
    expect_build_error({"", "__attribute__((intel_reqd_sub_group_size(64))) "}, "requires sub-groups of 64");
  });
}

TEST(IntelSubGroups, NeedTheExtension) {
  expect_under_profile("", [] {
    expect_build_error({"r = intel_sub_group_shuffle(x, 0);"}, "intel_sub_group_shuffle");
    expect_results({"r = get_max_sub_group_size();", eight_lanes, "-cl-std=CL3.0"}, [](Word /*x*/) { return 16; });
  });
}

}  // namespace
}  // namespace simtest

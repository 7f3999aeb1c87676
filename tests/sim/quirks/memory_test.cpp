#include <array>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

constexpr std::size_t gib = std::size_t{1} << 30U;
constexpr std::array<std::size_t, 3> corner{};
constexpr std::array<std::size_t, 3> one_pixel{1, 1, 1};

void increment(const Rig& rig, const Mem& buffer) {
  const Kernel kernel = rig.kernel("kernel void k(global int* data) { data[0] += 1; }", "k");
  set_arguments(kernel, buffer);
  rig.launch(kernel, {1});
}

cl_int write_word(const Rig& rig, cl_mem buffer, std::size_t offset = 0) {
  const cl_int word = 7;
  return clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, offset, sizeof word, &word, 0, nullptr, nullptr);
}

cl_int* map(const Rig& rig, cl_mem buffer, cl_map_flags flags) {
  cl_int status = CL_SUCCESS;
  void* mapped = clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, flags, 0, sizeof(cl_int), 0, nullptr, nullptr, &status);
  EXPECT_EQ(status, CL_SUCCESS);
  return static_cast<cl_int*>(mapped);
}

// Whether the array has a kernel's write before any map. It must have it after one.
bool shares(const Rig& rig, cl_int* array, std::size_t size) {
  *array = 10;
  const Mem buffer = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, size, array);
  increment(rig, buffer);
  const bool is_shared = *array == 11;
  EXPECT_EQ(map(rig, buffer, CL_MAP_READ), array);
  EXPECT_EQ(*array, 11);
  return is_shared;
}

cl_image_desc plane(std::size_t side) { return {CL_MEM_OBJECT_IMAGE2D, side, side, 0, 0, 0, 0, 0, 0, {}}; }

TEST(MemoryQuirks, ALazyBufferFailsAtItsFirstUse) {
  expect_with_quirk("nvidia.lazy-allocation", [] {
    const Rig rig;
    std::vector<Mem> buffers;
    while (buffers.size() < 5) {
      buffers.push_back(rig.empty_buffer(gib));
    }
    for (std::size_t index = 0; index < 4; ++index) {
      EXPECT_EQ(write_word(rig, buffers[index]), CL_SUCCESS);
    }
    EXPECT_EQ(write_word(rig, buffers.back()), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const Kernel kernel = rig.kernel("kernel void k(global int* data) {}", "k");
    set_arguments(kernel, buffers.back());
    EXPECT_EQ(clEnqueueTask(rig.queue, kernel, 0, nullptr, nullptr), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_EQ(clSVMAlloc(rig.context, CL_MEM_READ_WRITE, gib, 0), nullptr);
    buffers.erase(buffers.begin());
    EXPECT_EQ(write_word(rig, buffers.back()), CL_SUCCESS);
  });
}

TEST(MemoryQuirks, AMisalignedSubBufferWorks) {
  expect_with_quirk("nvidia.misaligned-sub-buffer-accepted", [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem parent = rig.buffer_of<cl_int>({1, 2, 3});
    const cl_buffer_region region{4, 4};
    increment(rig, CREATE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
    EXPECT_EQ(rig.read<cl_int>(parent), (std::vector<cl_int>{1, 3, 3}));
  });
}

TEST(MemoryQuirks, AUsedHostPointerIsShadowed) {
  expect_with_quirk("nvidia.use-host-ptr-shadow-copy", [] {
    alignas(4096) cl_int array[1024] = {};
    EXPECT_FALSE(shares(Rig(), array, sizeof array));
  });
}

TEST(MemoryQuirks, EachMapIsAnotherCopy) {
  expect_with_quirk("nvidia.repeat-map-new-pointer", [] {
    turn_off_check("maps");
    const Rig rig;
    const Mem buffer = rig.buffer_of<cl_int>({5});
    const cl_int* first = map(rig, buffer, CL_MAP_READ);
    cl_int* second = map(rig, buffer, CL_MAP_WRITE);
    EXPECT_NE(first, second);
    *second += 1;
    EXPECT_EQ(rig.read<cl_int>(buffer)[0], 5);
    CALL(clEnqueueUnmapMemObject, rig.queue, buffer, second, 0, nullptr, nullptr);
    EXPECT_EQ(rig.read<cl_int>(buffer)[0], 6);
    EXPECT_EQ(*first, 5);
  });
}

TEST(MemoryQuirks, PinnedBuffersCountTwice) {
  expect_with_quirk("amd.pinned-buffers-cost-double", [] {
    const Rig rig;
    const Mem pinned = rig.empty_buffer(gib, CL_MEM_ALLOC_HOST_PTR);
    const Mem plain = rig.empty_buffer(gib);
    EXPECT_EQ(error_of(clCreateBuffer, rig.context, CL_MEM_ALLOC_HOST_PTR, gib, nullptr),
              CL_MEM_OBJECT_ALLOCATION_FAILURE);
    EXPECT_EQ(write_word(rig, rig.empty_buffer(gib)), CL_SUCCESS);
  });
}

TEST(MemoryQuirks, UnmappingSvmNeedsAMap) {
  expect_with_quirk("intel.svm-unmap-without-map", [] {
    const Rig rig;
    void* pointer = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0);
    EXPECT_EQ(clEnqueueSVMUnmap(rig.queue, pointer, 0, nullptr, nullptr), CL_INVALID_VALUE);
    CALL(clEnqueueSVMMap, rig.queue, CL_TRUE, CL_MAP_READ, pointer, 64, 0, nullptr, nullptr);
    EXPECT_EQ(clEnqueueSVMUnmap(rig.queue, pointer, 0, nullptr, nullptr), CL_SUCCESS);
  });
}

TEST(MemoryQuirks, SharingNeedsWholeCacheLines) {
  expect_with_quirk("intel.neo-zero-copy-needs-alignment", [] {
    const Rig rig;
    alignas(64) cl_int array[32] = {};
    EXPECT_TRUE(shares(rig, array, 64));
    EXPECT_FALSE(shares(rig, array + 1, 64));
    EXPECT_FALSE(shares(rig, array, 68));
  });
}

TEST(MemoryQuirks, AFlagLiftsTheCapOfFourGibibytes) {
  expect_under_profile(
      "quirks = ['intel.neo-4gb-allocation-cap']\n[[devices]]\nCL_DEVICE_GLOBAL_MEM_SIZE = 0x400000000", [] {
        const Rig rig;
        constexpr cl_mem_flags unrestricted = 1U << 23U;
        EXPECT_EQ(rig.device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), 4 * gib);
        EXPECT_EQ(error_of(clCreateBuffer, rig.context, CL_MEM_READ_WRITE, 5 * gib, nullptr), CL_INVALID_BUFFER_SIZE);
        EXPECT_EQ(write_word(rig, rig.empty_buffer(5 * gib, unrestricted), 4 * gib), CL_SUCCESS);
      });
}

TEST(MemoryQuirks, UnmappingChecksThePointer) {
  expect_with_quirk("intel.beignet-unmap-checks-pointer", [] {
    const Rig rig;
    cl_int own = 0;
    EXPECT_EQ(clEnqueueUnmapMemObject(rig.queue, rig.empty_buffer(4), &own, 0, nullptr, nullptr), CL_INVALID_VALUE);
  });
}

TEST(MemoryQuirks, AnOversizeBufferIsCreated) {
  expect_with_quirk("apple.oversize-buffer-accepted", [] {
    turn_off_check("portability");
    const Rig rig;
    EXPECT_EQ(write_word(rig, rig.empty_buffer(2 * gib), gib), CL_SUCCESS);
  });
}

TEST(MemoryQuirks, SomeFormatsWithOneChannelAreMissing) {
  expect_with_quirk("apple.m2-single-channel-formats", [] {
    const Rig rig;
    const auto status_for = [&](const cl_image_format& format) {
      const cl_image_desc shape = plane(4);
      cl_int status = CL_SUCCESS;
      clCreateImage(rig.context, CL_MEM_READ_ONLY, &format, &shape, nullptr, &status);
      return status;
    };
    EXPECT_EQ(status_for({CL_LUMINANCE, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    EXPECT_EQ(status_for({CL_INTENSITY, CL_UNORM_INT8}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
    EXPECT_EQ(status_for({CL_INTENSITY, CL_FLOAT}), CL_SUCCESS);
    EXPECT_EQ(status_for({CL_R, CL_UNORM_INT8}), CL_SUCCESS);
  });
}

TEST(MemoryQuirks, OnlyAllocatedHostMemoryIsShared) {
  expect_with_quirk("arm.mali-use-host-ptr-copies", [] {
    turn_off_check("maps");
    const Rig rig;
    alignas(4096) cl_int array[1024] = {};
    EXPECT_FALSE(shares(rig, array, sizeof array));
    const Mem allocated =
        CREATE(clCreateBuffer, rig.context, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, array + 1);
    const cl_int* mapped = map(rig, allocated, CL_MAP_READ);
    increment(rig, allocated);
    EXPECT_EQ(*mapped, 1);
  });
}

TEST(MemoryQuirks, TheFlagForFormatQueriesMakesNoBuffer) {
  expect_with_quirk("arm.mali-kernel-read-write-flag-refused", [] {
    EXPECT_EQ(error_of(clCreateBuffer, Rig().context, CL_MEM_KERNEL_READ_AND_WRITE, 4, nullptr), CL_INVALID_VALUE);
  });
}

TEST(MemoryQuirks, AnArrayOfOneLayerLosesWrites) {
  expect_with_quirk("qualcomm.one-layer-image-array-zeros", [] {
    const Rig rig;
    const Kernel kernel =
        rig.kernel("kernel void k(write_only image2d_array_t out) { write_imagei(out, (int4)0, (int4)9); }", "k");
    const auto written_with = [&](std::size_t layers) {
      const cl_image_format format{CL_R, CL_SIGNED_INT32};
      const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D_ARRAY, 4, 4, 0, layers, 0, 0, 0, 0, {}};
      std::vector<cl_int> zeros(16 * layers);
      const Mem image = CREATE(clCreateImage, rig.context, CL_MEM_COPY_HOST_PTR, &format, &shape, zeros.data());
      set_arguments(kernel, image);
      rig.launch(kernel, {1});
      cl_int pixel = -1;
      CALL(clEnqueueReadImage, rig.queue, image, CL_TRUE, corner.data(), one_pixel.data(), 0, 0, &pixel, 0, nullptr,
           nullptr);
      return pixel;
    };
    EXPECT_EQ(written_with(1), 0);
    EXPECT_EQ(written_with(2), 9);
  });
}

TEST(MemoryQuirks, OversizeBuffersAndImagesAreCreated) {
  expect_with_quirk("qualcomm.oversize-allocation-accepted", [] {
    turn_off_check("portability");
    const Rig rig;
    EXPECT_EQ(write_word(rig, rig.empty_buffer(2 * gib), gib), CL_SUCCESS);
    const cl_image_format format{CL_RGBA, CL_HALF_FLOAT};
    const cl_image_desc shape = plane(16384);
    const Mem image = CREATE(clCreateImage, rig.context, CL_MEM_READ_WRITE, &format, &shape, nullptr);
    EXPECT_EQ(query<std::size_t>(clGetMemObjectInfo, image, CL_MEM_SIZE), 2 * gib);
  });
}

TEST(MemoryQuirks, ANewBufferHoldsWhatAReleasedOneDid) {
  expect_with_quirk("pocl.new-buffers-not-zero", [] {
    const Rig rig;
    EXPECT_EQ(write_word(rig, rig.empty_buffer(1000)), CL_SUCCESS);
    EXPECT_EQ(rig.read<cl_int>(rig.empty_buffer(1000))[0], 7);
  });
}

}  // namespace
}  // namespace simtest

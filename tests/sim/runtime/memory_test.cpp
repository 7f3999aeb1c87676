// Buffers and shared virtual memory.

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <random>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using Bytes = std::vector<cl_uchar>;
using Triple = std::array<std::size_t, 3>;

constexpr std::size_t huge = SIZE_MAX;

Bytes counting(std::size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

class Buffers : public SimulatorTest {
 protected:
  static Mem part_of(cl_mem parent, cl_buffer_region region, cl_mem_flags flags = 0) {
    return CREATE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  static cl_int part_error(cl_mem parent, cl_buffer_region region, cl_mem_flags flags = 0) {
    return error_of(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  cl_int read_into(cl_mem buffer, std::size_t offset, std::size_t size, void* pointer) {
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, pointer, 0, nullptr, nullptr);
  }
  void* map(cl_mem buffer, cl_map_flags flags, std::size_t offset, std::size_t size) {
    return CREATE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr, nullptr);
  }
  cl_int map_error(cl_mem buffer, cl_map_flags flags, std::size_t offset, std::size_t size) {
    return error_of(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, offset, size, 0, nullptr, nullptr);
  }
};

TEST_F(Buffers, AreRefusedWithTheSpecifiedErrors) {
  char host[4] = {};
  const auto error = [&](cl_mem_flags flags, std::size_t size, void* pointer) {
    return error_of(clCreateBuffer, context, flags, size, pointer);
  };
  EXPECT_EQ(error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, host), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_SVM_ATOMICS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(0, device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) + 1, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(0, 4, host), CL_INVALID_HOST_PTR);
  const cl_mem_properties unknown[] = {1, 1, 0};
  EXPECT_EQ(error_of(clCreateBufferWithProperties, context, unknown, 0, 4, nullptr), CL_INVALID_PROPERTY);
}

TEST_F(Buffers, NeverShowWhatAnEarlierOneHeld) {
  for (const std::size_t size : {1, 128, 5000, 131'072, 131'073, 5'000'000}) {
    const Bytes junk = read<cl_uchar>(empty_buffer(size));
    std::ignore = buffer_of(Bytes(size, 0x0b));
    const Bytes fresh = read<cl_uchar>(empty_buffer(size));
    EXPECT_EQ(std::memcmp(fresh.data(), junk.data(), size), 0) << size;
  }
}

TEST_F(Buffers, TransfersStayWithinThem) {
  const Mem buffer = buffer_of(counting(16));
  Bytes host(16);
  EXPECT_EQ(read_into(buffer, 16, 0, host.data()), CL_SUCCESS);
  EXPECT_EQ(read_into(buffer, 13, 4, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(read_into(buffer, huge, 2, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(read_into(buffer, 2, huge, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(read_into(buffer, 0, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read_into(Rig().empty_buffer(4), 0, 4, host.data()), CL_INVALID_CONTEXT);

  // Each of these ranges would wrap around to a small one.
  const Triple zero = {0, 0, 0};
  const auto read_rectangle = [&](Triple origin, Triple region, std::size_t pitch) {
    return clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), zero.data(), region.data(), pitch, 0, 0, 0,
                                   host.data(), 0, nullptr, nullptr);
  };
  EXPECT_EQ(read_rectangle({0, 1UL << 62U, 0}, {4, 1, 1}, 4), CL_INVALID_VALUE);
  EXPECT_EQ(read_rectangle(zero, {4, 3, 1}, 1UL << 63U), CL_INVALID_VALUE);
  EXPECT_EQ(read_rectangle(zero, {1UL << 32U, 1UL << 32U, 1}, 0), CL_INVALID_VALUE);
  EXPECT_EQ(host, Bytes(16));
}

TEST_F(Buffers, KeepTheHostToItsAccess) {
  const Mem unreadable = empty_buffer(4, CL_MEM_HOST_WRITE_ONLY);
  const Mem unwritable = empty_buffer(4, CL_MEM_HOST_READ_ONLY);
  cl_int value = 0;
  EXPECT_EQ(read_into(unreadable, 0, 4, &value), CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, unwritable, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(map_error(unreadable, CL_MAP_READ, 0, 4), CL_INVALID_OPERATION);
  EXPECT_EQ(map_error(unwritable, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4), CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, unreadable, unwritable, 0, 0, 4, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Buffers, SubBuffersShareBytesAndInheritFlags) {
  Bytes host = counting(512);
  constexpr cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY;
  const Mem parent = CREATE(clCreateBuffer, context, flags, host.size(), host.data());
  const Mem part = part_of(parent, {128, 3});
  EXPECT_EQ(read<cl_uchar>(part), (Bytes{128, 129, 130}));
  EXPECT_EQ(query<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS), flags);
  EXPECT_EQ(query<void*>(clGetMemObjectInfo, part, CL_MEM_HOST_PTR), &host[128]);

  EXPECT_EQ(part_error(parent, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(part_error(parent, {128, huge}), CL_INVALID_VALUE);
  EXPECT_EQ(part_error(parent, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(part_error(part, {0, 1}), CL_INVALID_MEM_OBJECT);
  for (const cl_mem_flags wider : {CL_MEM_READ_WRITE, CL_MEM_HOST_WRITE_ONLY, CL_MEM_ALLOC_HOST_PTR}) {
    EXPECT_EQ(part_error(parent, {0, 4}, wider), CL_INVALID_VALUE);
  }
  EXPECT_EQ(clEnqueueCopyBuffer(queue, parent, part, 126, 0, 3, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, parent, part, 125, 0, 3, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_F(Buffers, ARectangleIsCopiedExactlyWhenItOverlapsNowhere) {
  constexpr std::size_t side = 6;
  std::mt19937 random(1);
  const auto offsets_of = [](const Triple& origin, const Triple& region) {
    std::vector<std::size_t> offsets;
    for (std::size_t index = 0; index < region[0] * region[1] * region[2]; ++index) {
      const std::size_t row = index / region[0];
      offsets.push_back(origin[0] + index % region[0] + (origin[1] + row % region[1]) * side +
                        (origin[2] + row / region[1]) * side * side);
    }
    return offsets;
  };
  for (int round = 0; round < 300; ++round) {
    // An origin may lie beyond the end of a row, so that rows wrap.
    const Triple from = {random() % 9, random() % 3, random() % 2};
    const Triple to = {random() % 9, random() % 3, random() % 2};
    const Triple region = {1 + random() % 4, 1 + random() % 3, 1 + random() % 3};
    const std::vector<std::size_t> sources = offsets_of(from, region);
    const std::vector<std::size_t> targets = offsets_of(to, region);
    const bool overlaps = std::ranges::find_first_of(sources, targets) != sources.end();
    Bytes expected = counting(side * side * side);
    const Mem buffer = buffer_of(expected);
    for (std::size_t index = 0; index < sources.size() && !overlaps; ++index) {
      expected[targets[index]] = expected[sources[index]];
    }
    ASSERT_EQ(clEnqueueCopyBufferRect(queue, buffer, buffer, from.data(), to.data(), region.data(), side, side * side,
                                      side, side * side, 0, nullptr, nullptr),
              overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    ASSERT_EQ(read<cl_uchar>(buffer), expected);
  }
}

TEST_F(Buffers, AreFilledWithPatternsOfEverySize) {
  const Bytes pattern = counting(256);
  const Mem buffer = buffer_of(Bytes(30'000));
  for (std::size_t size = 1; size <= 128; size *= 2) {
    constexpr std::size_t length = 229 * std::size_t{128};
    CALL(clEnqueueFillBuffer, queue, buffer, &pattern[1], size, 128, length, 0, nullptr, nullptr);
    Bytes expected(30'000);
    for (std::size_t index = 0; index < length; ++index) {
      expected[128 + index] = 1 + index % size;
    }
    EXPECT_EQ(read<cl_uchar>(buffer), expected);
  }
  for (const Triple& bad : {Triple{3, 0, 3}, {256, 0, 256}, {0, 0, 4}, {4, 2, 4}, {4, 0, 6}}) {
    EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, pattern.data(), bad[0], bad[1], bad[2], 0, nullptr, nullptr),
              CL_INVALID_VALUE);
  }
}

TEST_F(Buffers, MapsAreCountedAndMayNotOverlapForWriting) {
  const Mem buffer = buffer_of(counting(8));
  auto* first = static_cast<cl_uchar*>(map(buffer, CL_MAP_WRITE, 0, 4));
  void* second = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 4, 1);
  expect_finding("overlapping maps", [&] { EXPECT_EQ(map_error(buffer, CL_MAP_WRITE, 3, 1), CL_INVALID_OPERATION); });
  EXPECT_EQ(map_error(buffer, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 6, 1), CL_INVALID_VALUE);
  EXPECT_EQ(map_error(buffer, CL_MAP_READ, 6, 0), CL_INVALID_VALUE);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 2U);
  first[1] = 9;
  CALL(clEnqueueUnmapMemObject, queue, buffer, first, 0, nullptr, nullptr);
  CALL(clEnqueueUnmapMemObject, queue, buffer, second, 0, nullptr, nullptr);
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, first, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read<cl_uchar>(buffer)[1], 9);
}

TEST_F(Buffers, HaveTheSameAddressesInEveryContextWithGapsBetween) {
  const auto addresses = [] {
    const Rig rig;
    const Kernel kernel =
        rig.kernel("kernel void k(global ulong* a, global char* b) { a[0] = (ulong)a; a[1] = (ulong)b; }", "k");
    const Mem first = rig.empty_buffer(16);
    const Mem second = rig.empty_buffer(1);
    set_arguments(kernel, first, second);
    rig.launch(kernel, {1});
    return rig.read<cl_ulong>(first);
  };
  const std::vector<cl_ulong> seen = addresses();
  EXPECT_EQ(seen, addresses());
  EXPECT_GE(seen[1] - seen[0], 1U << 20U);
}

using Svm = SimulatorTest;

TEST_F(Svm, IsAlignedAndRefusesBadRequests) {
  for (cl_uint alignment = 1; alignment <= 4096; alignment *= 2) {
    void* first = clSVMAlloc(context, 0, 3, alignment);
    void* second = clSVMAlloc(context, 0, 3, alignment);
    ASSERT_NE(first, nullptr);
    EXPECT_EQ((reinterpret_cast<std::uintptr_t>(first) | reinterpret_cast<std::uintptr_t>(second)) % alignment, 0U);
    clSVMFree(context, first);
    clSVMFree(context, second);
  }
  expect_finding("SVM freed twice", [&] {
    void* pointer = clSVMAlloc(context, 0, 3, 0);
    clSVMFree(context, pointer);
    clSVMFree(context, pointer);
  });
  EXPECT_EQ(clSVMAlloc(context, 0, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, huge, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, 4, 3), nullptr);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
}

TEST_F(Svm, IsCopiedFilledAndMappedWithinItsAllocation) {
  auto* shared = static_cast<cl_uchar*>(clSVMAlloc(context, 0, 8, 0));
  const Bytes host = counting(16);
  CALL(clEnqueueSVMMemcpy, queue, CL_FALSE, shared, host.data(), 8, 0, nullptr, nullptr);
  CALL(clEnqueueSVMMemFill, queue, shared + 4, &host[10], 2, 4, 0, nullptr, nullptr);
  CALL(clEnqueueSVMMap, queue, CL_TRUE, CL_MAP_READ, shared, 8, 0, nullptr, nullptr);
  EXPECT_EQ(Bytes(shared, shared + 8), (Bytes{0, 1, 2, 3, 10, 11, 10, 11}));
  CALL(clEnqueueSVMUnmap, queue, shared, 0, nullptr, nullptr);

  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, host.data(), 9, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, shared + 2, 4, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueSVMMemFill(queue, shared + 1, host.data(), 2, 2, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error_of(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 9, shared), CL_INVALID_BUFFER_SIZE);
  const Mem over = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 8, shared);
  EXPECT_EQ(query<cl_bool>(clGetMemObjectInfo, over, CL_MEM_USES_SVM_POINTER), CL_TRUE);

  void* pointers[] = {shared};
  CALL(clEnqueueSVMFree, queue, 1, pointers, nullptr, nullptr, 0, nullptr, nullptr);
  CALL(clFinish, queue);
  expect_finding("SVM that was freed", [&] {
    EXPECT_EQ(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  });
}

TEST_F(Svm, AKernelReachesAllOfItThroughABufferOverPartOfIt) {
  auto* shared = static_cast<cl_int*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 12, 0));
  const Mem middle = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, shared + 1);
  const Kernel around = kernel("kernel void k(global int* p) { p[-1] = 1; p[0] = 2; p[1] = 3; }", "k");
  set_arguments(around, middle);
  launch(around, {1});
  EXPECT_EQ(std::vector(shared, shared + 3), (std::vector{1, 2, 3}));
  clSVMFree(context, shared);
}

TEST_F(Svm, FreedUnderAWaitingCommandIsNotGivenOutAgain) {
  expect_finding("SVM that was freed", [&] {
    const Event gate = CREATE(clCreateUserEvent, context);
    const cl_int pattern = -1;
    void* early = clSVMAlloc(context, 0, 4, 0);
    CALL(clEnqueueSVMMemFill, queue, early, &pattern, 4, 4, 1, gate.address(), nullptr);
    clSVMFree(context, early);
    const Mem innocent = buffer_of(Bytes(4));
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    EXPECT_EQ(read<cl_uchar>(innocent), Bytes(4));
  });
}

}  // namespace
}  // namespace simtest

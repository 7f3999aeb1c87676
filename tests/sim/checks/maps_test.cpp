#include "tests/sim/checks/object_rig.hpp"

namespace simtest::maps_test {
namespace {

constexpr std::size_t count = ObjectRig::count;
constexpr std::size_t size = ObjectRig::size;

TEST(Maps, AKernelMayNotTouchWhatIsMappedForWriting) {
  expect_only_when_wrong("read of a mapped buffer in kernel 'copy'.*'in'.*mapped for writing.*mapped at",
                         [](const ObjectRig& rig, bool is_wrong) {
                           const Mem in = rig.zeros();
                           const Mem out = rig.zeros();
                           cl_int* mapped = rig.map(in, CL_MAP_WRITE);
                           mapped[3] = 7;
                           is_wrong ? rig.copy(in, out) : void();
                           rig.unmap(in, mapped);
                           rig.copy(in, out);
                           EXPECT_EQ(rig.read<cl_int>(out)[3], 7);
                         });
}

TEST(Maps, AKernelMayReadButNotWriteWhatIsMappedForReading) {
  expect_only_when_wrong("write to a mapped buffer.*mapped for reading", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros();
    cl_int* mapped = rig.map(data, CL_MAP_READ);
    rig.copy(data, rig.zeros());
    // With nothing to add, the store never runs.
    rig.add(data, is_wrong ? 1 : 0);
    rig.unmap(data, mapped);
  });
}

TEST(Maps, WhatCountsIsTheOrderOfTheCommands) {
  expect_only_when_wrong("a mapped buffer", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros();
    const Event gate = CREATE(clCreateUserEvent, rig.context);
    CALL(clEnqueueBarrierWithWaitList, rig.queue, 1, gate.address(), nullptr);
    rig.add(data);
    void* mapped = CREATE(clEnqueueMapBuffer, rig.queue, data, CL_FALSE, CL_MAP_WRITE, 0, size, 0, nullptr, nullptr);
    is_wrong ? rig.add(data) : void();
    rig.unmap(data, mapped);
    rig.add(data);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  });
}

TEST(Maps, AMapOfAPartCountsForTheWholeObject) {
  expect_only_when_wrong("write to memory that is mapped for reading.*clEnqueueFillBuffer",
                         [](const ObjectRig& rig, bool is_wrong) {
                           const Mem data = rig.zeros();
                           cl_int* mapped = rig.map(data, CL_MAP_READ, 0, 16);
                           const cl_int one = 1;
                           EXPECT_EQ(rig.read<cl_int>(data).back(), 0);
                           if (is_wrong) {
                             CALL(clEnqueueFillBuffer, rig.queue, data, &one, 4, 512, 4, 0, nullptr, nullptr);
                           }
                           rig.unmap(data, mapped);
                         });
}

TEST(Maps, ASubBuffersMapCountsForItsParentAndNotItsSibling) {
  expect_only_when_wrong("shares its memory with an object that is mapped", [](const ObjectRig& rig, bool is_wrong) {
    const Mem parent = rig.zeros(0, 2 * count);
    const Mem first = ObjectRig::part_of(parent, 0);
    const Mem second = ObjectRig::part_of(parent, 1);
    cl_int* mapped = rig.map(second, CL_MAP_WRITE);
    rig.add(is_wrong ? parent : first);
    rig.unmap(second, mapped);
  });
}

TEST(Maps, AParentsMapCountsForTheSubBuffersThatOverlapIt) {
  expect_only_when_wrong("read of memory that is mapped for writing", [](const ObjectRig& rig, bool is_wrong) {
    const Mem parent = rig.zeros(0, 2 * count);
    cl_int* mapped = rig.map(parent, CL_MAP_WRITE);
    EXPECT_EQ(rig.read<cl_int>(ObjectRig::part_of(parent, is_wrong ? 0 : 1)).front(), 0);
    rig.unmap(parent, mapped);
  });
}

TEST(Maps, AMappedPointerMayBeTheHostsSideOfAnotherObjectsTransfer) {
  expect_silence([](const ObjectRig& rig) {
    const Mem pinned = rig.zeros(CL_MEM_ALLOC_HOST_PTR);
    const Mem data = rig.zeros();
    cl_int* mapped = rig.map(pinned, CL_MAP_READ | CL_MAP_WRITE);
    mapped[0] = 4;
    CALL(clEnqueueWriteBuffer, rig.queue, data, CL_FALSE, 0, size, mapped, 0, nullptr, nullptr);
    rig.add(data);
    CALL(clEnqueueReadBuffer, rig.queue, data, CL_FALSE, 0, size, mapped, 0, nullptr, nullptr);
    rig.unmap(pinned, mapped);
    EXPECT_EQ(rig.read<cl_int>(pinned).front(), 5);
  });
}

TEST(Maps, AnImageIsMappedAsABufferIs) {
  expect_only_when_wrong("write to a mapped image", [](const ObjectRig& rig, bool is_wrong) {
    const Mem mapped_image = rig.image();
    const Mem other = rig.image();
    const Sizes origin{1, 1, 0};
    const Sizes region{2, 2, 1};
    std::size_t pitch = 0;
    void* mapped = CREATE(clEnqueueMapImage, rig.queue, mapped_image, CL_TRUE, CL_MAP_READ, origin.data(),
                          region.data(), &pitch, nullptr, 0, nullptr, nullptr);
    is_wrong ? rig.shade(other, mapped_image) : rig.shade(mapped_image, other);
    rig.unmap(mapped_image, mapped);
  });
}

TEST(Maps, AReadOnlyMapMayNotBeWrittenThrough) {
  expect_only_when_wrong("write through a read-only map.*offset 400 ", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros();
    cl_int* mapped = rig.map(data, is_wrong ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE);
    mapped[100] = 1;
    rig.unmap(data, mapped);
  });
}

TEST(Maps, ACommandMayFillAMapForReading) {
  expect_only_when_wrong("write through a read-only map.*offset 400 ", [](const ObjectRig& rig, bool is_wrong) {
    const Mem pinned = rig.zeros(CL_MEM_ALLOC_HOST_PTR);
    const Mem data = rig.zeros();
    rig.add(data);
    for (const cl_bool is_blocking : {CL_TRUE, CL_FALSE}) {
      cl_int* mapped = rig.map(pinned, CL_MAP_READ);
      CALL(clEnqueueReadBuffer, rig.queue, data, is_blocking, 0, 64, mapped, 0, nullptr, nullptr);
      mapped[100] += is_wrong ? 1 : 0;
      rig.unmap(pinned, mapped);
      rig.finish();
    }
  });
}

TEST(Maps, OneAmongManyOfAllSizesIsFound) {
  expect_only_when_wrong("read of memory that is mapped for writing", [](const ObjectRig& rig, bool is_wrong) {
    const Mem parent = rig.zeros(0, 64 * count);
    std::vector<cl_int*> mapped(64);
    for (std::size_t part = 0; part < mapped.size(); ++part) {
      mapped[part] = rig.map(parent, CL_MAP_WRITE, part * size, size >> (part % 8));
    }
    rig.unmap(parent, mapped[is_wrong ? 40 : 41]);
    std::ignore = rig.read<cl_int>(ObjectRig::part_of(parent, 41));
  });
}

TEST(Maps, AMapForWritingMayChangeWhatAnotherHasForReading) {
  expect_silence([](const ObjectRig& rig) {
    const Mem data = rig.zeros();
    cl_int* reading = rig.map(data, CL_MAP_READ);
    cl_int* writing = rig.map(data, CL_MAP_WRITE, 16, 16);
    writing[0] = 1;
    rig.unmap(data, writing);
    rig.unmap(data, reading);
    EXPECT_EQ(rig.read<cl_int>(data)[4], 1);
  });
}

TEST(Maps, MapsForWritingMayNotOverlap) {
  expect_only_when_wrong("overlapping maps for writing", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros();
    cl_int* first = rig.map(data, CL_MAP_WRITE, 0, 64);
    if (void* second = clEnqueueMapBuffer(rig.queue, data, CL_TRUE, CL_MAP_WRITE, is_wrong ? 60 : 64, 64, 0, nullptr,
                                          nullptr, nullptr)) {
      rig.unmap(data, second);
    }
    rig.unmap(data, first);
  });
  expect_only_when_wrong("overlapping maps for writing", [](const ObjectRig& rig, bool is_wrong) {
    const Mem parent = rig.zeros(0, 2 * count);
    const Mem part = ObjectRig::part_of(parent, is_wrong ? 0 : 1);
    cl_int* first = rig.map(parent, CL_MAP_WRITE);
    rig.unmap(part, rig.map(part, CL_MAP_WRITE));
    rig.unmap(parent, first);
  });
}

TEST(Maps, APointerEndsWithItsUnmap) {
  expect_only_when_wrong("write through a pointer that was unmapped", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros();
    cl_int* mapped = rig.map(data, CL_MAP_WRITE);
    mapped[0] = 1;
    rig.unmap(data, mapped);
    rig.finish();
    if (is_wrong) {
      mapped[1] = 1;
    }
    rig.add(data);
    EXPECT_EQ(rig.read<cl_int>(data).front(), 2);
  });
}

TEST(Maps, CoarseSvmMustBeUnmappedForAKernel) {
  expect_only_when_wrong("mapped SVM", [](const ObjectRig& rig, bool is_wrong) {
    cl_int* data = rig.svm();
    rig.map_svm(data, CL_MAP_WRITE);
    is_wrong ? void() : rig.unmap_svm(data);
    rig.add_to_svm(data);
  });
}

TEST(Maps, SvmIsMappedByteByByte) {
  expect_only_when_wrong("write to memory that is mapped for writing", [](const ObjectRig& rig, bool is_wrong) {
    cl_int* data = rig.svm(0, 2 * size);
    rig.map_svm(data + count, CL_MAP_WRITE);
    data[count] = 5;
    rig.add_to_svm(data, is_wrong ? count + 1 : count);
    rig.unmap_svm(data + count);
  });
}

TEST(Maps, FineGrainedSvmHasNoRules) {
  expect_silence(
      [](const ObjectRig& rig) {
        cl_int* data = rig.svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
        data[0] = 1;
        rig.map_svm(data, CL_MAP_READ);
        rig.add_to_svm(data);
        rig.finish();
        EXPECT_EQ(data[0]++, 2);
        rig.unmap_svm(data);
      },
      {.profiles = {"generic"}});
}

}  // namespace
}  // namespace simtest::maps_test

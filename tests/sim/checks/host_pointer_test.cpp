#include <sys/mman.h>

#include "tests/sim/checks/object_rig.hpp"

namespace simtest::host_pointer_test {
namespace {

constexpr std::size_t count = ObjectRig::count;
constexpr std::size_t size = ObjectRig::size;
constexpr const char* changed = "CL_MEM_USE_HOST_PTR memory changed without a map";

TEST(HostPointer, AChangeBetweenLaunchesNeedsAMap) {
  expect_only_when_wrong("changed without a map in kernel 'add'.*'data'.*offset 36",
                         [](const ObjectRig& rig, bool is_wrong) {
                           std::vector<cl_int> memory(count);
                           const Mem data = rig.over(memory);
                           rig.add(data);
                           rig.finish();
                           cl_int* mapped = is_wrong ? nullptr : rig.map(data, CL_MAP_WRITE);
                           memory[9] = 5;
                           is_wrong ? void() : rig.unmap(data, mapped);
                           rig.add(data);
                           const cl_int result = rig.read<cl_int>(data)[9];
                           EXPECT_TRUE(is_wrong || result == 6);
                         });
}

TEST(HostPointer, TheContentsAreThoseAtTheCreation) {
  expect_only_when_wrong(changed, [](const ObjectRig& rig, bool is_wrong) {
    std::vector<cl_int> memory(count, is_wrong ? 0 : 3);
    const Mem data = rig.over(memory, CL_MEM_READ_ONLY);
    std::ranges::fill(memory, 3);
    rig.copy(data, rig.zeros());
    rig.finish();
  });
}

TEST(HostPointer, AWriteFromThePointerItselfUpdatesOnlyItsOwnBytes) {
  expect_only_when_wrong(changed, [](const ObjectRig& rig, bool is_wrong) {
    std::vector<cl_int> memory(count);
    const Mem data = rig.over(memory);
    memory[0] = memory[1] = 4;
    for (std::size_t index = 0; index < (is_wrong ? 1 : 2); ++index) {
      CALL(clEnqueueWriteBuffer, rig.queue, data, CL_TRUE, 4 * index, 4, &memory[index], 0, nullptr, nullptr);
    }
    rig.add(data);
    rig.finish();
  });
}

TEST(HostPointer, CommandsMayFillTheMemory) {
  expect_silence([](const ObjectRig& rig) {
    std::vector<cl_int> memory(count);
    const Mem data = rig.over(memory);
    for (cl_int round = 1; round < 3; ++round) {
      rig.add(data);
      CALL(clEnqueueReadBuffer, rig.queue, data, CL_FALSE, 0, size, memory.data(), 0, nullptr, nullptr);
      rig.copy(data, rig.zeros());
      rig.finish();
      EXPECT_EQ(memory.back(), round);
    }
  });
  expect_silence(
      [](const ObjectRig& rig) {
        std::vector<cl_int> memory(count, 9);
        const Mem data = rig.over(memory);
        CALL(clEnqueueReadBuffer, rig.queue, rig.zeros(), CL_FALSE, 0, size, memory.data(), 0, nullptr, nullptr);
        rig.add(data);
        EXPECT_EQ(rig.read<cl_int>(data).back(), 1);
      },
      {.profiles = {"generic", "pocl"}});
}

TEST(HostPointer, TheMemoryIsTheProgramsOnceTheObjectIsDoneWith) {
  expect_silence([](const ObjectRig& rig) {
    std::vector<cl_int> memory(count);
    for (cl_int round = 0; round < 3; ++round) {
      const Mem data = rig.over(memory);
      rig.add(data);
      cl_int* mapped = rig.map(data, CL_MAP_READ);
      EXPECT_EQ(mapped[0], 10 * round + 1);
      rig.unmap(data, mapped);
      rig.finish();
      memory[0] = 10 * (round + 1);
    }
  });
}

TEST(HostPointer, ThePaddingOfAnImageIsTheProgramsOwn) {
  expect_only_when_wrong(changed, [](const ObjectRig& rig, bool is_wrong) {
    std::vector<cl_int> memory(count);
    const Mem image = rig.image(0, memory.data(), 32 * sizeof(cl_int));
    memory[is_wrong ? 47 : 48] = 1;
    rig.shade(image, rig.image());
  });
}

TEST(HostPointer, ResultsAreStaleWithNoMapUnlessTheProfileSharesMemory) {
  static constexpr auto first_result = [](const ObjectRig& rig) {
    std::vector<cl_int> memory(count);
    rig.add(rig.over(memory));
    rig.finish();
    return memory.front();
  };
  const auto is_fresh = [](const ObjectRig& rig) { EXPECT_EQ(first_result(rig), 1); };
  expect_silence([](const ObjectRig& rig) { EXPECT_EQ(first_result(rig), 0); }, {.profiles = {"generic"}});
  expect_silence(is_fresh, {.profiles = {"pocl"}});
  expect_silence(is_fresh, {.profiles = {"generic"}, .checks = "none"});
}

TEST(HostPointer, FreedMemoryIsAFindingAndNoCrash) {
  expect_only_when_wrong("memory freed while its object is in use", [](const ObjectRig& rig, bool is_wrong) {
    const Kernel adder = rig.named("add");
    rig.add(rig.zeros());
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const Mem data = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, size, memory);
    // Unlike munmap, this lets nothing else take the addresses.
    mprotect(memory, size, is_wrong ? PROT_NONE : PROT_READ | PROT_WRITE);
    set_arguments(adder, data, cl_int{1});
    rig.start(adder);
    rig.finish();
  });
}

TEST(HostPointer, ALargeObjectIsSampledByDefaultAndComparedWholeByAll) {
  static constexpr std::size_t many = std::size_t{3} << 20U;
  static constexpr auto change_one = [](const ObjectRig& rig, std::size_t index, bool is_wrong) {
    std::vector<cl_int> memory(many);
    const Mem data = rig.over(memory);
    memory[index] = is_wrong ? 1 : 0;
    rig.add(data);
    rig.finish();
  };
  expect_only_when_wrong(changed, [](const ObjectRig& rig, bool is_wrong) { change_one(rig, many - 1, is_wrong); },
                         {.profiles = {"generic"}});
  expect_only_when_wrong(changed, [](const ObjectRig& rig, bool is_wrong) { change_one(rig, 1234567, is_wrong); },
                         {.profiles = {"generic"}, .checks = "all"});
}

TEST(HostPointer, AMistakeInALongLoopIsFoundAfterTheAllowanceIsSpent) {
  expect_only_when_wrong(changed,
                         [](const ObjectRig& rig, bool is_wrong) {
                           std::vector<cl_int> memory(count);
                           const Mem data = rig.over(memory);
                           const Kernel adder = rig.named("add");
                           set_arguments(adder, data, cl_int{1});
                           for (int round = 0; round < 5000; ++round) {
                             memory[0] += is_wrong && round > 4500 ? 1 : 0;
                             rig.launch(adder, {1});
                           }
                         },
                         {.profiles = {"generic"}});
}

TEST(HostPointer, CoarseSvmNeedsAMap) {
  expect_only_when_wrong("coarse-grained SVM changed without a map", [](const ObjectRig& rig, bool is_wrong) {
    auto* data = static_cast<cl_int*>(clSVMAlloc(rig.context, 0, size, 0));
    is_wrong ? void() : rig.map_svm(data, CL_MAP_WRITE_INVALIDATE_REGION);
    std::iota(data, data + count, 1);
    is_wrong ? void() : rig.unmap_svm(data);
    rig.add_to_svm(data);
    cl_int last = 0;
    CALL(clEnqueueSVMMemcpy, rig.queue, CL_TRUE, &last, data + count - 1, 4, 0, nullptr, nullptr);
    EXPECT_TRUE(is_wrong || last == count + 1);
  });
}

TEST(HostPointer, SvmThatAKernelFindsByAddressIsWatchedToo) {
  expect_only_when_wrong("SVM changed without a map", [](const ObjectRig& rig, bool is_wrong) {
    cl_int* data = rig.svm();
    const Mem link = rig.buffer_of(std::vector{data});
    const Kernel follower = rig.named("follow");
    set_arguments(follower, link);
    CALL(clSetKernelExecInfo, follower, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof data, static_cast<void*>(&data));
    rig.launch(follower, {count});
    if (is_wrong) {
      data[0] = 7;
    }
    rig.launch(follower, {count});
    rig.map_svm(data, CL_MAP_READ);
    EXPECT_EQ(data[1], 2);
    rig.unmap_svm(data);
  });
}

TEST(HostPointer, MayBeATableOfConstants) {
  expect_silence([](const ObjectRig& rig) {
    static constexpr std::array<cl_int, ObjectRig::count> table{5};
    for (const cl_mem_flags access : {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY}) {
      const Mem data = CREATE(clCreateBuffer, rig.context, access | CL_MEM_USE_HOST_PTR, sizeof table,
                              const_cast<cl_int*>(table.data()));
      cl_int* mapped = rig.map(data, CL_MAP_READ);
      EXPECT_EQ(mapped[0], 5);
      rig.unmap(data, mapped);
      CALL(clEnqueueMigrateMemObjects, rig.queue, 1, data.address(), CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr);
      rig.finish();
    }
  });
}

}  // namespace
}  // namespace simtest::host_pointer_test

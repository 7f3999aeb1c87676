#include "tests/sim/checks/object_rig.hpp"

namespace simtest {
namespace {

TEST(Access, OnlyAWriteThatHappensBreaksReadOnly) {
  expect_only_when_wrong(
      "write to a read-only buffer in kernel 'add'.*'data'.*CL_MEM_READ_ONLY",
      [](const ObjectRig& rig, bool is_wrong) { rig.add(rig.zeros(CL_MEM_READ_ONLY), is_wrong ? 1 : 0); });
}

TEST(Access, AWriteOnlyBufferMayNotBeRead) {
  expect_only_when_wrong("read of a write-only buffer.*'in'", [](const ObjectRig& rig, bool is_wrong) {
    rig.copy(rig.zeros(is_wrong ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY), rig.zeros(CL_MEM_WRITE_ONLY));
  });
}

TEST(Access, AnAtomicReads) {
  expect_only_when_wrong("a write-only buffer", [](const ObjectRig& rig, bool is_wrong) {
    const Mem data = rig.zeros(is_wrong ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE);
    const Kernel bumper = rig.named("bump");
    set_arguments(bumper, data);
    rig.start(bumper);
  });
}

TEST(Access, ASubBufferHasItsOwnFlagsOrItsParents) {
  expect_only_when_wrong("write to a read-only buffer", [](const ObjectRig& rig, bool is_wrong) {
    rig.add(ObjectRig::part_of(rig.zeros(is_wrong ? CL_MEM_READ_ONLY : 0), 0));
  });
  expect_only_when_wrong("write to a read-only buffer", [](const ObjectRig& rig, bool is_wrong) {
    const Mem parent = rig.zeros();
    const Mem part = ObjectRig::part_of(parent, 0, CL_MEM_READ_ONLY);
    rig.add(is_wrong ? part : parent);
  });
}

TEST(Access, SvmHasFlagsToo) {
  expect_only_when_wrong("write to read-only SVM", [](const ObjectRig& rig, bool is_wrong) {
    rig.add_to_svm(rig.svm(is_wrong ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE));
  });
}

TEST(Access, AnImageAgainstItsFlagsIsFoundWhetherOrNotTheDriverRefusesIt) {
  expect_only_when_wrong("read-only image.*'to'", [](const ObjectRig& rig, bool is_wrong) {
    const Mem from = rig.image(CL_MEM_READ_ONLY);
    const Mem to = rig.image(is_wrong ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY);
    if (clSetKernelArg(rig.named("shade"), 1, sizeof(cl_mem), static_cast<const void*>(to.address())) == CL_SUCCESS) {
      rig.shade(from, to);
    }
  });
}

TEST(Aliasing, OneImageMayNotBeBothReadAndWritten) {
  expect_only_when_wrong("both to read and to write.*'from'.*'to'.*the same image",
                         [](const ObjectRig& rig, bool is_wrong) {
                           const Mem first = rig.image();
                           const Mem second = rig.image();
                           rig.shade(first, is_wrong ? first : second);
                           rig.shade(second, first);
                         });
}

TEST(Aliasing, NorMayTwoOverTheSameBytes) {
  expect_only_when_wrong("images over the same memory", [](const ObjectRig& rig, bool is_wrong) {
    std::vector<cl_int> memory(ObjectRig::count);
    rig.shade(rig.image(0, memory.data()), rig.image(0, &memory[is_wrong ? 0 : 64]));
  });
}

}  // namespace
}  // namespace simtest

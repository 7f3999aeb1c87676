// A profile decides which wrong accesses make the device fault. All of them are findings.

#include <gmock/gmock.h>

#include "tests/sim/engine/kernels.hpp"

namespace simtest {
namespace {

constexpr const char* aligning = "behaviours.faulting_alignments = [2, 16]";

TEST(Faults, BeginBeyondTheReach) {
  const char* profile = "behaviours.global_reach = [4, 8]";
  EXPECT_FINDING(tell_outcome(profile, "out[65] = out[-1]; out[0] = 3;"), "out-of-bounds.*it gave 3");
  EXPECT_FINDING(tell_outcome(profile, "out[66] = 1;"), "out-of-bounds write.*it faulted");
  EXPECT_FINDING(tell_outcome(profile, "out[0] = out[-2];"), "out-of-bounds read.*it faulted");
  EXPECT_FINDING(tell_outcome(profile, "local uint s[4]; s[i + 100] = 1;"), "out-of-bounds write.*it gave 0");
}

TEST(Faults, AreFoundAfterAHarmlessOverrunAtTheSamePlace) {
  EXPECT_FINDING(tell_outcome("behaviours.global_reach = [0, 64]", "for (uint n = i; n < 1000; ++n) out[n] = 1;"),
                 "0 bytes past the end.*it faulted");
}

TEST(Faults, ComeFromMisalignmentWhereverTheAddressIsComputed) {
  EXPECT_FINDING(tell_outcome(aligning, "*(global uint4*)(out + i + 1) = 1;"), "no multiple of 16.*it faulted");
  EXPECT_FINDING(tell_outcome(aligning, "atomic_inc((global uint*)((ulong)out + i + 2));"), "misaligned write");
  EXPECT_FINDING(tell_outcome(aligning, "local uint s[4]; *out = *(local ulong*)(s + 1);"), "misaligned read");
}

TEST(Faults, SpareWhatIsAlignedEnough) {
  expect_under_profile(aligning, [] {
    // The wide store is a mistake, but none that this device notices.
    setenv("CLMIMIC_CHECK", "-alignment", 1);
    const std::string source = "typedef struct __attribute__((packed)) { char c; uint v; } P;" + with_body(R"(
      global uint* own = out + 32 * i;
      vstore4(vload4(0, own + 1) + 1, 0, own + 1);
      *(global uint8*)(own + 12) = 2;
      ((global P*)(own + 8))->v = 0x03000000;
      *(global uint*)((global char*)own + (i < 100 ? 28 : 1)) = 4;)");
    const Words words = run_kernel(Rig(), source, {{40}, {}, std::size_t{40} * 32});
    EXPECT_THAT(Words(words.end() - 32, words.end() - 19), testing::ElementsAre(0, 1, 1, 1, 1, 0, 0, 4, 0, 3, 0, 0, 2));
  });
}

TEST(Faults, ComeFromAMisalignedArgument) {
  const auto run_on_part = [] {
    use_profile(std::string(aligning) +
                "\nrules.sub_buffer_aligned.action = 'skip'\nrules.sub_buffer_aligned_for_queue.action = 'skip'");
    const Rig rig;
    const Mem whole = rig.empty_buffer(256);
    const cl_buffer_region region{4, 64};
    const Mem part = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    const Kernel kernel = rig.kernel("kernel void run(global uint4* out) { out[get_global_id(0)] = 1; }", "run");
    set_arguments(kernel, part);
    CALL(clEnqueueTask, rig.queue, kernel, 0, nullptr, nullptr);
    clFinish(rig.queue);
  };
  EXPECT_FINDING(run_on_part(), "misaligned write.*16 bytes at offset 0 of 'out'");
}

TEST(NarrowAddresses, WrapAround) {
  expect_under_profile("[[devices]]\nCL_DEVICE_ADDRESS_BITS = 32", [] {
    const std::string body = "global uint* far = out + 0x30000000u; far[0x10000000u + i] = 7;";
    EXPECT_THAT(run_kernel(Rig(), with_body(body), {{20}}), testing::Each(7));
  });
}

}  // namespace
}  // namespace simtest

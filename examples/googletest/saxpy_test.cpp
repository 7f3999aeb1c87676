#include "saxpy.hpp"

#include <CL/cl.h>

#include <clmimic/testing.hpp>
#include <numeric>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Saxpy : public clmimic::ProfileTest {};
CLMIMIC_INSTANTIATE_PROFILES(Saxpy, "generic", "nvidia-h100", "intel-cpu-2013");

TEST_P(Saxpy, ScalesAndAdds) { EXPECT_THAT(saxpy(2, {1, 2}, {10, 20}), ElementsAre(12, 24)); }

TEST(SaxpyErrors, NeedsAPlatform) {
  const clmimic::Profile driver("nvidia-no-platform");
  EXPECT_THROW(saxpy(2, {1}, {1}), OpenClError);
}

TEST(SaxpyErrors, ReleasesAllWhenMemoryRunsOut) {
  const clmimic::CallLog log;
  const clmimic::Fault fault("clCreateBuffer@2=CL_MEM_OBJECT_ALLOCATION_FAILURE");
  EXPECT_THROW(saxpy(2, {1}, {1}), OpenClError);
  EXPECT_THAT(log.leaks(), IsEmpty());
}

// Outside findings_of, the finding would fail this test.
TEST(SaxpyErrors, DoesNotCheckThatXIsLongEnough) {
  EXPECT_THAT(clmimic::findings_of([] { saxpy(2, {1}, {1, 1}); }), ElementsAre(HasSubstr("out-of-bounds read")));
}

TEST(SaxpyCalls, MovesEachArrayOnceAndLaunchesOnce) {
  const clmimic::CallLog log;
  saxpy(2, {1, 2, 3}, {1, 2, 3});
  EXPECT_EQ(log.bytes_to_device(), 6 * sizeof(float));
  EXPECT_EQ(log.bytes_from_device(), 3 * sizeof(float));
  EXPECT_THAT(log.calls("clEnqueueNDRangeKernel"),
              ElementsAre(AllOf(clmimic::OfKernel("saxpy"), clmimic::WithSizes("global_work_size", ElementsAre(3)))));
}

TEST(SaxpyCalls, ReturnsWhatTheKernelWrote) {
  const clmimic::StandIn kernel(
      "saxpy", [](const clmimic::Launch& launch) { launch.memory<float>(0)[1] = launch.value<float>(2); });
  EXPECT_THAT(saxpy(7, {1, 1}, {0, 0}), ElementsAre(0, 7));
}

TEST(SaxpyOnHardware, MatchesTheRecording) {
  const clmimic::Cassette cassette(CASSETTES "saxpy.trace");
  std::vector<float> x(1024);
  std::iota(x.begin(), x.end(), 0.0F);
  EXPECT_EQ(saxpy(2, x, std::vector<float>(x.size(), 1)).back(), 2047);
}

}  // namespace

// How each of the applications' bugs is exposed, and that its corrected twin is left alone.

#include "tests/sim/applications/statuses.hpp"
#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

struct Exposure : Named {
  int status;
  Phrases phrases;
  // As TOML.
  std::string profile = {};
  std::string checks = "default";
};

std::string as(const std::string& profile) { return "extends = '" + profile + "'"; }

const std::string wide_groups = "[[devices]]\nCL_DEVICE_MAX_WORK_GROUP_SIZE = 2048";
const std::string two_devices = "[[devices]]\n[[devices]]\nCL_DEVICE_NAME = 'A second card'";
const std::string empty_first_platform = "quirks = ['mesa.platform-without-devices']";
const std::string failing_query = R"(
  [[calls]]
  call = "clGetDeviceInfo"
  when = "param_name == CL_DEVICE_BUILT_IN_KERNELS"
  error = "CL_INVALID_VALUE")";

const Exposure exposures[] = {
    {{"opencv-shuffled-weights"}, status_finding, {"out-of-bounds write", "past the end of 'shuffled'"}},
    {{"isaac-partial-tile"}, status_finding, {"out-of-bounds read", "work-item (35, 0, 0)", "'matrix'"}},
    {{"darktable-wide-store"}, status_finding, {"wrote 16 bytes, with only 12 bytes left in 'mask'"}},
    {{"miopen-local-array"}, status_finding, {"out-of-bounds write", "past the end of 'tile' (12,800 bytes)"}},
    {{"john-misaligned-store"}, status_finding, {"misaligned write", "'text'"}},

    {{"clic-assumed-zeros"}, status_failed, {"wrong result"}},
    {{"clic-assumed-zeros"}, status_finding, {"uninitialised value reaches the host"}, "", "all"},
    {{"pocl-counter-with-no-start"},
     status_finding,
     {"branch on an uninitialised value", "for (; i < 8; ++i)"},
     "",
     "all"},

    {{"arrayfire-barrier-for-one-vendor"}, status_finding, {"data race on local memory", "'tile'"}, "", "all"},
    {{"openmm-barrier-in-branch"}, status_finding, {"divergent barrier", "if (!CORRECTED) barrier"}},
    {{"blender-return-before-barrier"}, status_finding, {"divergent barrier", "<source>:9:"}},
    {{"miopen-waves-of-64"}, status_failed, {"wrong result"}, as("amd-rocm-gfx1100-rx7900xtx")},
    {{"miopen-waves-of-64"},
     status_finding,
     {"data race on local memory", "'sums'"},
     as("amd-rocm-gfx906-radeon7"),
     "all"},

    {{"chipstar-unflushed-marker"}, status_finding, {"[unflushed]", "a marker"}},
    {{"chipstar-unflushed-marker"}, status_failed, {"never completes"}, as("arm-mali-g610"), "none"},
    {{"boost-write-then-other-queue"}, status_finding, {"[unordered]", "clEnqueueWriteBuffer"}, as("intel-cpu")},

    {{"nsfminer-short-lived-source"}, status_finding, {"[write-source]"}},
    {{"autodock-kernel-on-mapped-buffer"}, status_finding, {"write to a mapped buffer", "'out'"}},
    {{"darktable-image-in-place"}, status_finding, {"[aliasing]", "'in'", "'out'"}},

    {{"hashcat-group-in-one-dimension"}, status_failed, {"clEnqueueNDRangeKernel returned -55"}, wide_groups},
    {{"oskar-groups-of-512"}, status_failed, {"clEnqueueNDRangeKernel returned -55"}, as("minimal")},
    {{"oskar-groups-of-512"}, status_failed, {"clEnqueueNDRangeKernel returned -54"}, as("amd-rocm-gfx906-radeon7")},
    {{"john-large-local-table"}, status_failed, {"too much shared data", "returned -42"}, as("nvidia-gt220-275")},
    {{"autodock-large-constant-data"}, status_failed, {"clEnqueueNDRangeKernel returned -5"}, as("minimal")},
    {{"halide-misaligned-crop"}, status_failed, {"clCreateSubBuffer returned -13"}},
    {{"halide-misaligned-crop"},
     status_finding,
     {"[portability]", "CL_MISALIGNED_SUB_BUFFER_OFFSET"},
     as("nvidia-h100")},

    {{"arrayfire-local-array-in-function"}, status_failed, {"cannot be declared in local address space"}},
    {{"stan-access-qualifier-on-buffer"}, status_failed, {"access qualifier can only be used for pipe and image"}},
    {{"pyfft-vectors-from-scalars"}, status_failed, {"wrong result"}},

    {{"lammps-sub-groups-by-version"}, status_failed, {"returned -59"}, as("minimal")},
    {{"waifu2x-platform-with-no-device"},
     status_finding,
     {"clGetDeviceIDs failed with CL_DEVICE_NOT_FOUND"},
     empty_first_platform},
    {{"clblast-program-of-another-device"}, status_failed, {"clEnqueueNDRangeKernel returned -45"}, two_devices},
    {{"capsviewer-size-of-failed-query"}, status_failed, {"out of memory"}, failing_query},

    {{"mmc-overwritten-event"}, status_finding, {"[leaks]", "5 events"}, "", "all"},
    {{"clblas-inner-event"}, status_finding, {"event never released"}, "", "all"},

    {{"darktable-unsafe-mathematics"}, status_failed, {"wrong result"}, as("intel-cpu")},
};

class ApplicationBug : public LauncherTest, public testing::WithParamInterface<Exposure> {
 protected:
  const std::string profile = sandbox.add_file("profile.toml", GetParam().profile);
};

TEST_P(ApplicationBug, IsExposed) {
  const Outcome outcome =
      simulate({CLMIMIC_TEST_BUGS, GetParam().name}, {"--as", profile, "--check", GetParam().checks});
  EXPECT_TRUE(ended(outcome, GetParam().status, GetParam().phrases));
}

TEST_P(ApplicationBug, IsSilentAndRightOnceCorrected) {
  const Arguments twin{CLMIMIC_TEST_BUGS, GetParam().name, "corrected"};
  EXPECT_TRUE(replayed(simulate(twin, {"--check", "all"}), "right\n"));
  if (!GetParam().profile.empty()) {
    EXPECT_TRUE(replayed(simulate(twin, {"--as", profile, "--check", "all"}), "right\n"));
  }
}

TEST_P(ApplicationBug, FaresAlikeWhenRecorded) {
  const Arguments options{"--as", profile, "--check", GetParam().checks};
  EXPECT_TRUE(
      ended(sandbox.record({CLMIMIC_TEST_BUGS, GetParam().name}, options), GetParam().status, GetParam().phrases));
  const Outcome twin =
      sandbox.record({CLMIMIC_TEST_BUGS, GetParam().name, "corrected"}, {"--force", "--as", profile, "--check", "all"});
  EXPECT_TRUE(printed(twin, {"right"}));
  EXPECT_EQ(without_lines_with(twin.err, "clmimic: recorded"), "");
}

INSTANTIATE_TEST_SUITE_P(, ApplicationBug, testing::ValuesIn(exposures), [](const auto& given) {
  return as_identifier(given.param.name) + "_" + std::to_string(given.index);
});

using ApplicationMatrix = LauncherTest;

TEST_F(ApplicationMatrix, ShowsWhichDriverHidesABug) {
  const auto expect_hidden = [&](const char* bug, const char* by, const char* but_not_by) {
    const Outcome outcome = matrix({CLMIMIC_TEST_BUGS, bug}, {"--as", by, "--as", but_not_by});
    EXPECT_TRUE(ended(outcome, status_finding));
    EXPECT_TRUE(contains(outcome.out, std::string("standard error under ") + but_not_by + ":\n    wrong result"))
        << outcome.out;
  };
  expect_hidden("miopen-waves-of-64", "amd-rocm-gfx906-radeon7", "amd-rocm-gfx1100-rx7900xtx");
  expect_hidden("darktable-unsafe-mathematics", "nvidia-h100", "intel-cpu");
}

// No profile has the compiler of 2011 that took the scalars for the vectors' elements.
TEST_F(ApplicationMatrix, ShowsThatVectorsFromScalarsFailOnBothVendors) {
  const Outcome outcome =
      matrix({CLMIMIC_TEST_BUGS, "pyfft-vectors-from-scalars"}, {"--as", "nvidia-h100,amd-rocm-gfx906-radeon7"});
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_EQ(lines_with(outcome.out, "    wrong result").size(), 2U) << outcome.out;
}

}  // namespace
}  // namespace e2e

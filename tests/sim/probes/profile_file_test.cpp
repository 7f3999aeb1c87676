// Profiles as users write them.

#include "tests/e2e/harness/assertions.hpp"
#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

TEST(OwnProfile, ExtendsOneLowersALimitAndAddsAQuirkADeviceAndAnEmptyPlatform) {
  const char* ten_lines =
      "\xef\xbb\xbf"
      "extends = 'nvidia-h100'\r\n"
      "quirks = ['pocl.type-includes-default-bit']\r\n"
      "[[platforms_before]]\r\n"
      "CL_PLATFORM_NAME = 'Empty'\r\n"
      "[[devices]]\r\n"
      "CL_DEVICE_MAX_WORK_GROUP_SIZE = 128\r\n"
      "[[devices]]\r\n"
      "CL_DEVICE_NAME = 'second'\r\n";
  expect_under_profile(ten_lines, [] {
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    std::array<cl_platform_id, 2> platforms{};
    std::array<cl_device_id, 2> devices{};
    CALL(clGetPlatformIDs, 2, platforms.data(), nullptr);
    EXPECT_EQ(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 2, devices.data(), nullptr), CL_DEVICE_NOT_FOUND);
    CALL(clGetDeviceIDs, platforms[1], CL_DEVICE_TYPE_ALL, 2, devices.data(), nullptr);
    EXPECT_EQ(query_text(clGetDeviceInfo, devices[0], CL_DEVICE_NAME), "NVIDIA H100 80GB HBM3");
    EXPECT_EQ(query<std::size_t>(clGetDeviceInfo, devices[0], CL_DEVICE_MAX_WORK_GROUP_SIZE), 128U);
    EXPECT_NE(query<cl_device_type>(clGetDeviceInfo, devices[0], CL_DEVICE_TYPE) & CL_DEVICE_TYPE_DEFAULT, 0U);
    EXPECT_EQ(query_text(clGetDeviceInfo, devices[1], CL_DEVICE_NAME), "second");
    EXPECT_EQ(query<std::size_t>(clGetDeviceInfo, devices[1], CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024U);
  });
}

TEST(OwnProfile, GivesARuleAnotherReactionInOneCall) {
  expect_under_profile("rules.transfer_in_range = { error = -9999, calls.clEnqueueWriteBuffer = 'ignore' }", [] {
    turn_off_check("portability");
    const Rig rig;
    const Mem buffer = rig.empty_buffer(4);
    char byte = 0;
    EXPECT_EQ(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 4, 1, &byte, 0, nullptr, nullptr), -9999);
    EXPECT_EQ(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 4, 1, &byte, 0, nullptr, nullptr), CL_SUCCESS);
  });
}

e2e::Outcome run_as(const e2e::Sandbox& sandbox, const std::string& profile) {
  return sandbox.run(
      e2e::launcher_arguments({sandbox.launcher, "run"}, {"--as", profile}, e2e::scenario("every-device")));
}

TEST(OwnProfile, ExtendsAFileByAPathFromItsOwnFolder) {
  const e2e::Sandbox sandbox;
  sandbox.add_directory("profiles");
  sandbox.add_file("profiles/base.toml", "[[devices]]\nCL_DEVICE_NAME = 'inherited'");
  sandbox.add_file("profiles/mine.toml", "extends = 'base.toml'");
  EXPECT_TRUE(e2e::printed(run_as(sandbox, "profiles/mine.toml"), {"inherited"}));
}

TEST(OwnProfile, IsRefusedWithTheLineAndTheNearestName) {
  const std::pair<const char*, std::string> cases[] = {
      {"extend = 'pocl'", "1: 'extend' is not a key of a profile; the nearest is 'extends'"},
      {"extends = 'nvidia-h10'",
       "1: 'extends' cannot be followed: there is no profile named 'nvidia-h10'; the nearest is 'nvidia-h100'"},
      {"extends = 'bad.toml'", "1: 'extends' leads round in a circle"},
      {"\nquirks = ['nvidia.lazy-alloc']",
       "2: 'quirks' has 'nvidia.lazy-alloc', which is no quirk; the nearest is 'nvidia.lazy-allocation'"},
      {"[[devices]]\nwave_widht = 8", "2: 'wave_widht' is not a key of a device; the nearest is 'wave_width'"},
      {"[rules.sub_buffer_alinged]",
       "1: 'sub_buffer_alinged' is not the name of a rule; the nearest is 'sub_buffer_aligned'"},
      {"[rules.answer_fits]\naction = 'skipp'", "2: 'action' must be one of \"skip\", "},
      {"[rules.answer_fits]\nerror = 'CL_INVALID_VALU'",
       "2: 'error' cannot be 'CL_INVALID_VALU'; the nearest is 'CL_INVALID_VALUE'"},
      {"[rules.answer_fits.calls]\nclGetDevInfo = 'skip'",
       "2: 'clGetDevInfo' is not an OpenCL call; the nearest is 'clGetDeviceInfo'"},
      {"[behaviours]\nprintf_results = 'zero'",
       "2: 'printf_results' is not the name of a behaviour; the nearest is 'printf_result'"},
      {"[behaviours]\nprintf_needs_callback = 1", "2: 'printf_needs_callback' must be true or false"},
  };
  const e2e::Sandbox sandbox;
  for (const auto& [text, message] : cases) {
    sandbox.add_file("bad.toml", text);
    EXPECT_TRUE(e2e::ended(run_as(sandbox, "bad.toml"), e2e::status_unable, {"bad.toml:" + message}));
  }
}

}  // namespace
}  // namespace simtest

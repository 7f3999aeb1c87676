// What a trace holds, what it must not hold, and how `show` prints it.

#include <unistd.h>
#include <zstd.h>

#include <nlohmann/json.hpp>

#include "harness/assertions.hpp"

namespace e2e {
namespace {

TEST(Show, SummarisesTheDeviceAndTheKernels) {
  const Sandbox sandbox;
  const Outcome recorded = sandbox.record(scenario("upload-write"));
  ASSERT_TRUE(succeeded(recorded));
  const std::string device = lines_of(recorded.out).at(0).substr(std::string_view("device: ").size());

  Outcome shown = sandbox.show();
  EXPECT_EQ(shown.err, "");
  shown.out.resize(std::min(shown.out.size(), shown.out.find("clCreateContext(")));
  EXPECT_TRUE(printed(shown, {device, "scale"}));
}

TEST(Show, PrintsEachCallOnALineInOrder) {
  const Sandbox sandbox(Driver::mock);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("transfers"))));
  const std::vector<std::string> commands = lines_with(sandbox.show().out, "Buffer(");
  ASSERT_EQ(commands.size(), 9U);
  const char* const round[] = {"clCreateBuffer(", "clEnqueueWriteBuffer(", "clEnqueueReadBuffer("};
  for (std::size_t i = 0; i < commands.size(); ++i) {
    EXPECT_TRUE(contains(commands[i], round[i % 3]) && contains(commands[i], "size=1024")) << commands[i];
  }
}

TEST(Show, NamesObjectsFlagsAndErrors) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("errors"))));
  const Outcome shown = sandbox.show();
  EXPECT_TRUE(printed(shown, {"CL_MEM_COPY_HOST_PTR", "CL_INVALID_KERNEL_NAME", "CL_INVALID_KERNEL_ARGS"}));
  const auto lines = lines_with(shown.out, "clCreateBuffer(context=context#1, flags=CL_MEM_READ_ONLY, size=0,");
  ASSERT_FALSE(lines.empty()) << shown.out;
  EXPECT_TRUE(contains(lines.back(), "= CL_INVALID_BUFFER_SIZE")) << lines.back();
  EXPECT_FALSE(contains(shown.out, "did not return"));
}

TEST(Show, PrintsOneJsonDocument) {
  const Sandbox sandbox;
  ASSERT_TRUE(succeeded(sandbox.record(scenario("recover-from-failed-build"))));
  const Outcome shown = sandbox.show({"--json"});
  EXPECT_TRUE(printed(shown, {"\"clBuildProgram\"", "\"CL_BUILD_PROGRAM_FAILURE\"", "scale"}));
  EXPECT_TRUE(nlohmann::json::accept(shown.out)) << shown.out;
}

TEST(Trace, StoresRepeatedDataOnce) {
  const Sandbox sandbox(Driver::mock);
  const Outcome recorded = sandbox.record(scenario("stream", "repeated"));
  ASSERT_TRUE(succeeded(recorded));
  // One megabyte went up and came down 32 times.
  EXPECT_LT(std::filesystem::file_size(sandbox.trace), 1'500'000U);
  EXPECT_TRUE(replayed(sandbox.replay(scenario("stream", "repeated")), recorded.out));
}

// The file's bytes, and the contents of every zstd frame in them. This knows nothing else about the format.
std::string everything_in(const std::filesystem::path& trace) {
  const std::string file = read_file(trace);
  const std::string magic = "\x28\xB5\x2F\xFD";
  std::string everything = file;
  std::string buffer(std::size_t{16} << 20, '\0');
  for (std::size_t at = file.find(magic); at != std::string::npos; at = file.find(magic, at + 1)) {
    const std::size_t packed = ZSTD_findFrameCompressedSize(&file[at], file.size() - at);
    if (ZSTD_isError(packed) == 0) {
      const std::size_t size = ZSTD_decompress(buffer.data(), buffer.size(), &file[at], packed);
      everything.append(buffer, 0, ZSTD_isError(size) == 0 ? size : 0);
    }
  }
  return everything;
}

TEST(Trace, HoldsNoEnvironmentUserHostOrSerialNumber) {
  Sandbox sandbox(Driver::mock);
  const std::filesystem::path home = sandbox.add_directory("home/private-user");
  std::filesystem::copy(paths::scenario, home);
  sandbox.trace = home / "run.trace";
  sandbox.environment.insert({{"HOME", home},
                              {"USER", "private-user"},
                              {"LOGNAME", "private-user"},
                              {"HOSTNAME", "private-host"},
                              {"SOME_SETTING", "private-value"}});
  ASSERT_TRUE(succeeded(sandbox.record({home / "scenario", "transfers"})));

  const std::string everything = everything_in(sandbox.trace);
  ASSERT_TRUE(contains(everything, "Alpha GPU")) << "the search cannot see into this trace";
  Phrases secrets = {"private-", "SOME_SETTING", "serial-12345678", sandbox.root};
  char host[256] = {};
  // A short name would turn up by chance.
  if (gethostname(host, sizeof host - 1) == 0 && std::string_view(host).size() >= 6) {
    secrets.emplace_back(host);
  }
  for (const std::string& secret : secrets) {
    EXPECT_FALSE(contains(everything, secret)) << secret;
  }
}

}  // namespace
}  // namespace e2e

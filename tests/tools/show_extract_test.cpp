// show --extract and --private.

#include <set>

#include "replayer/inspect/personal_text.hpp"
#include "tests/e2e/harness/assertions.hpp"

namespace e2e {
namespace {

namespace fs = std::filesystem;

// The contents of the files whose names end so, in the order of their calls.
std::vector<std::string> files_ending(const fs::path& directory, std::string_view ending) {
  std::set<std::pair<std::size_t, fs::path>> paths;
  for (const fs::path& path : fs::directory_iterator(directory)) {
    if (path.string().ends_with(ending)) {
      paths.emplace(path.string().size(), path);
    }
  }
  std::vector<std::string> contents;
  contents.reserve(paths.size());
  for (const auto& [length, path] : paths) {
    contents.push_back(read_file(path));
  }
  return contents;
}

std::string word(std::uint32_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

struct Extraction : testing::Test {
  Outcome extract(Arguments options = {}) const {
    options.insert(options.end(), {"--extract", folder});
    return sandbox.show(options);
  }

  Sandbox sandbox;
  fs::path folder = sandbox.root / "les données";
};

TEST_F(Extraction, WritesTypedArraysOfTheRecordedBytes) {
  sandbox.trace = fs::path(paths::corpus) / "blur.trace";
  ASSERT_TRUE(printed(extract(), {"program-1.cl", "call-291-mem-1-to-device.npy", "Wrote 6 files"}));
  EXPECT_TRUE(contains(read_file(folder / "program-1.cl"), "kernel void blur"));
  const std::string array = read_file(folder / "call-304-mem-2-from-device.npy");
  const std::string description = "{'descr': '|u1', 'fortran_order': False, 'shape': (20, 48, 4), }";
  EXPECT_EQ(array.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
  EXPECT_EQ(array.substr(10, 118), description + std::string(117 - description.size(), ' ') + "\n");
  EXPECT_EQ(array.substr(128), read_file(folder / "call-304-mem-2-from-device.bin"));
  EXPECT_EQ(array.size(), 128U + 20 * 48 * 4);
}

TEST_F(Extraction, TakesAnUploadsTypeFromTheLaunchThatUsesIt) {
  ASSERT_TRUE(succeeded(sandbox.record(scenario("padded-elements"))));
  ASSERT_TRUE(succeeded(extract({"--format", "npy"})));
  const std::vector<std::string> uploads = files_ending(folder, "to-device.npy");
  ASSERT_EQ(uploads.size(), 2U);
  EXPECT_TRUE(contains(uploads[0], "'<f4'") && contains(uploads[0], "(1, 4)")) << uploads[0];
  EXPECT_TRUE(contains(uploads[1], "[('tag', '|u1'), ('', '|V3'), ('value', '<u4')]")) << uploads[1];
  EXPECT_TRUE(
      contains(files_ending(folder, "from-device.npy").at(0), "'<u4', 'fortran_order': False, 'shape': (256,)"));
  EXPECT_TRUE(files_ending(folder, ".bin").empty());
}

TEST_F(Extraction, GivesHeadersNamesOfItsOwn) {
  ASSERT_TRUE(succeeded(sandbox.record(scenario("headers-on-disk"))));
  EXPECT_TRUE(printed(extract({"--format", "none"}), {"header 'detail/nested.h' of program#1"}));
  EXPECT_EQ(read_file(folder / "program-1-header-2.h"), "#define NESTED 10\n");
  EXPECT_TRUE(read_file(folder / "program-1-options.txt").ends_with(" -D EXTRA_HEADER=computed.h"));
  EXPECT_FALSE(fs::exists(folder / "detail"));
}

TEST_F(Extraction, FollowsTheFiltersToPrograms) {
  ASSERT_TRUE(succeeded(sandbox.record(scenario("recover-from-failed-build"))));
  ASSERT_TRUE(succeeded(extract({"--failed"})));
  EXPECT_EQ(files_ending(folder, ".cl"), std::vector<std::string>{"kernel void broken(void) { undeclared_name = 1; }"});
  EXPECT_TRUE(contains(read_file(folder / "program-1-build.log"), "undeclared_name"));

  fs::remove_all(folder);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("compile-and-link"), {"--force"})));
  ASSERT_TRUE(succeeded(extract({"--kernel", "scale"})));
  EXPECT_EQ(files_ending(folder, ".cl").size(), 3U);
}

TEST_F(Extraction, WritesNothingOverOrThroughWhatIsThere) {
  sandbox.trace = fs::path(paths::corpus) / "saxpy.trace";
  const fs::path outside = sandbox.add_file("outside", "precious");
  fs::create_directory(folder);
  fs::create_symlink(outside, folder / "program-1.cl");
  fs::create_hard_link(outside, folder / "program-1-build.log");
  EXPECT_TRUE(ended(extract(), status_unable, {"--force"}));
  EXPECT_TRUE(fs::is_symlink(folder / "program-1.cl"));

  EXPECT_TRUE(succeeded(extract({"--force"})));
  EXPECT_TRUE(contains(read_file(folder / "program-1.cl"), "saxpy"));
  EXPECT_EQ(read_file(outside), "precious");

  folder = sandbox.root / "link/";
  fs::create_directory_symlink(sandbox.add_directory("elsewhere"), sandbox.root / "link");
  EXPECT_TRUE(ended(extract({"--force"}), status_unable, {"symbolic link"}));
}

TEST_F(Extraction, LeavesNothingWhenTheDiskIsFull) {
  const Arguments show = {sandbox.launcher, "show", fs::path(paths::corpus) / "pipeline.trace", "--extract", folder};
  EXPECT_TRUE(ended(Process({.arguments = show, .file_size_limit = 4096}).wait(), status_unable, {"cannot write"}));
  EXPECT_FALSE(fs::exists(folder));
}

TEST(ExtractedTransfers, AreThoseOfOneLaunchOrStopAtTheLimit) {
  const Sandbox sandbox(Driver::mock);
  ASSERT_TRUE(succeeded(sandbox.record(scenario("jobs", "600"))));
  ASSERT_TRUE(succeeded(sandbox.show({"--extract", "one", "--kernel", "increase@14"})));
  EXPECT_EQ(files_ending(sandbox.root / "one", "mem-7-to-device.bin"), std::vector{word(7)});
  EXPECT_EQ(files_ending(sandbox.root / "one", ".bin"), (std::vector{word(7), word(17)}));
  EXPECT_EQ(files_ending(sandbox.root / "one", "program-1.spv").size(), 1U);
  // The next launch wrote over this one's result before it was read.
  ASSERT_TRUE(succeeded(sandbox.show({"--extract", "other", "--kernel", "increase@13"})));
  EXPECT_EQ(files_ending(sandbox.root / "other", ".bin"), std::vector{word(7)});

  EXPECT_TRUE(printed(sandbox.show({"--extract", "all", "--format", "raw"}), {"after the first 1,000", "--limit"}));
  EXPECT_EQ(files_ending(sandbox.root / "all", ".bin").size(), 1000U);
  EXPECT_TRUE(printed(sandbox.show({"--extract", "few", "--limit", "2", "--json"}), {R"("reached_limit":true)"}));
  EXPECT_EQ(files_ending(sandbox.root / "few", ".npy").size(), 2U);
}

TEST(Private, NamesTheCodeTheDataAndThePaths) {
  Sandbox sandbox;
  sandbox.environment["TMPDIR"] = sandbox.add_directory("home/marguerite/work");
  ASSERT_TRUE(succeeded(sandbox.record(scenario("headers-on-disk"))));
  EXPECT_TRUE(printed(sandbox.show({"--private"}),
                      {"with kernels add, scale", "'detail/nested.h', 18 bytes", "1,024 bytes to the device", "1 value",
                       "user name 'marguerite', in build options of program#1",
                       "path '" + sandbox.environment["TMPDIR"] + "/scenario-", "never holds", "--drop-data"}));
  EXPECT_TRUE(printed(sandbox.show({"--private", "--json"}), {R"({"kind":"user name","text":"marguerite")",
                                                              R"("kernels":["add","scale"])", R"("complete":true})"}));
}

TEST(Private, FindsNothingPersonalInPlainKernels) {
  Sandbox sandbox;
  for (const char* name : {"blur.trace", "histogram.trace", "pipeline.trace"}) {
    sandbox.trace = fs::path(paths::corpus) / name;
    EXPECT_TRUE(contains(sandbox.show({"--private", "--json"}).out, "H100"));
    EXPECT_FALSE(contains(sandbox.show({"--private"}).out, "path '")) << name;
  }
}

TEST(Private, SearchesByLooks) {
  const clmimic::inspect::PersonalTextFinder finder("ada", "lab-7.example.org");
  const auto found_in = [&](std::string_view text) {
    std::vector<std::string> found;
    finder.search(text, [&](auto kind, std::string_view item) {
      found.push_back(std::string(name_of(kind)) + " " + std::string(item));
    });
    return found;
  };
  using Found = std::vector<std::string>;
  EXPECT_EQ(found_in("x = a /b/c + d/width/2; /* adapt */ // token\r\n"), Found{});
  EXPECT_EQ(found_in("-I/opt/sdk/include -DN=3"), Found{"path /opt/sdk/include"});
  EXPECT_EQ(found_in(R"(#include "C:\Users\Zoë Ng\k.h")"), (Found{R"(path C:\Users\Zoë Ng\k.h)", "user name Zoë Ng"}));
  EXPECT_EQ(found_in("// Author: Ada <a.l@example.org>"),
            (Found{"email address a.l@example.org", "authorship Author: Ada <a.l@example.org>", "user name Ada"}));
  EXPECT_EQ(found_in(std::string_view("\0\1built on lab-7\0https://example.org/k\0", 39)),
            (Found{"host name lab-7", "URL https://example.org/k"}));
  EXPECT_EQ(found_in("-cl-std=CL2.0 -DMY_API_KEY=abc -w"), Found{"possible secret -DMY_API_KEY=abc"});
}

}  // namespace
}  // namespace e2e

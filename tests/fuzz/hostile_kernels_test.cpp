// Traces whose programs try to read the maintainer's files or memory, or never to end.

#include "icd/report.hpp"
#include "tests/fuzz/forged_test.hpp"

namespace clmimic::fuzzing {
namespace {

using e2e::contains;
using e2e::ended;
using e2e::status_diverged;
using e2e::status_unable;

class HostileKernel : public ForgedTest {
 protected:
  static std::string kernel(const std::string& body) {
    return "kernel void saxpy(global float* y, global const float* x, float factor) {\n" + body + "\n}\n";
  }

  void set_program(const std::string& source, const std::string& options = "") {
    saxpy.data(CallId::clCreateProgramWithSource, Purpose::source).blob = Blob::of(source, saxpy);
    set_bytes(saxpy.call(CallId::clBuildProgram), "options", options);
  }

  // Whoever includes it says its word in the log, and so does a finding that quotes it.
  const std::string secret = sandbox.add_file("secret.h", "#error swordfish\n");
};

TEST_F(HostileKernel, ReadsNoLocalFile) {
  const std::vector<std::pair<std::string, std::string>> programs{
      {"#include \"" + secret + "\"\n" + kernel(""), ""},
      {"#define S(x) #x\n#include S(secret.h)\n" + kernel(""), "-I " + sandbox.root.string()},
      {kernel("y[0] = A;"), "-include " + secret + " -D 'A=1 -include secret.h'"},
      {kernel("#line 1 \"" + secret + "\"\ny[-1] = 0;"), ""},
  };
  for (const auto& [source, options] : programs) {
    set_program(source, options);
    const e2e::Outcome rerun = run("rerun");
    EXPECT_NE(rerun.status, 0) << source;
    EXPECT_FALSE(contains(rerun.out + rerun.err, "swordfish")) << source;
  }
}

TEST_F(HostileKernel, ReadsNoLocalFileOnARealDriverOrFromAReproducer) {
  set_program("#inc\\\nlude \"" + secret + "\"\n" + kernel(""), "-I . -include secret.h");
  const e2e::Outcome rerun = run("rerun", {"--real"});
  EXPECT_TRUE(ended(rerun, status_diverged, {"not found in the trace"}));
  EXPECT_FALSE(contains(rerun.err, "swordfish"));

  ASSERT_TRUE(e2e::succeeded(run("export", {"--to", "c", "-o", "out"})));
  for (const auto& file : std::filesystem::recursive_directory_iterator(sandbox.root / "out")) {
    const std::string text = file.is_regular_file() ? e2e::read_file(file) : "";
    EXPECT_FALSE(contains(text, "lude \"" + secret) || contains(text, "swordfish") || contains(text, "\"-I")) << file;
  }
}

TEST_F(HostileKernel, ReadsNoFileInSealedModeEvenIfItsSourceIsNotSealed) {
  const e2e::Arguments include =
      e2e::launcher_arguments({sandbox.launcher, "run"}, {}, e2e::scenario("headers-on-disk"));
  ASSERT_TRUE(e2e::succeeded(sandbox.run(include)));
  sandbox.environment["CLMIMIC_SEALED"] = "1";
  EXPECT_NE(sandbox.run(include).status, 0);
}

TEST_F(HostileKernel, MeetsTheWorkLimit) {
  for (const char* body :
       {"for (;;);", "while (atomic_cmpxchg((global int*)y, -1, 1) != -1);", "for (;;) barrier(0);"}) {
    set_program(kernel(body));
    EXPECT_TRUE(
        ended(run("rerun", {"--work-limit", "0.1"}), status_unable, {"kernel 'saxpy'", ".cl:2", "--work-limit"}));
  }
  set_program(kernel(""));
  set_bytes(saxpy.call(CallId::clEnqueueNDRangeKernel), "global_work_size", std::string(bytes_of(Word{1} << 40U)));
  EXPECT_TRUE(
      ended(run("rerun", {"--as", "generic"}), status_unable, {"1,099,511,627,776 work-items", "--work-limit"}));
}

TEST_F(HostileKernel, KeepsItsFindingsAtTheWorkLimit) {
  set_program(kernel("for (ulong i = 0;; ++i) y[i] = 0;"));
  EXPECT_TRUE(ended(run("rerun", {"--work-limit", "0.1"}), status_diverged, {"out-of-bounds write", "work limit"}));
}

TEST_F(HostileKernel, HasNoWorkLimitUnderRunUnlessOneIsGiven) {
  const auto run_saxpy = [&](const e2e::Arguments& options) {
    return sandbox.run(e2e::launcher_arguments({sandbox.launcher, "run"}, options,
                                               {std::string(e2e::paths::example_prefix) + "saxpy"}));
  };
  EXPECT_TRUE(e2e::succeeded(run_saxpy({"--work-limit", "0"})));
  EXPECT_TRUE(ended(run_saxpy({"--work-limit", "0.000002"}), status_unable, {"work limit"}));
  EXPECT_TRUE(ended(run_saxpy({"--work-limit", "soon"}), status_unable, {"must be a number"}));
}

TEST_F(HostileKernel, PrintsOnlyText) {
  set_program(kernel("if (get_global_id(0) == 0) printf(\"\\033[2J\\\"%c\\n\", 7);"));
  EXPECT_EQ(run("rerun").out, "\\x1b[2J\"\\x07\n");
}

// With no checks there is nothing to report, so a wild access would show as a crash that imitates no driver.
TEST_F(HostileKernel, TouchesNoHostMemoryUnderAnyProfileWithNoChecks) {
  set_program(kernel(R"(
    local int shared[4];
    int own[4];
    long far = (long)get_global_id(0) * get_global_id(0) * (get_global_id(0) % 2 ? 4099 : -4099);
    y[far] = shared[far] = own[far] = 1;
    *(global int*)(0x7f0000000000 + far * 4096) = 1;
    **(global int* global*)x = own[far / 2];)"));
  for (const char* profile : {"nvidia-h100", "pocl", "intel-cpu", "amd-rocm-gfx906-radeon7", "nvidia-gt200"}) {
    const e2e::Outcome rerun = run("rerun", {"--as", profile, "--check", "none"});
    EXPECT_TRUE(ended(rerun, status_diverged)) << profile;
    EXPECT_EQ(contains(rerun.err, "signal"), contains(rerun.err, "imitating")) << rerun.err;
    EXPECT_FALSE(contains(rerun.err, "clBuildProgram")) << rerun.err;
  }
}

}  // namespace
}  // namespace clmimic::fuzzing

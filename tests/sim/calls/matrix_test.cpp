#include <csignal>

#include "tests/sim/calls/launcher.hpp"

namespace e2e {
namespace {

class Matrix : public LauncherTest {
 protected:
  // Two profiles that are alike but for the second's text.
  Arguments generic_and(const std::string& text) const {
    sandbox.add_file("other.toml", text);
    return {"--as", "generic", "--as", "other.toml"};
  }
  // A shell command, after one call of OpenCL.
  static Arguments script(const std::string& command) {
    return {"sh", "-c", example("count-platforms").front() + " >/dev/null </dev/null; " + command};
  }
  // The profile's cells with one space between, and the details beneath them.
  static std::string row(const Outcome& outcome, const std::string& profile) {
    std::string text;
    for (const std::string& line : lines_of(outcome.out)) {
      if (text.empty() ? line.starts_with(profile + " ") : line.starts_with(" ")) {
        text += line + "\n";
      } else if (!text.empty()) {
        break;
      }
    }
    text.erase(std::unique(text.begin(), text.end(), [](char one, char next) { return one == ' ' && next == ' '; }),
               text.end());
    return text;
  }
};

#define EXPECT_ROW(outcome, profile, phrase) EXPECT_TRUE(contains(row(outcome, profile), phrase)) << (outcome).out

TEST_F(Matrix, ByDefaultRunsOneProfileForEachVendorAndOverlooksTheirNames) {
  const Outcome outcome = matrix(example("saxpy"));
  EXPECT_TRUE(succeeded(outcome));
  for (const char* vendor : {"nvidia", "amd", "intel", "apple", "arm", "qualcomm", "mesa", "pocl"}) {
    EXPECT_EQ(std::ranges::count_if(lines_of(outcome.out), [&](const auto& line) { return line.starts_with(vendor); }),
              1)
        << vendor << "\n"
        << outcome.out;
  }
  EXPECT_FALSE(contains(outcome.out, "differs")) << outcome.out;
  EXPECT_ROW(outcome, "pocl", "0 0 agrees but for names -");
}

TEST_F(Matrix, NamesTheCallThatMattersAndNotAnEarlierQuery) {
  const Outcome outcome = matrix(example("saxpy"), generic_and(R"(
    devices = [{ CL_DEVICE_TYPE = ["CL_DEVICE_TYPE_CPU"] }]
    calls = [{ call = "clCreateBuffer", at = 2, error = "CL_OUT_OF_RESOURCES", evidence = "reported", source = "a post" }])"));
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_EQ(row(outcome, "generic"), "generic 0 0 agrees -\n");
  for (const char* phrase : {"other.toml 1 0 differs clCreateBuffer: CL_OUT_OF_RESOURCES", "size=4096",
                             "but: CL_SUCCESS under generic", "(reported: a post)", "line 2: nothing, where generic"}) {
    EXPECT_ROW(outcome, "other.toml", phrase);
  }
  EXPECT_TRUE(contains(outcome.out, "OpenCL error -5"));
}

TEST_F(Matrix, NamesAQueryIfARunFailedForIt) {
  const Outcome outcome = matrix(example("saxpy"), generic_and("devices = []"));
  EXPECT_ROW(outcome, "other.toml", "clGetDeviceIDs: CL_DEVICE_NOT_FOUND");
}

TEST_F(Matrix, ShowsACallThatOnlyOneDriverLetsPass) {
  const Arguments options = generic_and("rules.value_size_matches = { action = 'skip', evidence = 'measured' }");
  const Outcome outcome = matrix({example("int3-argument").front(), "12"}, options);
  EXPECT_ROW(outcome, "generic", "clSetKernelArg: CL_INVALID_ARG_SIZE");
  EXPECT_ROW(outcome, "other.toml", "clSetKernelArg: CL_SUCCESS");
  EXPECT_ROW(outcome, "other.toml", "rule value_size_matches (measured)");
}

TEST_F(Matrix, NamesTheBehaviourThatSparesAnotherRunOnce) {
  Arguments options = generic_and("quirks = ['pocl.vec3-size-both-accepted']");
  options.insert(options.end(), {"--as", "minimal"});
  const Outcome outcome = matrix({example("int3-argument").front(), "12"}, options);
  EXPECT_ROW(outcome, "generic", "other.toml has three_element_vector_size = either (quirk pocl.vec3-size-both");
  EXPECT_ROW(outcome, "minimal", "CL_INVALID_ARG_SIZE\n as under generic\n");
}

TEST_F(Matrix, ComparesProcessesThatRunInAnyOrder) {
  const std::string saxpy = example("saxpy").front();
  const Arguments options =
      generic_and("calls = [{ call = 'clSetKernelArg', when = 'arg_size == 16', error = 'CL_INVALID_VALUE' }]");
  const Outcome outcome =
      matrix({"sh", "-c", saxpy + " & " + example("int3-argument").front() + " & " + saxpy + "; wait"}, options);
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_ROW(outcome, "other.toml", "clSetKernelArg(kernel 'add_up', arg_index=1, arg_size=16)");
}

TEST_F(Matrix, CountsFindingsUnlessTheirCheckIsOff) {
  const Outcome outcome = matrix(scenario("overrun"), {"--as", "generic"});
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_ROW(outcome, "generic", "generic 86 1 agrees -\n finding: out-of-bounds write");
  EXPECT_TRUE(succeeded(matrix(scenario("overrun"), {"--as", "generic", "--check", "none"})));
}

TEST_F(Matrix, SurvivesACrashAndAHang) {
  Arguments options = generic_and("calls = [{ call = 'clGetPlatformIDs', action = 'hang' }]");
  options.insert(options.end(), {"--as", "amd-crash-on-start"});
  const Outcome outcome = matrix(example("count-platforms"), options);
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_ROW(outcome, "other.toml", "hung 0 differs clGetPlatformIDs: hang");
  EXPECT_ROW(outcome, "amd-crash-on-start", "139 (SIGSEGV) 0 differs clGetPlatformIDs: crash");
}

TEST_F(Matrix, EndsARunAtTheTimeLimit) {
  const Outcome outcome = matrix({"sleep", "1000"}, {"--as", "generic", "--time-limit", "0.05"});
  EXPECT_TRUE(ended(outcome, status_finding));
  EXPECT_ROW(outcome, "generic", "timed out");
}

TEST_F(Matrix, GivesEveryRunAllOfStandardInputAndNeedsNoEndToIt) {
  const std::string command = sandbox.launcher.string() + " matrix -j 2 --as generic,minimal,pocl -- \"$@\"";
  const auto piped = [&](const std::string& source, const std::string& reader) {
    Arguments words{"sh", "-c", source + " | " + command, "sh"};
    std::ranges::copy(script(reader), std::back_inserter(words));
    return sandbox.run(words);
  };
  const Outcome finite = piped("seq 100000", "awk '{ print } END { exit NR != 100000 }'");
  EXPECT_TRUE(succeeded(finite));
  EXPECT_EQ(lines_with(finite.out, "agrees").size(), 3U) << finite.out;
  EXPECT_TRUE(succeeded(piped("yes", "read line && [ $line = y ]")));
}

TEST_F(Matrix, FindsTheLineThatDiffersInALongOutput) {
  const Outcome outcome =
      matrix(script("seq 50000; [ $CLMIMIC_AS = minimal ] && echo odd || echo even"), {"--as", "minimal,generic,pocl"});
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_ROW(outcome, "minimal", R"(line 50001: "odd", where generic has "even")");
  EXPECT_EQ(row(outcome, "pocl"), "pocl 0 0 agrees -\n");
}

TEST_F(Matrix, PassesAnInterruptOnAndStillPrintsTheTable) {
  // The run's parent is `clmimic run`, whose parent is the matrix.
  const Outcome outcome = matrix(script("kill -TERM $(cut -d' ' -f4 /proc/$PPID/stat); exec sleep 1000"),
                                 {"--as", "generic,minimal", "--jobs", "1"});
  EXPECT_TRUE(ended(outcome, 128 + SIGTERM));
  EXPECT_EQ(lines_with(outcome.out, "interrupted").size(), 2U) << outcome.out;
}

TEST_F(Matrix, SaysWhenItCannotDoItsJob) {
  EXPECT_TRUE(ended(matrix({"true"}, {"--as", "generic,nonesuch"}), status_unable, {"no profile named 'nonesuch'"}));
  const Outcome missing = matrix({"no-such-program"}, {"--as", "generic,minimal"});
  EXPECT_TRUE(ended(missing, status_unable));
  EXPECT_EQ(lines_with(missing.out, "cannot run 'no-such-program'").size(), 1U) << missing.out;
}

}  // namespace
}  // namespace e2e

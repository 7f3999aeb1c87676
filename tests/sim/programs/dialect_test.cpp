// What a profile can change about the compiler, beyond what the probes and the quirks' tests hold it to.

#include <numeric>

#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

using testing::StartsWith;

constexpr const char* with_recursion = "[behaviours]\nrecursion = 'accepted'";

// Runs `k` on 64 work-items, each of which has its id in `out` at first.
std::vector<cl_int> results_of(const ProgramRig& rig, const std::string& functions, const std::string& expression) {
  std::vector<cl_int> ids(64);
  std::iota(ids.begin(), ids.end(), 0);
  const Mem out = rig.buffer_of(ids);
  const Kernel k = rig.kernel(functions + "kernel void k(global int* out) { int n = out[get_global_id(0)];" +
                                  "out[get_global_id(0)] = " + expression + "; }",
                              "k");
  set_arguments(k, out);
  rig.launch(k, {ids.size()});
  return rig.read<cl_int>(out);
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

TEST(Recursion, GivesEachWorkItemItsOwnDepth) {
  expect_under_profile(with_recursion, [](const ProgramRig& rig) {
    const std::vector results =
        results_of(rig, "int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }", "f(n % 13)");
    for (int id = 0; id < 64; ++id) {
      EXPECT_EQ(results[id], fibonacci(id % 13)) << id;
    }
  });
}

TEST(Recursion, KeepsEachCallsVariablesAndStructures) {
  expect_under_profile(with_recursion, [](const ProgramRig& rig) {
    const std::vector results = results_of(rig, R"(
      typedef struct { int depth; int2 unused; } Frame;
      void odd(Frame frame, int* sum);
      void even(Frame frame, int* sum) {
        int inner[2] = {0, frame.depth};
        if (frame.depth-- > 0) odd(frame, inner);
        *sum = inner[0] + inner[1];
      }
      void odd(Frame frame, int* sum) { Frame before = frame; even(frame, sum); *sum += frame.depth - before.depth; }
      int total(int n) { int sum; Frame frame = {n}; odd(frame, &sum); return sum; })",
                                           "total(n)");
    for (int id = 0; id < 64; ++id) {
      EXPECT_EQ(results[id], id * (id + 1) / 2) << id;
    }
  });
}

TEST(Recursion, BeyondTheStackIsAFinding) {
  const auto overflow = [] {
    use_profile(with_recursion);
    turn_off_check("portability");
    results_of(ProgramRig(), "int f(int n) { return n == 0 ? 0 : 1 + f(n - 1); }", "f(n * 100)");
  };
  EXPECT_FINDING(overflow(), "the stack of 1024 calls to f");
}

TEST(Macros, FollowTheirConditionsAndYieldToOptions) {
  const char* profile = R"([behaviours]
    predefined_macros = ["A=1", "CL1.1,CL3.0: B=2", "-cl-mad-enable: A=3", "__clang_major__=7"]
    undefined_macros = ["cl_khr_fp64"])";
  expect_under_profile(profile, [](const ProgramRig& rig) {
    const std::string fallback = "#ifndef B\n#define B 0\n#endif\n";
    EXPECT_EQ(rig.evaluate("A * 10 + B", "", fallback), 10);
    EXPECT_EQ(rig.evaluate("A * 10 + B", "-cl-std=CL3.0 -cl-mad-enable", fallback), 32);
    EXPECT_EQ(rig.evaluate("A * 10 + __clang_major__", "-DA=5 -Werror"), 57);
    EXPECT_EQ(rig.evaluate("sqrt(0x1p+100) == 0x1p+50", "", "#ifdef cl_khr_fp64\n#error\n#endif\n"), 1);
  });
}

TEST(OldDevice, HasOnlyItsOwnLanguageAndOptions) {
  expect_under_profile("extends = 'nvidia-gtx560m-fermi-390'", [](const ProgramRig& rig) {
    EXPECT_EQ(rig.evaluate("__OPENCL_C_VERSION__", "", "#ifdef CL_VERSION_1_2\n#error\n#endif\n"), 110);
    EXPECT_THAT(rig.log_of_failure(storing("popcount(1)")), HasSubstr("popcount"));
    EXPECT_THAT(rig.log_of_failure("kernel void k(read_only image1d_t image) {}"), HasSubstr("image1d_t"));
    EXPECT_THAT(rig.log_of_failure(storing("1"), "-cl-std=CL1.2"), HasSubstr("lacks OpenCL C 1.2"));
    EXPECT_THAT(rig.log_of_failure(storing("1"), "-cl-kernel-arg-info", CL_INVALID_BUILD_OPTIONS),
                HasSubstr("-cl-kernel-arg-info"));
  });
}

TEST(TextBinary, BeginsAsTheDriversAndLoadsWithOrWithoutItsNul) {
  const char* profile = R"([behaviours]
    binary_heading = "// heading\n"
    binary_kernel_lines = ".entry {kernel}\n")";
  expect_under_profile(profile, [](const ProgramRig& rig) {
    const std::string binary = ProgramRig::binary_of(rig.build(storing("42")));
    EXPECT_THAT(binary, StartsWith("// heading\n.entry k\n"));
    EXPECT_EQ(binary.find('\0'), binary.size() - 1);
    for (const std::string& bytes : {binary, binary.substr(0, binary.size() - 1)}) {
      const Program program = rig.loaded(bytes);
      CALL(clBuildProgram, program, 0, nullptr, "", nullptr, nullptr);
      EXPECT_EQ(rig.result_of(program), 42);
    }
    EXPECT_EQ(rig.loaded(binary.substr(0, binary.size() / 2), CL_INVALID_BINARY), nullptr);
  });
}

TEST(ProgramAnswers, WrongEntryIsNamed) {
  const auto ask = [] {
    use_profile("[behaviours]\nprogram_answers = ['unbilt CL_PROGRAM_BUILD_LOG blank']");
    const ProgramRig rig;
    std::size_t size = 0;
    clGetProgramBuildInfo(rig.unbuilt(""), rig.device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::exit(0);
  };
  EXPECT_EXIT(ask(), testing::ExitedWithCode(125), "'unbilt CL_PROGRAM_BUILD_LOG blank'");
}

TEST(UnreadLog, IsShownOnlyIfNeverAskedFor) {
  const auto fail_twice = [] {
    const ProgramRig rig;
    std::ignore = rig.log_of_failure("#error was read");
    clBuildProgram(rig.unbuilt("#error was not read"), 0, nullptr, "", nullptr, nullptr);
    std::exit(0);
  };
  EXPECT_EXIT(fail_twice(), testing::ExitedWithCode(0),
              testing::AllOf(HasSubstr("error: was not read"), testing::Not(HasSubstr("error: was read"))));
}

}  // namespace
}  // namespace simtest

// Options, headers, logs, and the OpenCL C that the compiler accepts.

#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

using Options = ProgramTest;
using Language = ProgramTest;
using Logs = ProgramTest;
using Headers = ProgramTest;

// 1 if the macro is defined.
cl_long has_macro(const ProgramRig& rig, const std::string& name, const std::string& options = "") {
  return rig.evaluate("HAS", options, "#ifdef " + name + "\n#define HAS 1\n#else\n#define HAS 0\n#endif");
}

TEST_F(Options, DefineMacrosInEveryForm) {
  EXPECT_EQ(
      evaluate("A + B + TWICE(C) + sizeof(TYPE)", "-D A -DB=20 -D TWICE(x)=((x)*2) -D C=150 -D \"TYPE=short int\""),
      323);
}

TEST_F(Options, AcceptsEveryStandardOne) {
  for (const char* option :
       {"-cl-single-precision-constant", "-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt",
        "-cl-opt-disable", "-cl-strict-aliasing", "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp",
        "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
        "-cl-fast-relaxed-math", "-w", "-Werror", "-cl-kernel-arg-info", "-g", " \t\n"}) {
    EXPECT_EQ(evaluate("7", option), 7) << option;
  }
}

TEST_F(Options, RefusesOthersByName) {
  for (const char* option : {"-O3", "-cl-nv-verbose", "-Xclang", "-load", "-o", "-MF", "-include", "-create-library",
                             "-cl-std=CL1.5", "-cl-std=", "-D", "-I", "word", "@file"}) {
    EXPECT_THAT(log_of_failure("", option, CL_INVALID_BUILD_OPTIONS), HasSubstr(option));
  }
  EXPECT_EQ(clCompileProgram(unbuilt(""), 0, nullptr, "-O3", 0, nullptr, nullptr, nullptr, nullptr),
            CL_INVALID_COMPILER_OPTIONS);
}

TEST_F(Options, ChooseTheLanguageVersion) {
  EXPECT_EQ(evaluate("__OPENCL_C_VERSION__"), 120);
  for (const auto& [name, number] :
       std::map<std::string, int>{{"1.1", 110}, {"1.2", 120}, {"2.0", 200}, {"3.0", 300}}) {
    EXPECT_EQ(evaluate("__OPENCL_C_VERSION__ + 1000 * __OPENCL_VERSION__", "-cl-std=CL" + name), 300000 + number);
  }
  EXPECT_EQ(evaluate("get_global_size(0)", "-cl-std=CL1.0"), 1);
  EXPECT_THAT(log_of_failure("global int counter;"), HasSubstr("constant address space"));
}

TEST_F(Options, SinglePrecisionConstantsAreFloats) {
  EXPECT_EQ(evaluate("sizeof(1.0)"), 8);
  EXPECT_EQ(evaluate("sizeof(1.0)", "-cl-single-precision-constant"), 4);
}

TEST_F(Options, RelaxedMathDefinesItsMacrosAndChangesNoResult) {
  EXPECT_EQ(has_macro(*this, "__FAST_RELAXED_MATH__"), 0);
  EXPECT_EQ(evaluate("__FAST_RELAXED_MATH__ + __FINITE_MATH_ONLY__ + isnan(n - n)", "-cl-fast-relaxed-math",
                     "constant float n = NAN;"),
            3);
}

TEST_F(Options, DenormalsAreZeroOnlyOnRequest) {
  const std::string source = storing("as_int(as_float(*(global int*)out + 6) * 0.5f)");
  const char* option = "-cl-denorms-are-zero";
  EXPECT_EQ(result_of(build(source)), 3);
  EXPECT_EQ(result_of(build(source, option)), 0);
  EXPECT_EQ(result_of(linked({compiled(source, option)})), 0);
  EXPECT_EQ(result_of(linked({compiled(source)}, option)), 0);
  EXPECT_EQ(result_of(linked({compiled(source), compiled("", option)})), 3);
}

TEST_F(Language, MacrosAreThoseOfTheDevice) {
  for (const char* name : {"cl_khr_fp64", "cl_khr_subgroups", "cl_khr_subgroup_ballot", "cl_khr_image2d_from_buffer",
                           "__IMAGE_SUPPORT__", "__ENDIAN_LITTLE__", "CL_VERSION_3_0"}) {
    EXPECT_EQ(has_macro(*this, name), 1) << name;
  }
  for (const char* name : {"__opencl_c_subgroups", "__opencl_c_atomic_scope_device", "__opencl_c_images"}) {
    EXPECT_EQ(has_macro(*this, name, "-cl-std=CL3.0"), 1) << name;
  }
  for (const char* name : {"cl_khr_mipmap_image", "cl_khr_kernel_clock", "cl_amd_media_ops", "__opencl_c_pipes",
                           "__opencl_c_device_enqueue", "__EMBEDDED_PROFILE__"}) {
    EXPECT_EQ(has_macro(*this, name, "-cl-std=CL3.0"), 0) << name;
  }
}

TEST_F(Language, EveryListedExtensionCanBeEnabledWithNoWarning) {
  std::istringstream names(query_text(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::string source;
  for (std::string name; names >> name;) {
    source += "#pragma OPENCL EXTENSION " + name + " : enable\n";
  }
  EXPECT_EQ(build_log(build(source, "-Werror")), "");
  EXPECT_THAT(build_log(build(source + "#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable\n")),
              HasSubstr("unsupported OpenCL extension 'cl_khr_mipmap_image'"));
}

TEST_F(Language, InlineFunctionsKeepTheirBodies) {
  EXPECT_EQ(evaluate("one() + two() + four()", "",
                     "inline int one() { return 1; } __attribute__((noinline)) inline int two() { return 2; }"
                     "extern inline int four() { return 4; }"),
            7);
  EXPECT_EQ(result_of(build("inline" + storing("5"))), 5);
}

TEST_F(Language, FunctionsMayBeAliasesOrBlocks) {
  const std::string aliases =
      "int f(void) { return 4; } int g(void) __attribute__((alias(\"f\")));"
      "int h(void) { return 0; } int unused(void) __attribute__((alias(\"h\")));";
  EXPECT_EQ(result_of(linked({compiled(aliases + storing("g()"))})), 4);
  EXPECT_EQ(evaluate("^(int x) { return x + *out; }(2) + twice(3)", "-cl-std=CL2.0",
                     "int (^const twice)(int) = ^(int x) { return 2 * x; };"),
            8);
}

TEST_F(Language, LongLongHas64Bits) {
  EXPECT_EQ(evaluate("sizeof(long long) + sizeof(1ULL)"), 16);
  EXPECT_EQ(evaluate("(get_global_size(0) * ~0ULL) >> 60"), 15);
}

TEST_F(Language, SignedOverflowWraps) { EXPECT_EQ(evaluate("(int)get_global_size(0) + INT_MAX < 0"), 1); }

TEST_F(Language, AMissingIntIsOnlyAWarning) { EXPECT_EQ(evaluate("f()", "", "static f() { return 3; }"), 3); }

TEST_F(Language, TakesAByteOrderMarkAndWindowsLineEnds) {
  EXPECT_EQ(evaluate("X", "", "\xef\xbb\xbf#define X 1 + \\\r\n 2\r\n"), 3);
}

TEST_F(Language, TakesASumOfManyTerms) {
  std::string sum = "0";
  for (int term = 0; term < 20000; ++term) {
    sum += "+1";
  }
  EXPECT_EQ(evaluate(sum), 20000);
}

TEST_F(Language, VariablesStartWithTheirValuesAndPointers) {
  const std::string declarations = R"(
    typedef struct { char tag; float3 v; constant char* name; double d; } Row;
    constant Row rows[3] = {{1, (float3)(1, 2, 3), "abc" + 1, 0.5}, {0}, {3, (float3)(0, 0, 9), "xyz", 8}};
    global int numbers[4] = {10, 20, 30};
    global int* global third = &numbers[2];
    int* anywhere = numbers + 1;
    char small = 1;
    char aligned __attribute__((aligned(8192)));
  )";
  const auto value = [&](const char* expression) { return evaluate(expression, "-cl-std=CL3.0", declarations); };
  EXPECT_EQ(value("rows[*out].name[0] + rows[*out + 2].v.z + rows[*out + 2].d + rows[*out + 1].tag"), 'b' + 17);
  EXPECT_EQ(value("*third + *anywhere + numbers[3]"), 50);
  EXPECT_EQ(value("(size_t)(&aligned + *out) % 8192"), 0);
}

TEST_F(Language, GlobalVariablesLastAsLongAsTheirBuild) {
  const Program program = build("global int calls = 5; global char unused[100];" + storing("++calls"), "-cl-std=CL3.0");
  EXPECT_EQ(build_info<std::size_t>(program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 104);
  EXPECT_EQ(result_of(program), 6);
  EXPECT_EQ(result_of(program), 7);
  CALL(clBuildProgram, program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr);
  EXPECT_EQ(result_of(program), 6);
}

TEST_F(Logs, ACleanBuildHasNone) { EXPECT_EQ(build_log(build(storing("1"))), ""); }

TEST_F(Logs, ErrorsQuoteTheirLine) {
  EXPECT_THAT(log_of_failure("\nkernel void k(__local int n) {}"),
              HasSubstr("<source>:2:27: error: parameter may not be qualified with an address space\n"
                        "    2 | kernel void k(__local int n) {}\n"));
}

TEST_F(Logs, WarningsCanBeHiddenOrMadeErrors) {
  const std::string source = "#warning beware\n";
  EXPECT_THAT(build_log(build(source)), HasSubstr("warning: beware"));
  EXPECT_EQ(build_log(build(source, "-w")), "");
  EXPECT_THAT(log_of_failure(source, "-Werror"), HasSubstr("error: beware"));
}

TEST_F(Logs, LeaveOutEndlessWarningsButNoError) {
  std::string source;
  for (int line = 0; line < 1000; ++line) {
    source += "#warning again\n";
  }
  const std::string log = log_of_failure(source + "#error last\n");
  EXPECT_LT(std::ranges::count(log, '\n'), 1000);
  EXPECT_THAT(log, HasSubstr("further warnings are left out\n<source>:1001:2: error: last"));
}

TEST_F(Logs, NameWhatAKernelCannotDo) {
  const auto log = [&](const std::string& source) { return log_of_failure(source, "-cl-std=CL2.0"); };
  EXPECT_EQ(log("int f(void);" + storing("f()")), "<source>:2:42: error: undefined function 'f'\n");
  EXPECT_THAT(log("extern constant int c;" + storing("c")), HasSubstr("undefined variable 'c'"));
  EXPECT_THAT(log("extern constant int c; constant int* constant p = &c;" + storing("(&p)[*out][0]")),
              HasSubstr("undefined variable 'c'"));
  EXPECT_THAT(log("int g(); int f() { return g(); } int g() { return f(); }" + storing("f()")), HasSubstr("recursi"));
  EXPECT_THAT(log("kernel void k() { __asm__(\"nop\"); }"), HasSubstr("inline assembly"));
  EXPECT_THAT(log("kernel void k(read_only pipe int p) {}"), HasSubstr("pipe"));
  EXPECT_THAT(log("kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }"),
              HasSubstr("enqueueing from the device"));
}

TEST_F(Logs, WhatNoKernelReachesIsNoError) {
  EXPECT_EQ(evaluate("1", "", "int missing(void); int unused(int n) { return n ? unused(n - 1) : missing(); }"), 1);
}

TEST_F(Headers, AreFoundInDirectoriesWithSpacesInTheirOrder) {
  const Scratch scratch;
  scratch.write("first one/a.h", "#define A 1\n#include \"sub/b.h\"\n");
  scratch.write("first one/sub/b.h", "#pragma once\nconstant int b = 20;\n#include \"../sub/b.h\"\n");
  scratch.write("second/a.h", "#error shadowed\n");
  scratch.write("second/c.h", "#define C 300\n");
  const std::string root = scratch.path;
  EXPECT_EQ(evaluate("A + b + C", "-I \"" + root + "/first one\" -I/no/such/place -I" + root + "/second",
                     "#include <a.h>\n#include \"c.h\"\n"),
            321);
}

TEST_F(Headers, FollowTheCurrentDirectory) {
  const Scratch scratch;
  const std::filesystem::path before = std::filesystem::current_path();
  for (const int number : {1, 2}) {
    const std::string directory = std::to_string(number);
    scratch.write(directory + "/here.h", "#define HERE " + directory);
    scratch.write(directory + "/inc/below.h", "#define BELOW " + directory);
    std::filesystem::current_path(scratch.path / directory);
    EXPECT_EQ(evaluate("HERE * 10 + BELOW", "-I inc", "#include \"here.h\"\n#include <below.h>\n"), number * 11);
  }
  std::filesystem::current_path(before);
}

TEST_F(Headers, EmbeddedOnesComeFirst) {
  const Scratch scratch;
  scratch.write("a.h", "#error shadowed\n");
  scratch.write("disk.h", "#include <dir/b.h>\n");
  const Program object =
      compiled("#include <a.h>\n#include \"disk.h\"\n" + storing("A + B + C"), "-I" + scratch.path.string(),
               {{"a.h", "#define A 1"},
                {"a.h", "#error second"},
                {"dir/b.h", "#define B 20\n#include \"c.h\""},
                {"./dir/c.h", "#define C 300"}});
  EXPECT_EQ(result_of(linked({object})), 321);
}

TEST_F(Headers, ADeviceFileIsNotRead) {
  EXPECT_THAT(log_of_failure("#include \"/dev/zero\"\n"), HasSubstr("'/dev/zero' file not found"));
}

TEST(Profiles, A32BitDeviceHas32BitPointers) {
  expect_under_profile("[[devices]]\nCL_DEVICE_ADDRESS_BITS = 32\n", [](const ProgramRig& rig) {
    EXPECT_EQ(
        rig.evaluate("sizeof(size_t) + names[*out + 1][1]", "", "constant char* constant names[] = {\"a\", \"bc\"};"),
        4 + 'c');
    const std::size_t size = 1ULL << 32U;
    EXPECT_EQ(clEnqueueNDRangeKernel(rig.queue, rig.kernel("kernel void k() {}", "k"), 1, nullptr, &size, nullptr, 0,
                                     nullptr, nullptr),
              CL_INVALID_GLOBAL_WORK_SIZE);
  });
}

TEST(Profiles, AnOldDeviceLacksNewLanguagesAndExtensions) {
  const std::string profile = R"([[devices]]
    CL_DEVICE_VERSION = "OpenCL 1.1 old"
    CL_DEVICE_OPENCL_C_VERSION = "OpenCL C 1.1"
    CL_DEVICE_OPENCL_C_ALL_VERSIONS = []
    CL_DEVICE_OPENCL_C_FEATURES = []
    CL_DEVICE_EXTENSIONS = []
    CL_DEVICE_IMAGE_SUPPORT = false
    CL_DEVICE_SINGLE_FP_CONFIG = ["CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST"])";
  expect_under_profile(profile, [](const ProgramRig& rig) {
    EXPECT_EQ(rig.evaluate("__OPENCL_C_VERSION__ + __OPENCL_VERSION__"), 220);
    EXPECT_EQ(has_macro(rig, "__IMAGE_SUPPORT__"), 0);
    EXPECT_THAT(rig.log_of_failure("", "-cl-std=CL1.2"), HasSubstr("lacks OpenCL C 1.2"));
    EXPECT_THAT(rig.log_of_failure("", "-cl-fp32-correctly-rounded-divide-sqrt", CL_INVALID_BUILD_OPTIONS),
                HasSubstr("invalid option"));
    EXPECT_THAT(rig.log_of_failure("constant double d = 1;"), HasSubstr("cl_khr_fp64"));
  });
}

TEST(Profiles, CorrectRoundingNeedsTheCapability) {
  const std::string profile = R"([[devices]]
    CL_DEVICE_SINGLE_FP_CONFIG = ["CL_FP_INF_NAN", "CL_FP_ROUND_TO_NEAREST"])";
  expect_under_profile(profile, [](const ProgramRig& rig) {
    EXPECT_THAT(rig.log_of_failure("", "-cl-fp32-correctly-rounded-divide-sqrt"), HasSubstr("correctly rounded"));
  });
}

}  // namespace
}  // namespace simtest

// The quirks of compilers, options, logs and binaries.

#include <CL/cl_ext.h>

#include "tests/sim/programs/program_rig.hpp"

namespace simtest {
namespace {

using testing::EndsWith;
using testing::Not;
using testing::StartsWith;

constexpr const char* trivial = "kernel void k() {}";
constexpr const char* inline_call = "inline int f() { return 7; } kernel void k(global long* out) { *out = f(); }";

std::string with_local_bytes(std::size_t bytes) {
  return "kernel void k(global char* out) { local char a[" + std::to_string(bytes) + "]; a[*out] = 1; *out = a[1]; }";
}

void expect_half_arithmetic() {
  const ProgramRig rig;
  EXPECT_THAT(query_text(clGetDeviceInfo, rig.device, CL_DEVICE_EXTENSIONS), Not(HasSubstr("cl_khr_fp16")));
  EXPECT_EQ(rig.evaluate("(half)2048 + (half)1", "", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"), 2048);
}

void expect_quotes_in_directory() {
  const ProgramRig rig;
  const Scratch scratch;
  scratch.write("a b/a.h", "#define A 3\n");
  const std::string parent = scratch.path;
  EXPECT_THAT(rig.log_of_failure("#include \"a.h\"", "-I \"" + parent + "/a b\""), HasSubstr("file not found"));
  EXPECT_EQ(rig.evaluate("A", "-I " + parent + "/a\\ b", "#include \"a.h\"\n"), 3);
}

// The generic device, with the quirk and without one of its extensions.
void expect_without(const std::string& extensions, const std::string& quirk, void (*body)()) {
  expect_under_profile(
      "quirks = [\"" + quirk + "\"]\n[[devices]]\nCL_DEVICE_EXTENSIONS = { remove = [" + extensions + "] }\n", body);
}

TEST(NvidiaCompiler, LogOfCleanBuildIsOneNewline) {
  expect_with_quirk("nvidia.build-log-lone-newline", [] {
    const ProgramRig rig;
    EXPECT_EQ(rig.build_log(rig.build(trivial)), "\n");
  });
}

TEST(NvidiaCompiler, LogHasExtraNuls) {
  expect_with_quirk("nvidia.build-log-extra-nuls", [] {
    const ProgramRig rig;
    EXPECT_THAT(query_list<char>(clGetProgramBuildInfo, rig.build(trivial), rig.device, CL_PROGRAM_BUILD_LOG),
                ElementsAre(0, 0, 0));
  });
}

TEST(NvidiaCompiler, CachedBuildLosesItsWarnings) {
  expect_with_quirk("nvidia.cached-build-loses-log", [] {
    const Scratch cache;
    const Variable directory("CLMIMIC_CACHE_DIR", cache.path);
    const ProgramRig rig;
    const auto warns = [&] {
      return rig.build_log(rig.build("#warning careful\n")).find("careful") != std::string::npos;
    };
    EXPECT_EQ(wait_for(fork_to(warns)), 0);
    EXPECT_FALSE(warns());
  });
}

TEST(NvidiaCompiler, CacheIgnoresChangedHeader) {
  expect_with_quirk("nvidia.cache-ignores-headers", [] {
    const Scratch scratch;
    const Variable directory("CLMIMIC_CACHE_DIR", scratch.path / "cache");
    const ProgramRig rig;
    for (const char* header : {"#define A 1\n", "#define A 2\n"}) {
      scratch.write("a.h", header);
      EXPECT_EQ(rig.evaluate("A", "-I " + scratch.path.string(), "#include \"a.h\"\n"), 1);
    }
  });
}

TEST(NvidiaCompiler, FullLocalMemoryIsAnInvalidBinary) {
  expect_with_quirk("nvidia.local-overflow-invalid-binary", [] {
    const ProgramRig rig;
    const auto size = rig.device_info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
    EXPECT_THAT(rig.log_of_failure(with_local_bytes(size), "", CL_INVALID_BINARY),
                HasSubstr("Entry function 'k' uses too much shared data (0x"));
    EXPECT_EQ(rig.build_log(rig.build(with_local_bytes(size - 16))), "");
  });
}

TEST(NvidiaCompiler, ArrayParameterRefusesGenericPointer) {
  expect_with_quirk("nvidia.array-param-address-space", [] {
    const ProgramRig rig;
    const std::string functions = "int f(int a[2]) { return a[1]; } int g(int* p) { return f(p); }\n";
    EXPECT_THAT(rig.log_of_failure(functions),
                StartsWith("<kernel>:1:59: error: passing '__generic int *' to parameter of type 'int *' changes"));
    EXPECT_EQ(rig.evaluate("h()", "-cl-std=CL1.2", functions + "int h() { int a[] = {4, 5}; return g(a); }"), 5);
  });
}

TEST(NvidiaCompiler, ArraySizeMustBeNoVariable) {
  expect_with_quirk("nvidia.const-array-size-refused", [] {
    const ProgramRig rig;
    EXPECT_THAT(rig.log_of_failure("kernel void k() { const int n = 4; int a[n * 2]; }"), HasSubstr("variable length"));
    EXPECT_EQ(rig.build_log(rig.build("enum { n = 4 }; kernel void k(int m) { int a[n * sizeof m]; }")), "");
  });
}

TEST(NvidiaCompiler, UnlistedFeaturesWork) {
  expect_without(R"("cl_khr_fp16", "cl_khr_int64_base_atomics")", "nvidia.unlisted-features-work", [] {
    expect_half_arithmetic();
    const ProgramRig rig;
    EXPECT_EQ(
        rig.result_of(rig.build("#ifndef cl_khr_int64_base_atomics\n"
                                "kernel void k(global long* out) { *out = 1; atom_add(out, 1L << 40); }\n#endif")),
        (cl_long{1} << 40) + 1);
  });
}

TEST(AmdCompiler, StructureParameterRefusesSize) {
  expect_with_quirk("amd.rocm-size-t-in-struct-refused", [] {
    EXPECT_THAT(ProgramRig().log_of_failure("struct s { size_t n; }; kernel void k(struct s v) {}"),
                HasSubstr("cannot be used as the type of a kernel parameter"));
  });
}

TEST(AmdCompiler, ArrayParameterRefusesPrivateArray) {
  expect_with_quirk("amd.rocm3-array-param-refused", [] {
    const std::string log = ProgramRig().log_of_failure("void f(float a[2]) {} kernel void k() { float b[2]; f(b); }");
    EXPECT_THAT(log, StartsWith("/tmp/comgr-"));
    EXPECT_THAT(log, HasSubstr("passing 'float *' to parameter of type 'float *' changes address space"));
  });
}

TEST(AmdCompiler, InlineNeedsStatic) {
  expect_with_quirk("amd.rocm-plain-inline-fails", [] {
    const ProgramRig rig;
    EXPECT_THAT(rig.log_of_failure(inline_call), HasSubstr("undefined function 'f'"));
    EXPECT_EQ(rig.result_of(rig.build(std::string("static ") + inline_call)), 7);
  });
}

TEST(IntelCompiler, LogOfCleanBuildTellsOfEachKernel) {
  expect_with_quirk("intel.cpu-chatty-success-log", [] {
    const ProgramRig rig;
    const std::string log = rig.build_log(rig.build("kernel void a() {} kernel void b() {}"));
    EXPECT_THAT(log, StartsWith("Compilation started\n"));
    EXPECT_THAT(log,
                EndsWith("\"a\" was successfully vectorized (8)\nKernel \"b\" was successfully vectorized (8)\nDone."));
  });
}

TEST(IntelCompiler, StrictAliasingIsUnknown) {
  expect_with_quirk("intel.strict-aliasing-option-refused", [] {
    EXPECT_THAT(ProgramRig().log_of_failure(trivial, "-cl-strict-aliasing", CL_INVALID_BUILD_OPTIONS),
                HasSubstr("-cl-strict-aliasing"));
  });
}

TEST(AppleCompiler, ProgramNeedsAKernel) {
  expect_with_quirk("apple.empty-program-fails", [] {
    EXPECT_THAT(ProgramRig().log_of_failure("kernel void k();", "", CL_DEVICE_NOT_AVAILABLE), HasSubstr("No kernels"));
  });
}

TEST(AppleCompiler, TwoSpacesInOptionsFail) {
  expect_with_quirk("apple.double-space-in-options", [] {
    const ProgramRig rig;
    EXPECT_THAT(rig.log_of_failure(trivial, "-DA  -DB", CL_INVALID_BUILD_OPTIONS), HasSubstr("two spaces"));
    EXPECT_EQ(rig.evaluate("A + B", "-DA -DB"), 2);
  });
}

TEST(AppleCompiler, QuotesStayInIncludeDirectory) {
  expect_with_quirk("apple.quoted-include-path", expect_quotes_in_directory);
}

TEST(AppleCompiler, VendorsQueriesAndOptionsAreAbsent) {
  expect_under_profile(
      "quirks = ['apple.no-vendor-extensions']\n[behaviours]\nextra_options = [\"-cl-nv-verbose\"]", [] {
        const ProgramRig rig;
        EXPECT_THAT(rig.log_of_failure(trivial, "-cl-nv-verbose", CL_INVALID_BUILD_OPTIONS),
                    HasSubstr("-cl-nv-verbose"));
        std::size_t size = 0;
        EXPECT_EQ(clGetDeviceInfo(rig.device, CL_DEVICE_WARP_SIZE_NV, 0, nullptr, &size), CL_INVALID_VALUE);
      });
}

TEST(AppleCompiler, OwnBinaryDoesNotBuild) {
  expect_with_quirk("apple.cpu-binary-reload-fails", [] {
    const ProgramRig rig;
    const Program program = rig.loaded(ProgramRig::binary_of(rig.build(trivial)));
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  });
}

TEST(AppleCompiler, OnlyPartOfLocalMemoryIsUsable) {
  expect_with_quirk("apple.amd-local-memory-overstated", [] {
    const ProgramRig rig;
    EXPECT_EQ(rig.log_of_failure(with_local_bytes(32769)), "SC failed. No reason given.\n");
    EXPECT_EQ(rig.build_log(rig.build(with_local_bytes(32768))), "");
  });
}

TEST(MobileCompiler, UnlistedWritesTo3dImagesBuild) {
  expect_without("\"cl_khr_3d_image_writes\"", "qualcomm.unlisted-3d-image-writes", [] {
    const ProgramRig rig;
    EXPECT_THAT(query_text(clGetDeviceInfo, rig.device, CL_DEVICE_EXTENSIONS), Not(HasSubstr("3d_image_writes")));
    EXPECT_EQ(
        rig.build_log(rig.build("kernel void k(write_only image3d_t i) { write_imagef(i, (int4)0, (float4)0); }")), "");
  });
}

TEST(MobileCompiler, UnlistedHalfArithmeticWorks) {
  expect_without("\"cl_khr_fp16\"", "powervr.unlisted-partial-fp16", expect_half_arithmetic);
}

TEST(CloverCompiler, StaticNeedsAPragma) {
  expect_with_quirk("mesa.clover-static-refused", [] {
    const ProgramRig rig;
    const std::string function = "static int f() { return 3; }\n";
    EXPECT_THAT(rig.log_of_failure(function), StartsWith("input.cl:1:1: error: OpenCL C version 1.1 does not support"));
    EXPECT_EQ(
        rig.evaluate("f()", "", "#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable\n" + function), 3);
  });
}

TEST(CloverCompiler, CallToInlineIsUnsupported) {
  expect_with_quirk("mesa.clover-inline-call-unsupported", [] {
    EXPECT_THAT(ProgramRig().log_of_failure(inline_call), HasSubstr("in function k: unsupported call to function f"));
  });
}

TEST(CloverCompiler, CastMayNotDropAddressSpace) {
  expect_with_quirk("mesa.clover-address-space-cast-refused", [] {
    EXPECT_THAT(ProgramRig().log_of_failure("kernel void k(global int* p) { *(char*)p = 1; }"),
                StartsWith("input.cl:1:33: error: casting '__global int *' to type 'char *' changes address space"));
  });
}

TEST(PoclCompiler, UnknownOptionIsNamed) {
  expect_with_quirk("pocl.unknown-option-refused", [] {
    const ProgramRig rig;
    EXPECT_EQ(rig.log_of_failure(trivial, "-O3", CL_INVALID_BUILD_OPTIONS), "Invalid build option: -O3\n");
    EXPECT_EQ(rig.evaluate("1", "-cl-intel-no-prera-scheduling"), 1);
  });
}

TEST(PoclCompiler, QuotesStayInIncludeDirectory) {
  expect_with_quirk("pocl.quoted-include-path", expect_quotes_in_directory);
}

}  // namespace
}  // namespace simtest

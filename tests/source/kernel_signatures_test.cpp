#include "replayer/source/kernel_signatures.hpp"

#include <gtest/gtest.h>

#include <array>

namespace clmimic {
namespace {

ProgramAnalysis analyse(std::string_view source, std::string_view options = "") {
  return {std::array{source}, options};
}

bool is_known(std::string_view source) { return analyse(source).parameters("k") != nullptr; }

KernelParameter first_parameter(std::string_view source, std::string_view options = "") {
  const ProgramAnalysis analysis = analyse(source, options);
  const auto* parameters = analysis.parameters("k");
  EXPECT_NE(parameters, nullptr) << source;
  return parameters != nullptr ? parameters->at(0) : KernelParameter();
}

KernelParameter declared(const std::string& declaration, const std::string& before = "", const std::string& body = "") {
  return first_parameter(before + "\nkernel void k(" + declaration + ") {\n" + body + "\n}");
}

bool reads(const std::string& body, const std::string& before = "") {
  return declared("global T* out", before, body).may_read;
}

TEST(Kernels, AreFoundWithTheirParameterNames) {
  const auto analysis = analyse(
      "void helper(int a) {} kernel void none(void) {} kernel void k(int, int);\n"
      "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global float* restrict a, uint n) {}");
  ASSERT_NE(analysis.parameters("k"), nullptr);
  ASSERT_EQ(analysis.parameters("k")->size(), 2U);
  EXPECT_EQ(analysis.parameters("k")->at(0).name, "a");
  EXPECT_EQ(analysis.parameters("k")->at(1).name, "n");
  EXPECT_TRUE(analysis.parameters("none")->empty());
  EXPECT_EQ(analysis.parameters("helper"), nullptr);
}

TEST(Kernels, AreUnknownIfThePreprocessorCouldMoveTheirParameters) {
  EXPECT_FALSE(is_known("#define A int a, int b\n#define B A\nkernel void k(B, int c) {}"));
  EXPECT_FALSE(is_known("#define A(x) x\nkernel void k(A(int a)) {}"));
  EXPECT_FALSE(is_known("kernel void k(UNSEEN) {}"));
  EXPECT_FALSE(is_known("kernel void k(int a\n#if B\n, int b\n#endif\n) {}"));
  EXPECT_FALSE(is_known("#if A\nkernel void k(int a) {\n#else\nkernel void k(int a, int b) {\n#endif\n}"));
}

TEST(Kernels, AreUnknownIfAMacroCouldDefineThem) {
  const std::string unused = "\n#if 0\nkernel void k(int a) {}\n#endif\n";
  EXPECT_FALSE(is_known("#define MAKE(name) kernel void name(int a, int b) {}\nMAKE(k)" + unused));
  EXPECT_FALSE(is_known("#define other k\nkernel void other(int a, int b) {}" + unused));
}

TEST(Kernels, WithSeveralDefinitionsKeepWhatTheyShare) {
  const auto out = first_parameter(
      "#if A\nkernel void k(global int* p) { *p = 1; }\n#else\nkernel void k(global uint* p) { ++*p; }\n#endif");
  EXPECT_TRUE(out.may_read);
  EXPECT_EQ(out.scalar_size, 4U);
}

TEST(Kernels, AreSeenThroughMacrosForQualifiersAndTypes) {
  const auto out = first_parameter(
      "#define KERNEL __kernel\n#define GLOBAL __global\n"
      "KERNEL void k(GLOBAL real* p) { p[0] = 1; }",
      "-Dreal=float");
  EXPECT_FALSE(out.may_read);
  EXPECT_EQ(out.scalar_size, 0U);
  EXPECT_EQ(declared("GLOBAL float4* p", "#define GLOBAL __global").scalar_size, 4U);
}

TEST(Kernels, InCppAreUnknown) { EXPECT_EQ(analyse("kernel void k() {}", "-cl-std=CLC++").parameters("k"), nullptr); }

TEST(Reads, ExcludePlainStores) {
  for (const char* body : {"", "out[i] = 1;", "out[a[i] + 1].s.x = in[i];", "*out = 1;", "*(out + i * (2)) = 1;",
                           "out->x = s.out;", "if (i < n) out[i] = 1; else out[0] = 2;", "a[i] = out[i] = 0;",
                           "vstore4(f(a, b), i, out);", "vstore_half2_rte(v, i, out + 4 * n);",
                           "#pragma unroll\nfor (;;)\n#if A\nout[0] = 1;\n#else\nout[1] = 1;\n#endif"}) {
    EXPECT_FALSE(reads(body)) << body;
  }
}

TEST(Reads, IncludeEveryOtherUse) {
  for (const char* body : {"out[i] += 1;", "out[i] == 1;", "out[i]++;", "q = &out[i];", "f(out);", "x = out[i];",
                           "out[out[0]] = 1;", "*out[i] = 1;", "*(global int*)out[i] = 1;", "**out = 1;",
                           "out[i][j] = 1;", "out[i].p[0] = 1;", "out[i]->x = 1;", "out = q;", "vstore4(*out, 0, q);",
                           "vstore4(vload4(0, out), 0, q);", "vstore4(v, 0, out[0]);", "*(out[0] + 1) = 1;"}) {
    EXPECT_TRUE(reads(body)) << body;
  }
}

TEST(Reads, IncludeWhatThePreprocessorCouldHide) {
  EXPECT_TRUE(reads("x = GET;", "#define GET out[0]"));
  EXPECT_TRUE(reads("x = CAT(o, ut)[0];", "#define CAT(a, b) a##b"));
  EXPECT_TRUE(reads("STAR out[0] = 1;", "#define STAR *"));
  EXPECT_TRUE(reads("M(a, out[0] = 1);", "#define M(a, b) *b"));
  EXPECT_TRUE(reads("vstore4(v, 0, out);", "#define vstore4(v, i, p) p[i] += v"));
  EXPECT_TRUE(reads("vstore4(v, 0, out);", "void vstore4(T v, int i, global T* p) { p[i] += v; }"));
  EXPECT_TRUE(reads("BEGIN } x = *out;", "#define BEGIN {"));
  EXPECT_TRUE(reads("#include \"body.h\""));
  EXPECT_TRUE(reads("#if A\n*\n#else\n;\n#endif\nout[0] = 1;"));
  EXPECT_TRUE(reads("{\n#if A\n}\n#else\n}\n#endif\nx = *out;"));
  EXPECT_TRUE(first_parameter("kernel void k(global int* p) { *p = GET; }", "-DGET=p[1]").may_read);
}

TEST(Reads, AreNotAssumedForMacrosThatCannotReachTheParameter) {
  EXPECT_FALSE(reads("out[0] = SQUARE(CAT(a, b));", "#define SQUARE(out) out * out\n#define CAT(a, b) a##b"));
}

TEST(Writes, ExcludePointersToConstants) {
  EXPECT_FALSE(declared("global const float* p").may_write);
  EXPECT_FALSE(declared("global float const* p", "", "x = *(global const int*)p;").may_write);
  EXPECT_FALSE(declared("__constant float p[]").may_write);
  EXPECT_TRUE(declared("global float* const p").may_write);
  EXPECT_TRUE(declared("const global float* global* p").may_write);
  EXPECT_TRUE(declared("global const float* p", "#define const").may_write);
  EXPECT_TRUE(declared("global const T* p", "#define T float* global").may_write);
  EXPECT_TRUE(declared("const pointer p", "typedef global float* pointer;").may_write);
  EXPECT_TRUE(declared("global const float* p", "", "*(global float*)p = 1;").may_write);
}

TEST(Images, FollowTheirAccessQualifier) {
  const auto access = [](const KernelParameter& image) { return std::pair(image.may_read, image.may_write); };
  EXPECT_EQ(access(declared("image2d_t a")), std::pair(true, false));
  EXPECT_EQ(access(declared("__read_only image3d_t a")), std::pair(true, false));
  EXPECT_EQ(access(declared("write_only image2d_array_t a")), std::pair(false, true));
  EXPECT_EQ(access(declared("read_write image2d_t a")), std::pair(true, true));
  EXPECT_EQ(access(declared("ACCESS image2d_t a", "#define ACCESS write_only")), std::pair(true, true));
}

TEST(ScalarSize, IsTheSmallestUnitStored) {
  EXPECT_EQ(declared("global float4* p").scalar_size, 4U);
  EXPECT_EQ(declared("global unsigned short int* p").scalar_size, 2U);
  EXPECT_EQ(declared("global struct S* p", "struct S { double d; uchar2 c; };").scalar_size, 1U);
  EXPECT_EQ(declared("global int* p", "", "((global char*)p)[1] = 0;").scalar_size, 1U);
  EXPECT_EQ(declared("global void* p").scalar_size, 0U);
  EXPECT_EQ(declared("global T* p", "#if A\ntypedef float T;\n#else\ntypedef double T;\n#endif").scalar_size, 0U);
}

TEST(Pointers, MayLieInWideIntegersAndUnknownTypes) {
  const std::string types =
      "typedef struct { int a[N]; } Flat; typedef struct Node { global struct Node* next; } Node;";
  for (const std::string type : {"float", "uint4", "double", "Flat"}) {
    EXPECT_FALSE(declared("global " + type + "* p", types).may_hold_pointers) << type;
  }
  for (const std::string type : {"ulong", "long2", "unsigned long", "size_t", "void", "Node", "Other", "int* global"}) {
    EXPECT_TRUE(declared("global " + type + "* p", types).may_hold_pointers) << type;
  }
}

TEST(Padding, IsTheFourthLaneOfAThreeVector) {
  EXPECT_EQ(declared("float3 v").padding, (Padding{16, {{12, 4}}}));
  EXPECT_EQ(declared("global uchar3* v").padding, (Padding{4, {{3, 1}}}));
  EXPECT_EQ(declared("float4 v").padding, Padding());
  EXPECT_EQ(declared("global float3* v", "", "x = ((global float*)v)[3];").padding, Padding());
}

TEST(Padding, CoversNestedStructsAndArraysFromAnyText) {
  const std::array<std::string_view, 2> texts = {
      "typedef struct { char a, b; Inner inner[2]; short3 v; char c; } Outer; kernel void k(Outer o) {}",
      "struct inner { int i; char c; }; typedef struct inner Inner;"};
  const ProgramAnalysis analysis(texts, "");
  EXPECT_EQ(analysis.parameters("k")->at(0).padding, (Padding{40, {{2, 2}, {9, 3}, {17, 7}, {30, 2}, {33, 7}}}));
}

TEST(Padding, IsUnknownWhereTheLayoutIsInDoubt) {
  for (const char* type : {
           "typedef struct __attribute__((packed)) { char c; int i; } S;",
           "struct s { char c; int i; } __attribute__((packed)); typedef struct s S;",
           "#define PACKED __attribute__((packed))\ntypedef struct { char c; int i; } PACKED S;",
           "#pragma pack(1)\ntypedef struct { char c; int i; } S;",
           "typedef struct { char c; int i : 3; } S;",
           "typedef union { char c; int3 i; } S;",
           "typedef struct { char c; global int* p; } S;",
           "typedef struct { bool b; int i; } S;",
           "typedef struct { char c[N]; int i; } S;",
           "typedef struct { char c;\n#if A\nchar d;\n#endif\nint i; } S;",
           "#define int char\ntypedef struct { char c; int i; } S;",
           "#if A\ntypedef float3 S;\n#else\ntypedef float4 S;\n#endif",
           "#define MAKE(name) typedef float4 name;\n#if A\ntypedef float3 S;\n#else\nMAKE(S)\n#endif",
           "typedef struct s { char c; struct s again; } S;",
       }) {
    EXPECT_EQ(declared("S s", type).padding, Padding()) << type;
  }
}

TEST(GlobalVariables, AreFoundAtProgramScopeAndInFunctions) {
  for (const char* source :
       {"global int n;", "int n = 0;", "void f() {} global atomic_int a[4];", "constant int* global p;",
        "struct S { int a; } s;", "const int a = 1, *b;", "void f() { static global int n; }",
        "void f() { static int n; }", "#define COUNTER(n) global int n;\nCOUNTER(a)"}) {
    EXPECT_TRUE(analyse(source).has_global_variables()) << source;
  }
}

TEST(GlobalVariables, ExcludeConstantsTypesAndFunctions) {
  for (const char* source :
       {"constant int a = 1, b[] = {1, 2};", "const sampler_t s = A | B;", "global const int n = 1;", "struct S;",
        "struct S { global int* p; } __attribute__((packed)); enum { A, B };", "typedef global int* P;",
        "static inline global int* f(global int a[4]);", "#define C __constant\nC int a = 1;",
        "kernel void k(global int* p) { global int* q = p; static constant int n = 1; };"}) {
    EXPECT_FALSE(analyse(source, "-cl-std=CL2.0").has_global_variables()) << source;
  }
}

TEST(GlobalVariables, ThatAMacroMightHideCountFromVersionTwo) {
  for (const char* source : {"#define DECLARE(n) int n;\nDECLARE(a)", "#define KEEP static\nvoid f() { KEEP int n; }",
                             "#define HEAD void f(const int a)\nHEAD {} int n;"}) {
    EXPECT_TRUE(analyse(source, "-cl-std=CL3.0").has_global_variables()) << source;
    EXPECT_FALSE(analyse(source, "-cl-std=CL1.2").has_global_variables()) << source;
  }
}

}  // namespace
}  // namespace clmimic

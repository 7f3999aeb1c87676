#include <gtest/gtest.h>

#include <array>

#include "replayer/source/kernel_signatures.hpp"

namespace clmimic {
namespace {

using Coverage = KernelParameter::Coverage;

const std::string id = "int i = get_global_id(0);\n";

std::string kernel(const std::string& body, const std::string& type = "float") {
  return "\nkernel void k(global " + type + "* p, int n, uint m, float f) {\n" + body + "\n}\n";
}

KernelParameter pointer(std::string_view source) {
  const ProgramAnalysis analysis(std::array{source}, "");
  const auto* parameters = analysis.parameters("k");
  EXPECT_NE(parameters, nullptr) << source;
  return parameters != nullptr ? parameters->at(0) : KernelParameter();
}

void expect_accesses(bool reads, bool writes, std::initializer_list<const char*> bodies) {
  for (const char* body : bodies) {
    const KernelParameter parameter = pointer("#define SET(x) x = 0" + kernel(body));
    EXPECT_EQ(parameter.visibly_reads, reads) << body;
    EXPECT_EQ(parameter.visibly_writes, writes) << body;
  }
}

TEST(VisibleAccesses, AreLoadsStoresOrBoth) {
  expect_accesses(true, false,
                  {"f = p[0];", "f = 2 * *p;", "f = *(p + 1);", "g(p->x);", "f = *p++;", "n = m & p[0];",
                   "v = vload4(0, p + 4);", "atomic_load(p);", "q[p[0]] = 1;"});
  expect_accesses(false, true, {"p[0] = 1;", "if (n) *p = 1;", "(p[0]).x = 1;", "*p++ = 1;", "vstore4(v, 0, &p[4]);"});
  expect_accesses(true, true, {"p[0] += 1;", "++*p;", "(*p)--;", "atomic_inc(&p[1]);", "atom_add((global int*)p, 1);"});
}

TEST(VisibleAccesses, LeaveOutWhatOnlyPassesThePointerOn) {
  expect_accesses(false, false, {"g(p);", "g(&p[1]);", "q = p + 1;", "n = sizeof(p[0]);", "f = s.p[0];", "SET(p[0]);"});
}

TEST(Coverage, IsProvedForEverydayStores) {
  for (const std::string& body : {std::string("p[get_global_id(0)] = 1;"), id + "p[i] = q[i] * SCALE; return;",
                                  id + "for (int j = 0; j < n; ++j) { f += g(i); } p[i] = f;",
                                  std::string("const unsigned int i = (uint)get_global_id(0); p[i] = 1;")}) {
    EXPECT_EQ(pointer("#define SCALE 2" + kernel(body)).coverage, (Coverage{4, std::nullopt})) << body;
  }
  EXPECT_EQ(pointer(kernel(id + "p[i] = 0;", "double4")).coverage, (Coverage{32, std::nullopt}));
}

TEST(Coverage, NamesItsBound) {
  for (const char* body : {"if (i >= n) return; p[i] = 1;", "if (n <= i) { return; } p[i] = 1;", "if (i < n) p[i] = 1;",
                           "if (i < n) { float x = q[i] + i; p[i] = x; }"}) {
    EXPECT_EQ(pointer(kernel(id + body)).coverage, (Coverage{4, 1})) << body;
  }
}

TEST(Coverage, IsNotClaimedIfAStoreMayBeSkippedOrMoved) {
  for (const char* body : {"if (f) p[i] = 1;",
                           "if (f) return; p[i] = 1;",
                           "goto end; p[i] = 1; end:;",
                           "if (f) g(); else p[i] = 1;",
                           "i++; p[i] = 1;",
                           "(i) /= 2; p[i] = 1;",
                           "g(&i); p[i] = 1;",
                           "p[i + 1] = 1;",
                           "p[i].x = 1;",
                           "p[i] += 1;",
                           "p++; p[i] = 1;",
                           "--n; if (i < n) p[i] = 1;",
                           "if (i < f) p[i] = 1;",
                           "if (i < n - 1) p[i] = 1;",
                           "if (i >= m) return; if (i < n) p[i] = 1;",
                           "if (i < n) { int a, i; p[i] = 1; }",
                           "if (i < n) { float a, *p = &a; p[i] = 1; }",
                           "if (i < n) { if (f) return; p[i] = 1; }",
                           "if (i < n) g(); else p[i] = 1;",
                           "#if A\n;p[i] = 1;\n#endif",
                           "p[(char)i] = 1;",
                           "p[get_global_id(1)] = 1;",
                           "short j = get_global_id(0); p[j] = 1;",
                           "int j = get_global_id(0) * 2; p[j] = 1;"}) {
    EXPECT_FALSE(pointer(kernel(id + body)).coverage) << body;
  }
}

TEST(Coverage, IsNotClaimedIfAMacroMayInterfere) {
  for (const std::string macro : {"M(x) if (f) return", "M(x) ++i", "M(x) x ## urn"}) {
    EXPECT_FALSE(pointer("#define " + macro + kernel(id + "M(ret); p[i] = 1;")).coverage) << macro;
  }
  EXPECT_FALSE(pointer("#define M(x, y) ++x" + kernel(id + "M(i, 0); p[i] = 1;")).coverage);
  EXPECT_FALSE(pointer("#define get_global_id(x) 0" + kernel(id + "p[i] = 1;")).coverage);
}

TEST(Coverage, NeedsAWholeBuiltInElementInEveryDefinition) {
  for (const char* type : {"float3", "T", "float*"}) {
    EXPECT_FALSE(pointer(kernel(id + "p[i] = v;", type)).coverage) << type;
  }
  EXPECT_FALSE(pointer("#if A" + kernel(id + "p[i] = 1;") + "#else" + kernel("p[0] = 1;") + "#endif").coverage);
}

}  // namespace
}  // namespace clmimic

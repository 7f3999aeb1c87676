// Parts of the language that the random kernels do not reach, and what the simulator makes of undefined arithmetic.

#include <bit>
#include <cmath>

#include "tests/sim/engine/kernels.hpp"

namespace simtest {
namespace {

struct Computation {
  const char* name;
  const char* declarations;
  const char* body;
  cl_uint (*expected)(cl_uint i);

  friend std::ostream& operator<<(std::ostream& stream, const Computation& row) { return stream << row.name; }
};

class Language : public SimulatorTest, public testing::WithParamInterface<Computation> {};

TEST_P(Language, Computes) {
  const std::string source = GetParam().declarations + with_body(GetParam().body);
  for (const std::size_t group : {1, 20, 200}) {
    EXPECT_EQ(run_kernel(*this, source, {{200}, {group}}), tabulate(200, GetParam().expected)) << group;
  }
}

constexpr Computation computations[] = {
    {"GenericPointers",
     "uint bump(uint* p) { return ++*p + (to_global(p) ? 100 : to_local(p) ? 200 : to_private(p) ? 300 : 0); }",
     "local uint shared[200]; uint own = 7; shared[l] = 5; out[i] = 3;"
     "uint* p = i % 3 == 0 ? (uint*)(out + i) : i % 3 == 1 ? (uint*)(shared + l) : &own; uint r = bump(p); out[i] = r "
     "+ own;",
     [](cl_uint i) -> cl_uint { return i % 3 == 0   ? 111
                                       : i % 3 == 1 ? 213
                                                    : 316; }},
    {"PointersInPrivateMemory", "",
     "uint a = 1, b = 2, c = 3; uint* all[3] = {&a, &b, &c}; *all[i % 3] += 10; out[i] = a * 10000 + b * 100 + c;",
     [](cl_uint i) -> cl_uint {
       return 10203 + (i % 3 == 0 ? 100000 : i % 3 == 1 ? 1000 : 10);
     }},
    {"ProgramScopePointers", "global uint table[3] = {4, 5, 6}; global uint* global last = &table[2];",
     "out[i] = last[-(int)(i % 3)];", [](cl_uint i) { return 6 - i % 3; }},
    {"UnionsAtVariableOffsets", "typedef union { ulong l[3]; uint u[6]; ushort s[12]; uchar c[24]; } U;",
     "U u; for (int n = 0; n < 24; ++n) u.c[(n + i) % 24] = (n + i) % 24; u.s[i % 12] += 0x0101;"
     "out[i] = u.l[i % 12 / 4] >> i % 4 * 16 & 0xffff;",
     [](cl_uint i) { return (i % 12 * 2 + 1) | (i % 12 * 2 + 2) << 8U; }},
    {"PackedStructures", "typedef struct __attribute__((packed)) { uchar tag; uint value; ulong more; } P;",
     "P p[3]; for (int n = 0; n < 3; ++n) p[n] = (P){n, i + n, (ulong)n << 40}; P q = p[i % 3]; out[i] = q.tag + "
     "q.value + (q.more >> 40);",
     [](cl_uint i) { return i + i % 3 * 3; }},
    {"LargeStructureCopies",
     "typedef struct { uint v[300]; } Big; uint at(Big big, uint n) { big.v[0] = 0; return big.v[n]; }",
     "Big a = {{9}}; a.v[i + 1] = i; Big b = a; out[i] = at(b, i + 1) + b.v[0] + b.v[299];",
     [](cl_uint i) { return i + 9; }},
    {"IrreducibleLoop", "",
     "uint n = 0, x = i; if (i & 1) goto odd; even: n += 2; odd: n += 1; if (x /= 2) goto even; out[i] = n;",
     [](cl_uint i) -> cl_uint { return 3 * std::max<cl_uint>(std::bit_width(i), 1) - (i % 2) * 2; }},
    {"ValuesThatRotateInALoop", "",
     "uint a = 1, b = 2, c = 3; for (uint n = 0; n < i; ++n) { uint t = a; a = b; b = c; c = t; } out[i] = a;",
     [](cl_uint i) { return i % 3 + 1; }},
    {"UniformCounterLeavingAtDifferentTimes", "",
     "uint n = 0; while (true) { if (n * n >= i) break; ++n; } out[i] = n;",
     [](cl_uint i) { return static_cast<cl_uint>(std::ceil(std::sqrt(i))); }},
    {"KernelCalledByAKernel",
     "kernel void twice(global uint* out) { uint f[2] = {2, 2}; for (int n = 0; n < 1; ++n) out[get_global_id(0)] *= "
     "f[get_local_id(0) % 2]; }",
     "out[i] = i; twice(out);", [](cl_uint i) { return 2 * i; }},
    {"HalfArithmetic", "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", "half h = 2048 + i; out[i] = h * 0.5h;",
     [](cl_uint i) { return 1024 + i / 2 + (i % 4 == 3 ? 1 : 0); }},
    {"DimensionChosenAtRunTime", "", "out[i] = get_global_size(i % 5) + get_global_id(i % 5);",
     [](cl_uint i) { return i % 5 == 0 ? 200 + i : 1; }},
    {"DivisionByZero", "", "int zero = 0; out[i] = i % 2 ? 7 / zero : i / (i % 2);",
     [](cl_uint) { return UINT32_MAX; }},
    {"DivisionThatOverflows", "",
     "long n = LONG_MIN; int m = INT_MIN, d = -1 - (int)(i / 200); out[i] = (n / d == n) + (m / d == m) + m % d;",
     [](cl_uint) { return 2U; }},
    {"ConversionOutOfRange", "", "out[i] = i % 2 ? (int)3e10f : (int)(-3e10f * (i + 1));",
     [](cl_uint i) { return i % 2 != 0 ? 0x7fffffffU : 0x80000000U; }},
    {"BranchOnAVariableThatWasNeverSet", "", "int unset; if (unset) out[i] = 1; else out[i] = 2; out[i] = out[i] != 0;",
     [](cl_uint) { return 1U; }},
};

INSTANTIATE_TEST_SUITE_P(, Language, testing::ValuesIn(computations), testing::PrintToStringParamName());

using LanguageInLaunches = SimulatorTest;

TEST_F(LanguageInLaunches, EachWorkItemHasItsOwnStructureArgument) {
  const std::array<cl_uint, 5> structure{10, 20, 30, 40, 50};
  const std::string source = R"(typedef struct { uint base, table[4]; } S;
    kernel void run(global uint* out, S s) { uint i = get_global_id(0); s.base += i; out[i] = s.base + s.table[i % 4]; })";
  EXPECT_EQ(run_kernel(*this, source, {{100}}, structure),
            tabulate(100, [](cl_uint i) { return 30 + i + i % 4 * 10; }));
}

TEST_F(LanguageInLaunches, CallsToOneFunctionShareItsPrivateArray) {
  std::string body = "uint x = i;";
  for (int call = 0; call < 300; ++call) {
    body += "x = next(x);";
  }
  const std::string next = "uint next(uint x) { uint big[4096]; big[x % 4096] = x + 1; return big[x % 4096]; }";
  EXPECT_EQ(run_kernel(*this, next + with_body(body + "out[i] = x;"), {{20}}),
            tabulate(20, [](cl_uint i) { return i + 300; }));
}

TEST_F(LanguageInLaunches, GlobalIdsMayNeedMoreThan32Bits) {
  const Mem out = empty_buffer(64 * sizeof(cl_ulong));
  const Kernel kernel = this->kernel(
      "kernel void run(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }", "run");
  set_arguments(kernel, out);
  for (const cl_ulong offset : {0x7fffffbfUL, 0x7ffffff0UL, 0xfffffff0UL, 1UL << 40U}) {
    launch(kernel, {64}, {}, {offset});
    const std::vector<cl_ulong> ids = read<cl_ulong>(out);
    EXPECT_EQ(ids.front(), offset);
    EXPECT_EQ(ids.back(), offset + 63);
  }
}

}  // namespace
}  // namespace simtest

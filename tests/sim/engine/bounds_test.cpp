// Every access is checked against the allocation that its pointer came from, and no optimisation removes the check.

#include "tests/sim/engine/kernels.hpp"

namespace simtest {
namespace {

struct Mistake {
  const char* name;
  const char* body;
  const char* report;

  friend std::ostream& operator<<(std::ostream& stream, const Mistake& row) { return stream << row.name; }
};

class Bounds : public SimulatorTest, public testing::WithParamInterface<Mistake> {};

TEST_P(Bounds, IsReported) {
  const std::string shared = "typedef struct { uint v[8]; } S; uint first_of(S s) { return s.v[0]; }";
  EXPECT_FINDING(run_kernel(*this, shared + with_body(GetParam().body), {{64}, {32}}), GetParam().report);
}

constexpr Mistake mistakes[] = {
    {"PastTheEnd", "out[i + 1] = 1;",
     "out-of-bounds write in kernel 'run' .*:3:.*out.i \\+ 1. = 1.*work-item \\(63, 0, 0\\) wrote 4 bytes, 0 bytes "
     "past "
     "the end of 'out' \\(256 bytes\\)"},
    {"BeforeTheStart", "out[i] = out[(int)i - 3];",
     "work-item \\(0, 0, 0\\) read 4 bytes, 12 bytes before .*2 more like it"},
    {"IndexThatWraps32Bits", "out[i + 0x40000000u] = 1;", "out-of-bounds write"},
    {"IndexThatWraps64Bits", "out[(ulong)i + (1ul << 32)] = 1;", "out-of-bounds write"},
    {"VectorAcrossTheEnd", "out[i] = vload4(0, out + 62).x;", "read 16 bytes, with only 8 bytes left in 'out'"},
    {"ReadThatIsNeverUsed", "uint unused = out[64];", "out-of-bounds read"},
    {"ConstantIndexInPrivateArray", "uint a[4] = {1, 2, 3, 4}; int n = 4; out[i] = a[n];",
     "past the end of 'a' \\(16 bytes\\)"},
    {"UnrolledLoopOverPrivateArray", "uint a[4]; for (int n = 0; n <= 4; ++n) a[n] = i; out[i] = a[0];",
     "write.*end of 'a'"},
    {"PointerHeldInAStructure", "uint a[2]; struct { uint* p; } s = {a}; s.p[2] = 1;", "write.*end of 'a'"},
    {"IntoTheNextLocalArray", "local uint a[32], b[32]; b[l] = 0; a[l + 1] = 1;", "write.*end of 'a' \\(128 bytes\\)"},
    {"ConstantTable", "constant uint table[3] = {1, 2, 3}; out[i] = table[l];", "read.*end of 'table'"},
    {"PointerChosenByLane", "local uint a[32], b[16]; (l % 2 ? a : b)[l] = 1;", "work-item \\(16, 0, 0\\).*end of 'b'"},
    {"PointerRebuiltFromAnInteger", "*(global uint*)((ulong)out + 4 * i + 8) = 1;",
     "work-item \\(62, 0, 0\\).*end of 'out'"},
    {"Null", "global uint* p = 0; *p = 1;", "through a null pointer"},
    {"WildAddress", "*(global uint*)0x7f0000001000ul = 1;", "at 0x7f0000001000, where the device has no memory"},
    {"Atomic", "atomic_inc(out + 64);", "out-of-bounds write.*63 more like it"},
    {"StructureCopy", "S s = ((global S*)out)[i]; out[i] = s.v[0];", "out-of-bounds read"},
    {"StructurePassedByValue", "S s[2] = {}; out[i] = first_of(s[2]);", "out-of-bounds read.*'s'"},
    {"WriteToAConstant", "constant uint c[2] = {1, 2}; *(global uint*)(ulong)&c[l % 2] = 3;",
     "write to constant memory"},
};

INSTANTIATE_TEST_SUITE_P(, Bounds, testing::ValuesIn(mistakes), testing::PrintToStringParamName());

using StrayPointers = SimulatorTest;

TEST_F(StrayPointers, AreNoMistakeUntilTheyAreUsed) {
  const std::string body = R"(
    global uint* volatile before = out - 1;
    global uint* volatile beyond = out + 64;
    before[i + 1] = i;
    for (global uint* p = beyond - 1; p >= out; --p) if (p == out + i) *p += 1;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{64}}), tabulate(64, [](cl_uint i) { return i + 1; }));
}

TEST_F(StrayPointers, InLanesThatAreSwitchedOffTouchNothing) {
  EXPECT_EQ(run_kernel(*this, with_body("if (i < 21) out[i] = out[20 - i] * 0 + i;"), {{256}, {}, 21}),
            tabulate(21, [](cl_uint i) { return i; }));
}

TEST_F(StrayPointers, StayWithTheirSubBufferThroughMemory) {
  const Mem whole = empty_buffer(1024);
  const cl_buffer_region region{256, 256};
  const Mem part = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const Kernel overrun = kernel(with_body("global uint* table[2] = {out, out + 1}; table[i % 2][i] = 1;"), "run");
  set_arguments(overrun, part);
  EXPECT_FINDING(launch(overrun, {64}), "past the end of 'out'");
}

TEST_F(StrayPointers, ThatStraddleTheEndMoveWhatIsWithinIt) {
  const auto overrun = [this] {
    const Words out = run_kernel(
        *this, with_body("vstore2((uint2)(5, 6), 0, out + 1); uint2 v = vload2(0, out + 1); out[0] = v.x + v.y;"),
        {{1}, {}, 2});
    std::fprintf(stderr, "got %u %u\n", out[0], out[1]);
  };
  EXPECT_FINDING(overrun(), "got 5 5");
}

TEST_F(StrayPointers, LeaveTheHostsMemoryAlone) {
  const auto overrun = [this] {
    Words host(96, 7);
    const Mem middle = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 32 * sizeof(cl_uint), &host[32]);
    const Kernel kernel = this->kernel(with_body("out[(int)i - 32] = 1;"), "run");
    set_arguments(kernel, middle);
    launch(kernel, {96});
    clEnqueueMapBuffer(queue, middle, CL_TRUE, CL_MAP_READ, 0, 32 * sizeof(cl_uint), 0, nullptr, nullptr, nullptr);
    std::fprintf(stderr, "intact: %td\n", std::count(host.begin(), host.end(), 7));
  };
  EXPECT_FINDING(overrun(), "intact: 64");
}

}  // namespace
}  // namespace simtest

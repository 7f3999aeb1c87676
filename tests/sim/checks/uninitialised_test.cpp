// Each mistake has a twin that must be silent. A kernel gets `out`, which is new; `in`, which holds each work-item's
// id; `scratch`, which is new and never read by the host; and `tile`. There are two groups of 32.

#include <numeric>
#include <ostream>

#include "tests/sim/support/simulator.hpp"

namespace simtest::uninitialised_test {
namespace {

using Ints = std::vector<cl_int>;

constexpr std::size_t items = 64;
constexpr std::size_t buffer_bytes = items * 64;

// For a death test's process.
struct Bench : Rig {
  static Rig checked_rig() {
    setenv("CLMIMIC_CHECK", "uninitialised", 1);
    return {};
  }

  Bench() : Rig(checked_rig()) {
    Ints ids(buffer_bytes / sizeof(cl_int));
    std::iota(ids.begin(), ids.end(), 0);
    in = buffer_of(ids);
  }

  [[nodiscard]] Kernel kernel_of(const std::string& body, const std::string& output = "global int* out") const {
    return kernel(
        "typedef struct { char tag; int count; float3 place; } Holes; typedef struct { int a, b; } Pair;"
        "int maybe(int c) { int result; if (c) result = 1; return result; } Holes same(Holes h) { return h; }"
        "Pair pair(int c) { Pair made; made.a = 1; if (c) made.b = 2; return made; }"
        "void put(global Pair* to, Pair from) { *to = from; }"
        "int pick(int n, int k) { int table[8]; for (int j = 0; j < n; ++j) table[j] = j; return table[k]; }\n"
        "kernel void run(" +
            output +
            ", global int* in, global int* scratch, local int* tile) {"
            "int i = get_global_id(0), l = get_local_id(0);\n" +
            body + "\n}",
        "run", "-cl-std=CL3.0 -w");
  }

  void run(const std::string& body, cl_mem target, const std::string& output = "global int* out") const {
    const Kernel made = kernel_of(body, output);
    set_arguments(made, target, in, scratch, Local{32 * sizeof(cl_int)});
    launch(made, {items}, {32});
  }
  void run(const std::string& body) const { run(body, out); }

  void read_part(cl_mem buffer, std::size_t offset, std::size_t size) const {
    std::vector<char> bytes(size);
    CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, offset, size, bytes.data(), 0, nullptr, nullptr);
  }
  void read_out() const { read_part(out, 0, buffer_bytes); }

  void fill(cl_mem buffer, std::size_t size = buffer_bytes) const {
    const cl_int zero = 0;
    CALL(clEnqueueFillBuffer, queue, buffer, &zero, sizeof zero, 0, size, 0, nullptr, nullptr);
  }

  void map(cl_mem buffer, cl_map_flags flags) const {
    void* bytes = CREATE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, flags, 0, buffer_bytes, 0, nullptr, nullptr);
    CALL(clEnqueueUnmapMemObject, queue, buffer, bytes, 0, nullptr, nullptr);
    CALL(clFinish, queue);
  }

  [[nodiscard]] Mem image(cl_image_format format = {CL_RGBA, CL_UNORM_INT8}) const {
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, items, 2, 0, 0, 0, 0, 0, 0, {}};
    return CREATE(clCreateImage, context, 0, &format, &shape, nullptr);
  }

  Mem in;
  Mem out = empty_buffer(buffer_bytes);
  Mem scratch = empty_buffer(buffer_bytes);
};

using Steps = void (*)(const Bench&);

void expect_finding(Steps steps, const std::string& pattern) { EXPECT_FINDING(steps(Bench()), pattern); }

template <typename Function>
void expect_silence(Function steps) {
  EXPECT_EXIT((steps(Bench()), std::exit(0)), testing::ExitedWithCode(0), "^$");
}

struct Case {
  const char* name;
  const char* mistake;
  const char* pattern;
  const char* twin;
};

std::ostream& operator<<(std::ostream& stream, const Case& each) { return stream << each.name; }

constexpr const char* barrier = " barrier(CLK_LOCAL_MEM_FENCE); ";

std::string with_barriers(std::string body) {
  for (std::size_t at = body.find('@'); at != std::string::npos; at = body.find('@')) {
    body.replace(at, 1, barrier);
  }
  return body;
}

void run_and_read(const Bench& bench, const char* body) {
  bench.run(with_barriers(body));
  bench.read_out();
}

// An @ stands for a barrier.
constexpr Case cases[] = {
    {"SumIntoNewBuffer", "out[i] += in[i];",
     "reaches the host in kernel 'run' .*:3:.*work-item \\(0, 0, 0\\) stored .* from 'out' in 'out'; 63 more.*at byte "
     "0",
     "out[i] = 0; out[i] += in[i];"},
    {"Accumulator", "float sum; for (int k = 0; k <= i; ++k) sum += in[k]; out[i] = as_int(sum);", "from 'sum'",
     "float sum = 0; for (int k = 0; k <= i; ++k) sum += in[k]; out[i] = as_int(sum);"},
    {"LoopCounter", "for (int k; k < 4; ++k) out[4 * i + k] = 0;", "branch on an uninitialised value.*from 'k'",
     "for (int k = 0; k < 4; ++k) out[4 * i + k] = 0;"},
    {"EndlessLoop", "uint n, s = 0; for (uint k = 0; k < n; ++k) s += in[i]; out[i] = s;", "from 'n'.*were stopped",
     "uint n = 5000, s = 0; for (uint k = 0; k < n; ++k) s += in[i]; out[i] = s;"},
    {"BranchThatSetsNothing", "int x; if (in[i] != 37) x = 5; out[i] = x;",
     "work-item \\(37, 0, 0\\).* from 'x' in 'out'\n", "int x; if (in[i] != 37) x = 5; out[i] = in[i] != 37 ? x : 0;"},
    {"ResultOfFunction", "out[i] = maybe(i);", "from 'result'", "out[i] = maybe(i + 1);"},
    {"Switch", "int x; if (i) x = i; switch (x) { case 1: out[1] = 1; break; case 2: out[2] = 2; }",
     "branch on an uninitialised value in kernel 'run' .*:3:",
     "int x; if (i + 1) x = i; switch (x) { case 1: out[1] = 1; break; case 2: out[2] = 2; }"},
    {"Index", "int k; if (i) k = i; out[i] = in[k & 7];", "used in an address.*from 'k'",
     "int k; if (i) k = i; out[i] = in[k & 0];"},
    {"Pointer", "global int* p; if (i) p = in; out[i] = *p;", "used in an address.*from 'p'",
     "global int* p; if (i) p = in; if (i) out[i] = *p;"},
    {"Printf", "int x; if (i) x = 1; printf(\"%.0d\", x - 1);", "printed.*from 'x'",
     "int x; if (i) x = 1; if (i) printf(\"%.0d\", x - 1);"},
    {"PrivateArray", "int a[40]; for (int k = 0; k < i / 2; ++k) a[k] = k; out[i] = a[in[i] / 2];", "from 'a'",
     "int a[40]; for (int k = 0; k <= i / 2; ++k) a[k] = k; out[i] = a[in[i] / 2];"},
    {"ArrayInRegisters", "int a[4]; a[0] = a[1] = a[2] = i; out[i] = a[0] + a[3];", "from 'a'",
     "int a[4]; a[0] = a[1] = a[2] = i; out[i] = a[0] + a[2];"},
    {"PartOfTile", "if (l < 31) tile[l] = i; @ out[i] = tile[31 - l];", "\\(0, 0, 0\\).* from 'tile' in 'out'; 1 more",
     "if (l < 31) tile[l] = i; @ int x = tile[31 - l]; if (l) out[i] = x;"},
    {"Reduction",
     "local double s[32]; if (i < 50) s[l] = i; for (int d = 16; d; d /= 2) { @ if (l < d) s[l] += s[l + d]; }"
     "if (!l) out[i] = s[0];",
     "\\(32, 0, 0\\).* from 's'",
     "local double s[32]; s[l] = i < 50 ? i : 0; for (int d = 16; d; d /= 2) { @ if (l < d) s[l] += s[l + d]; }"
     "if (!l) out[i] = s[0];"},
    {"SwappedTiles", "local int b[32]; local int* p = in[0] ? tile : b; tile[l] = 1; @ out[i] = p[l];", "'b'",
     "local int b[32]; local int* p = in[1] ? tile : b; tile[l] = 1; @ out[i] = p[l];"},
    {"GenericPointer", "int own = 1; int* p = i % 2 ? (int*)&own : (int*)scratch; out[i] = *p;", "'scratch'",
     "int own = 1; int* p = i % 2 ? (int*)&own : (int*)in; out[i] = *p;"},
    {"PointerFromInteger", "out[i] = *(global int*)((ulong)scratch + in[i] * 4);", "'scratch'",
     "scratch[i] = 1; out[i] = *(global int*)((ulong)scratch + in[i] * 4);"},
    {"InputNeverUploaded", "out[i] = scratch[i];", "from 'scratch'", "scratch[i + 64] = scratch[i] + 1; out[i] = 1;"},
    {"IntoUploadedBuffer", "int x; in[i] = x; out[i] = in[i];", "'x'", "int x; in[i] = x; in[i] = 2; out[i] = in[i];"},
    {"GlobalCounter", "atomic_inc(out);", "reaches the host.*from 'out'",
     "if (!l) { atomic_xchg(out + i, 0); atomic_inc(out + i); }"},
    {"LocalCounter", "out[i] = in[atomic_inc(tile) & 1];", "used in an address.*from 'tile'",
     "if (!l) *tile = 0; @ out[i] = in[atomic_inc(tile) & 1];"},
    {"AddendOfOneLane", "int x; if (l != 3) x = 1; if (!l) *tile = 0; @ atomic_add(tile, x); @ out[i] = *tile;", "'x'",
     "int x; if (l != 3) x = 1; if (!l) *tile = 0; @ if (l != 3) atomic_add(tile, x); @ out[i] = *tile;"},
    {"VectorByElements", "int4 v; v.x = v.y = v.z = i; vstore4(v, i, out);", "from 'v'.*at byte 12",
     "int4 v; v.x = v.y = i; v.zw = 2; vstore4(v, i, out);"},
    {"VectorOfThree", "int3 v; v.x = v.y = i; ((global int3*)out)[i] = v;", "at byte 8",
     "int3 v; v.x = v.y = v.z = i; ((global int3*)out)[i] = v; ((global int3*)out)[i + 64].x = 1;"},
    {"LanesOfBuiltin", "float4 v; v.xy = i; out[i] = sin(v).z + fmod(v, 3).x;", "from 'v'",
     "float4 v; v.xy = i; out[i] = sin(v).y + fmod(v, 3).x + shuffle(v, (uint2)(in[0], in[1])).y;"},
    {"BitFields", "uint w; w = w & ~15 | i % 16; out[i] = w & 31;", "from 'w'",
     "uint w, v, u; w = w & ~15 | i % 16; for (int k = 0; k < in[4]; ++k) v = v * 256 + k;"
     "out[i] = (w & 15) + v + bitselect(u, 5u, ~(uint)in[0]) + u * in[0] + select(u, 1u, in[1]);"},
    {"Bytes", "((global char*)scratch)[4 * i] = 1; out[i] = scratch[i] & 0x100;", "from 'scratch'",
     "((global char*)scratch)[4 * i] = 1; out[i] = scratch[i] & 0xff;"},
    {"StructureWithHoles", "Holes h; h.tag = 1; h.count += i; h.place = 2; ((global Holes*)out)[i] = h;",
     "from 'h'.*at byte 4", "Holes h; h.tag = 1; h.count = i; h.place = 2; ((global Holes*)out)[i] = same(h);"},
    {"StructureThroughMemory",
     "local Holes t[32]; t[l].tag = 1; t[l].count++; @ Holes h[2]; h[in[1]] = t[31 - l]; ((global Holes*)out)[i] = "
     "h[in[1]];",
     "at byte 4",
     "local Holes t[32]; t[l].tag = 1; t[l].count = 2; t[l].place = 3; @ Holes h[2];"
     "h[in[1]] = same(t[31 - l]);"
     "((global Holes*)scratch)[i] = h[in[1]]; ((global Holes*)out)[i] = ((global Holes*)scratch)[i];"},
    {"StructureByBytes",
     "Holes h; h.tag = 1; h.place.x = h.place.y = h.place.z = 2; for (int k = 0; k < in[32]; ++k) ((global "
     "char*)out)[32 * i + k] = ((char*)&h)[k];",
     "from 'h'.*at byte 4",
     "struct { char a; long b; short c; } h; h.a = h.b = h.c = i; for (int k = 0; k < in[24]; ++k) ((global "
     "char*)out)[32 * i + k] = ((char*)&h)[k];"},
    {"AsynchronousCopy",
     "if (l) tile[l] = 1; @ event_t e = async_work_group_copy(out + i - l, tile, 32, 0); wait_group_events(1, &e);",
     "from 'tile'",
     "local int3 t[32]; t[l].x = t[l].y = t[l].z = 1; @"
     "event_t e = async_work_group_copy((global int3*)out + i - l, t, 32, 0); wait_group_events(1, &e);"},
    {"HalfOfStructure", "Pair p; p.a = i; global Pair* q = (global Pair*)scratch + i; *q = p; out[i] = q->b;", "'p'",
     "Pair p; p.a = i; global Pair* q = (global Pair*)scratch + i; *q = p; out[i] = q->a;"},
    {"ForgottenMember", "Holes h; h.tag = 1; h.place = 2; ((global Holes*)out)[i] = h;", "from 'h' in 'out'.*at byte 4",
     "Holes h; h.tag = 1; h.place = 2; ((global Holes*)scratch)[i] = h; h.count = 3; ((global Holes*)out)[i] = h;"},
    {"ForgottenByteBesideAHole", "Holes h; h.count = 1; h.place = 2; ((global Holes*)out)[i] = same(h);", "at byte 0",
     "Holes h; h.tag = h.count = 1; h.place = 2; ((global Holes*)out)[i] = same(h);"},
    {"ForgottenElementOfMember", "Holes h; h.tag = h.count = 1; h.place.xy = 2; ((global Holes*)out)[i] = h;",
     "at byte 24", "Holes h; h.tag = h.count = 1; h.place.xy = 2; h.place.z = 3; ((global Holes*)out)[i] = h;"},
    {"ForgottenInFunction", "put((global Pair*)out + i, pair(i != 5));", "\\(5, 0, 0\\).*from 'made'.*at byte 44",
     "put((global Pair*)out + i, pair(i + 1));"},
    {"ForgottenInLocalMemory",
     "local Holes t[32]; t[l].tag = 1; t[l].place = 2; @ ((global Holes*)out)[i] = t[31 - l];", "from 't'.*at byte 4",
     "local Holes t[32]; t[l].tag = t[l].count = 1; t[l].place = 2; @ ((global Holes*)out)[i] = t[31 - l];"},
    {"ForgottenInIndexedArray", "Pair p[4]; p[in[1]].a = 1; ((global Pair*)out)[i] = p[in[1]];", "from 'p'.*at byte 4",
     "Pair p[4]; p[in[1]].a = p[in[1]].b = 1; ((global Pair*)out)[i] = p[in[1]];"},
    {"ForgottenInLongStructure",
     "struct L { char c; int a[99]; } s; s.c = 1; for (int k = 0; k < in[99]; ++k) if (k != 50) s.a[k] = k;"
     "if (!i) *(global struct L*)out = s;",
     "from 's'.*at byte 204",
     "struct L { char c; int a[99]; } s; s.c = 1; for (int k = 0; k < in[99]; ++k) s.a[k] = k;"
     "if (!i) *(global struct L*)out = s;"},
    {"ForgottenBeforeMemcpy", "int a[4]; a[0] = a[1] = a[3] = i; __builtin_memcpy(out + 4 * i, a, sizeof a);",
     "from 'a'.*at byte 8",
     "Holes h[2]; for (int k = 0; k < 2; ++k) { h[k].tag = h[k].count = 1; h[k].place = 2; }"
     "__builtin_memcpy(out + 16 * i, h, sizeof h);"},
    {"NamedPadding", "struct S { int a, b, pad[2]; } s; s.a = 1; ((global struct S*)out)[i] = s;", "at byte 4",
     "struct S { int a, _pad0, Reserved[2], unused, _1; } s; s.a = 1; ((global struct S*)out)[i] = s;"},
    {"Union", "struct S { int a; union { short s; long w; } u; } s; s.a = 1; ((global struct S*)out)[i] = s;",
     "at byte 8",
     "struct S { int a; union { long w; short s; } u; } s; s.a = s.u.s = 1; ((global struct S*)out)[i] = s;"},
    {"TwoTypesOfOneSizeOnALine",
     "struct S { char c; int n; } s; Pair p; s.c = s.n = p.a = 1; ((global struct S*)out)[i] = s;"
     "((global Pair*)out)[i + 64] = p;",
     "from 'p'",
     "struct S { char c; int n; } s; Pair p; s.c = s.n = p.a = p.b = 1; ((global struct S*)out)[i] = s;"
     "((global Pair*)out)[i + 64] = p;"},
    {"UnwrittenMembersPassedOn", "Pair p = ((global Pair*)scratch)[i]; p.b++; ((global Pair*)out)[i] = p;",
     "from 'scratch'",
     "global Pair *from = (global Pair*)scratch, *to = (global Pair*)out; local Pair t[32]; to[i] = from[i];"
     "Pair p = from[i]; p.a = 1; to[i + 64] = p; t[l] = from[i]; @ to[i + 128] = t[31 - l];"},
    {"DeclaredInLoop", "for (int k = 0; k < in[4]; ++k) { float t; if (k != 2) t = k; out[4 * i + k] = as_int(t); }",
     "from 't'.*at byte 8",
     "float t; for (int k = 0; k < in[4]; ++k) { if (k != 2) t = k; out[4 * i + k] = as_int(t); }"},
    {"SumDeclaredInLoop", "for (int k = 0; k < 2; ++k) { int s; if (!k) s = 0; s += in[k]; out[2 * i + k] = s; }",
     "from 's'.*at byte 4", "for (int k = 0; k < 2; ++k) { int s; s = 0; s += in[k]; out[2 * i + k] = s; }"},
    {"ArrayDeclaredInLoop", "for (int k = 0; k < in[2]; ++k) { int a[8]; a[in[k]] = k; out[2 * i + k] = a[in[0]]; }",
     "from 'a'.*at byte 4", "int a[8]; for (int k = 0; k < in[2]; ++k) { a[in[k]] = k; out[2 * i + k] = a[in[0]]; }"},
    {"ArrayOfEarlierCall", "out[i] = pick(in[8], in[5]); out[i + 64] = pick(in[4], in[5]);",
     "from 'table'.*at byte 256", "out[i] = pick(in[8], in[5]); out[i + 64] = pick(in[4], in[3]);"},
    {"ResultOfEarlierCall", "for (int k = 0; k < in[2]; ++k) ((global Pair*)out)[2 * i + k] = pair(k == 0);",
     "from 'made'.*at byte 12", "for (int k = 0; k < in[2]; ++k) ((global Pair*)out)[2 * i + k] = pair(k + 1);"},
    {"SharedStructureByWords",
     "local Holes t[32]; t[l].tag = 1; t[l].count++; t[l].place = 2;"
     "for (int k = 0; k < 8; ++k) out[8 * i + k] = ((local int*)&t[l])[k];",
     "from 't'.*at byte 4",
     "local Holes t[32]; t[l].tag = t[l].count = 1; t[l].place = 2; global char* bytes = (global char*)scratch;"
     "for (int k = 0; k < 32; ++k) { char c = ((local char*)&t[l])[k]; bytes[32 * i + k] = c; }"
     "for (int k = 0; k < 8; ++k) out[8 * i + k] = scratch[8 * i + k];"},
    {"AsynchronousCopyOfBytes",
     "local char t[32]; if (l != 7) t[l] = 1; @"
     "event_t e = async_work_group_copy((global char*)out + i - l, t, 32, 0); wait_group_events(1, &e);",
     "from 't'.*at byte 7",
     "local Holes t[32]; t[l].tag = t[l].count = 1; t[l].place = 2; @"
     "event_t e = async_work_group_copy((global char*)out + 32 * (i - l), (local char*)t, 1024, 0);"
     "e = async_work_group_copy(out + 512 + 8 * (i - l), (local int*)t, 256, e); wait_group_events(1, &e);"},
    {"AsynchronousCopyOfTriples",
     "local long3 t[32]; t[l].x = t[l].y = 1; @"
     "event_t e = async_work_group_copy((global long3*)out + i - l, t, 32, 0); wait_group_events(1, &e);",
     "from 't'.*at byte 16",
     "local long3 t[32]; t[l] = 1; @"
     "event_t e = async_work_group_copy((global long3*)out + i - l, t, 32, 0); wait_group_events(1, &e);"},
    {"Collectives", "int x; if (l) x = 1; out[i] = work_group_reduce_add(x);", "from 'x'",
     "int x; if (!l) x = 1; out[i] = work_group_broadcast(x, 0) + work_group_reduce_add(i) + sub_group_any(l);"},
};

class UninitialisedKernel : public testing::TestWithParam<Case> {};

TEST_P(UninitialisedKernel, IsFound) { EXPECT_FINDING(run_and_read(Bench(), GetParam().mistake), GetParam().pattern); }

TEST_P(UninitialisedKernel, HasASilentTwin) {
  expect_silence([](const Bench& bench) { run_and_read(bench, GetParam().twin); });
}

INSTANTIATE_TEST_SUITE_P(, UninitialisedKernel, testing::ValuesIn(cases), testing::PrintToStringParamName());

constexpr const char* increment = "out[i] += 1;";

TEST(Uninitialised, EveryWayOfWritingInitialises) {
  expect_silence([](const Bench& bench) {
    const std::vector<char> bytes(buffer_bytes);
    const std::array<Mem, 5> buffers{
        bench.empty_buffer(buffer_bytes), bench.empty_buffer(buffer_bytes), bench.empty_buffer(buffer_bytes),
        bench.empty_buffer(buffer_bytes),
        CREATE(clCreateBuffer, bench.context, CL_MEM_USE_HOST_PTR, buffer_bytes, const_cast<char*>(bytes.data()))};
    bench.fill(buffers[0], items * sizeof(cl_int));
    bench.map(buffers[1], CL_MAP_WRITE);
    CALL(clEnqueueWriteBuffer, bench.queue, buffers[2], CL_TRUE, 0, 256, bytes.data(), 0, nullptr, nullptr);
    CALL(clEnqueueCopyBuffer, bench.queue, buffers[0], buffers[3], 0, 0, 1024, 0, nullptr, nullptr);
    for (const Mem& buffer : buffers) {
      bench.run(increment, buffer);
      bench.map(buffer, CL_MAP_READ);
    }
  });
}

TEST(Uninitialised, AFillThatIsTooShortLeavesTheRestUnset) {
  expect_finding(
      [](const Bench& bench) {
        bench.fill(bench.out, items);
        bench.run(increment);
        bench.map(bench.out, CL_MAP_READ);
      },
      "work-item \\(16, 0, 0\\).*mapped such a value at byte 64");
}

TEST(Uninitialised, OnlyTheBytesThatTheHostReadsCount) {
  expect_silence([](const Bench& bench) {
    bench.run("out[i] = i < 32 ? i : scratch[i];");
    bench.read_part(bench.out, 0, 32 * sizeof(cl_int));
    bench.run("out[i] = 0;");
    bench.read_out();
    bench.run("out[i] = scratch[i];");
    bench.fill(bench.out);
    bench.read_out();
  });
}

TEST(Uninitialised, CopiesAndLaterKernelsCarryIt) {
  expect_finding(
      [](const Bench& bench) {
        bench.run("int x; scratch[i] = x;");
        CALL(clEnqueueCopyBuffer, bench.queue, bench.scratch, bench.in, 0, 512, 256, 0, nullptr, nullptr);
        bench.read_part(bench.in, 0, 1024);
      },
      "from 'x' in 'scratch'.*at byte 512");
  expect_finding(
      [](const Bench& bench) {
        bench.run("int x; in[i] = x;");
        bench.run("if (in[i]) out[i] = 1;");
      },
      "branch on an uninitialised value.*from 'in'");
}

TEST(Uninitialised, ASubBufferSharesItsParentsState) {
  static constexpr auto increment_part = [](const Bench& bench, std::size_t filled) {
    const cl_buffer_region region{1024, 1024};
    const Mem part = CREATE(clCreateSubBuffer, bench.out, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    bench.fill(bench.out, filled);
    bench.run(increment, part);
    bench.read_out();
  };
  expect_finding([](const Bench& bench) { increment_part(bench, 1028); }, "at byte 1,028");
  expect_silence([](const Bench& bench) { increment_part(bench, 1280); });
}

TEST(Uninitialised, ReadingABufferThatNothingWroteIsFoundUnlessItIsTimed) {
  expect_finding([](const Bench& bench) { bench.read_out(); }, "read of uninitialised memory");
  expect_silence([](const Bench& bench) {
    cl_int word = 0;
    CALL(clEnqueueReadBuffer, bench.new_queue(CL_QUEUE_PROFILING_ENABLE), bench.out, CL_TRUE, 0, sizeof word, &word, 0,
         nullptr, nullptr);
    bench.map(bench.out, CL_MAP_READ);
  });
}

TEST(Uninitialised, SvmIsFollowedUnlessItIsFineGrained) {
  static constexpr auto increment_svm = [](const Bench& bench, cl_svm_mem_flags flags) {
    void* memory = clSVMAlloc(bench.context, flags, buffer_bytes, 0);
    const Kernel kernel = bench.kernel_of("if (out[i]) scratch[i] = 1;");
    set_arguments(kernel, bench.out, bench.in, bench.scratch, Local{4});
    CALL(clSetKernelArgSVMPointer, kernel, 0, memory);
    bench.launch(kernel, {items});
  };
  expect_finding([](const Bench& bench) { increment_svm(bench, 0); }, "branch on an uninitialised value.*from 'out'");
  expect_silence([](const Bench& bench) { increment_svm(bench, CL_MEM_SVM_FINE_GRAIN_BUFFER); });
}

TEST(Uninitialised, MemoryFoundByItsAddressIsFollowed) {
  static constexpr auto follow_pointer = [](const Bench& bench, const char* first) {
    const Mem far = bench.empty_buffer(buffer_bytes);
    bench.run(std::string(first) + "if (!i) *(global ulong*)scratch = (ulong)out;", far);
    bench.run("out[i] = (*(global int* global*)scratch)[i];");
    bench.read_out();
  };
  expect_finding([](const Bench& bench) { follow_pointer(bench, "if (i != 9) out[i] = 1;"); }, "\\(9, 0, 0\\)");
  expect_silence([](const Bench& bench) { follow_pointer(bench, "out[i] = 1;"); });
}

TEST(Uninitialised, ImagesAreFollowedByChannel) {
  static constexpr auto write_and_sample = [](const Bench& bench, const std::string& sample) {
    const Mem image = bench.image();
    bench.run("float4 c; c.xyz = 0.5f; write_imagef(out, (int2)(i, 0), c);", image, "write_only image2d_t out");
    bench.run("const sampler_t s = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR; if (read_imagef(out, s, " + sample +
                  " > 0) scratch[i] = 1;",
              image, "read_only image2d_t out");
  };
  expect_finding([](const Bench& bench) { write_and_sample(bench, "(float2)(i + 0.5f, 1.5f)).x"); }, "from 'out'");
  expect_finding([](const Bench& bench) { write_and_sample(bench, "(float2)(i + 0.5f, 0.5f)).w"); }, "from 'out'");
  expect_silence([](const Bench& bench) { write_and_sample(bench, "(float2)(i - 8.5f, 0.5f)).z"); });
}

TEST(Uninitialised, AnImageThatTheHostReadsIsChecked) {
  static constexpr auto write_and_read = [](const Bench& bench, cl_channel_order order) {
    const Mem image = bench.image({order, CL_FLOAT});
    bench.run("float4 c; c.xy = 1; write_imagef(out, (int2)(i, 0), c);", image, "write_only image2d_t out");
    std::vector<cl_float4> pixels(2 * items);
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{items, 2, 1};
    CALL(clEnqueueReadImage, bench.queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, pixels.data(), 0, nullptr,
         nullptr);
  };
  expect_finding([](const Bench& bench) { write_and_read(bench, CL_RGBA); }, "from 'c' in 'out'.*byte 8 of the image");
  expect_silence([](const Bench& bench) { write_and_read(bench, CL_RG); });
}

}  // namespace
}  // namespace simtest::uninitialised_test

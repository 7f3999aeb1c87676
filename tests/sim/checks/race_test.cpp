#include "tests/sim/checks/kernel_run.hpp"

namespace simtest {
namespace {

void expect_race(const KernelRun& run, const char* pattern = "data race") { expect_found("races", run, pattern); }
void expect_no_race(const KernelRun& run) { expect_silent("races", run); }

TEST(Races, AreNotLookedForByDefault) { expect_silent("default", {"b[0] += i;"}); }

TEST(Races, OnADeviceThatMergesIdenticalWorkItems) {
  const auto count = [] {
    use_profile("extends = 'nvidia-h100'");
    KernelRun{"++b[0];"}.run_and_exit("races");
  };
  EXPECT_FINDING(count(), "data race on global memory");
}

TEST(Races, AMissingBarrierBetweenWaves) {
  expect_race({"local int t[64]; t[l] = i;\nb[i] = t[l ^ 32];"},
              "data race on local memory.*of 't', which work-item .[0-9]+, 0, 0. (wrote|read) at line [23]");
  expect_no_race({"local int t[64]; t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); b[i] = t[l ^ 32];"});
}

TEST(Races, CodeThatNeedsLockStep) {
  const std::string fill = "local int t[64]; t[l] = i;";
  expect_race({fill + "b[i] = t[l ^ 1];"}, "works only where the lanes of a wave run in lock-step");
  expect_no_race({fill + "sub_group_barrier(CLK_LOCAL_MEM_FENCE); b[i] = t[l ^ 1];"});
  expect_race({fill + "sub_group_barrier(CLK_LOCAL_MEM_FENCE); b[i] = t[63 - l];"});
}

TEST(Races, ATileOverwrittenWhileItIsRead) {
  const std::string round =
      "local int t[64]; for (int n = 0; n < a[5]; ++n) { t[l] = n + i; barrier(CLK_LOCAL_MEM_FENCE);"
      "for (int m = 0; m < 64; ++m) b[i] += t[m];";
  expect_race({round + "}"});
  expect_no_race({round + "barrier(CLK_LOCAL_MEM_FENCE); }"});
}

TEST(Races, ATreeReduction) {
  const std::string level =
      "local int t[64]; t[l] = a[i]; barrier(CLK_LOCAL_MEM_FENCE);"
      "for (int s = get_local_size(0) / 2; s > 0; s /= 2) { if (l < s) t[l] += t[l + s];";
  const std::string end = "barrier(CLK_LOCAL_MEM_FENCE); } if (l == 0) b[g] = t[0];";
  const std::string with_last_barriers_left_out = level + "if (s > 2)" + end;
  for (const std::size_t group : {4, 16, 64}) {
    expect_race({with_last_barriers_left_out, {1024}, {group}});
    expect_no_race({level + end, {1024}, {group}});
  }
}

TEST(Races, InTwoArmsOfABranch) { expect_race({"local int t; if (l == 0) t = g; else b[i] = t;"}); }

TEST(Races, ABarrierCoversOnlyTheMemoryThatItNames) {
  expect_race({"b[i] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[i] = b[i ^ 32];"}, "no barrier for this memory");
  expect_no_race({"b[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); a[i] = b[i ^ 32];"});
  expect_no_race({"b[i] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE); a[i] = b[i ^ 32];"});
  expect_race({"local int t[64]; t[l] = i; barrier(CLK_GLOBAL_MEM_FENCE); b[i] = t[l ^ 32];"});
}

TEST(Races, NoBarrierOrdersTwoGroups) {
  expect_race({"b[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); a[i] = b[i ^ 64];"}, "different groups");
  expect_race({"if (l == 0) b[0] += g;"}, "data race on global memory.*offset 0 of 'b'");
  expect_race({"a[i] = a[i + 1];"});
  expect_no_race({"a[i] = a[i + 256] + a[300];"});
}

TEST(Races, BetweenGroupsThatAreFarApart) {
  constexpr std::size_t size = 1U << 19U;
  expect_race({.body = "b[i] = i; if (i == 500000) a[0] = b[3];", .global = {size}, .elements = size},
              "work-item .500000, 0, 0. read 4 bytes at offset 12 of 'b', which another work-item wrote at line 2");
  expect_no_race({.body = "b[i % 512 * 1024 + i / 512] += i;", .global = {size}, .elements = size});
}

TEST(Races, InTwoDimensions) {
  expect_race({"int y = get_global_id(1); b[y * 19 + i] = y;", {20, 20}, {8, 8}},
              "work-item .(0, 1|19, 0), 0. wrote .* which work-item .(0, 1|19, 0), 0. wrote here too");
  expect_no_race({"int y = get_global_id(1); b[y * 20 + i] += y;", {20, 20}, {8, 8}});
}

TEST(Races, AreExactToTheByte) {
  expect_no_race({"((global char*)b)[i] = i;"});
  expect_no_race({"b[i] = 1; ((global char*)b)[4 * i + 1] = i; ((global short*)b)[2 * i + 1] += 1;"});
  expect_no_race({"vstore3((int3)(i), i, b);"});
  expect_race({"vstore4((int4)(i), 0, b + 3 * i);"});
  expect_race({"b[i] = i; ((global char*)b)[4 * i + 4] = i;"});
  expect_no_race({"if (i & 1) ((global int2*)b)[i / 2].x = i; else ((global int2*)b)[i / 2].y = i;"});
}

TEST(Races, ThroughTwoArgumentsThatAreOneBuffer) {
  expect_race({.body = "b[i] = a[i + 1];", .passes_one_buffer_twice = true});
  expect_no_race({.body = "b[i] = a[i];", .passes_one_buffer_twice = true});
}

TEST(Races, ThroughAPointerToEitherMemory) {
  expect_race({"local int t[64]; int* p = a[1] ? (int*)t : (int*)b; p[l / 2] = l;"}, "local memory");
  expect_race({"local int t[64]; int* p = a[0] ? (int*)t : (int*)b; p[l] = i;"}, "global memory");
}

TEST(Races, StoresOfOneValueAreHarmless) {
  expect_no_race({"if (a[i] > 9) b[0] = 1;"});
  expect_no_race({"b[g] = a[g] + 1;"});
  expect_race({"b[0] = g;"});
  expect_race({"vstore4((int4)(1, 2, 3, 0), 0, b + 3 * i);"});
  expect_no_race({"*(global int4*)b = (int4)(1, 2, 3, 0);"});
}

TEST(Races, AtomicsConflictOnlyWithPlainAccesses) {
  expect_no_race({"atomic_inc(b + a[i] % 7);"});
  const std::string count = "atomic_inc(&n); barrier(CLK_LOCAL_MEM_FENCE); b[i] = n;";
  expect_race({"local int n; if (l == 0) n = 0;" + count});
  expect_no_race({"local int n; if (l == 0) n = 0; barrier(CLK_LOCAL_MEM_FENCE);" + count});
  expect_race({"if (i == 0) b[0] = 0; barrier(CLK_GLOBAL_MEM_FENCE); atomic_inc(b);"}, "different groups");
  expect_race({"atomic_inc(b); a[i] = b[0];"}, "atomically updated");
  expect_no_race({"a[atomic_inc(b)] = i;"});
}

TEST(Races, AMessageNeedsAReleaseAndAnAcquire) {
  const auto message = [](const std::string& store_order, const std::string& load_order) {
    return KernelRun{
        "global atomic_int* flag = (global atomic_int*)b;"
        "if (i == 200) { a[0] = 5; atomic_store_explicit(flag, 1, memory_order_" +
        store_order + "); } else if (l == 0) { while (!atomic_load_explicit(flag, memory_order_" + load_order +
        ")); a[1 + g] = a[0]; }"};
  };
  expect_no_race(message("release", "acquire"));
  expect_race(message("relaxed", "acquire"));
  expect_race(message("release", "relaxed"));
}

TEST(Races, FencesBetweenGroupsNeedTheScopeOfTheDevice) {
  const auto gather = [](const std::string& release_scope, const std::string& acquire_scope) {
    return KernelRun{
        "a[i] = 1; work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_work_group); int is_last = 0; if (l == 0) {"
        "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_" +
        release_scope +
        ");"
        "is_last = atomic_fetch_add_explicit((global atomic_int*)b, 1, memory_order_relaxed) == 3;"
        "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_" +
        acquire_scope +
        "); }"
        "if (is_last) b[1] = a[5] + a[70];"};
  };
  expect_no_race(gather("device", "device"));
  expect_race(gather("work_group", "device"));
  expect_race(gather("device", "work_group"));
}

TEST(Races, PlacesThatOnlyLookApart) {
  expect_race({"b[(uchar)i] = i;", {512}});
  expect_race({"b[i * 0x40000000u] = i;"});
  expect_race({"b[g * 63 + l] = i;"});
  expect_race({"b[2 * i] = i; b[2 * i + 2] = l;"});
  expect_race({"b[i] = get_global_id(1);", {64, 2}, {64, 1}});
  expect_race({"local int t[64]; t[l] = get_local_id(1); barrier(CLK_LOCAL_MEM_FENCE); if (l == 99) b[0] = t[0];",
               {8, 8},
               {8, 8}});
  expect_no_race({"b[999 - 2 * i] = i; b[998 - 2 * i] += l;"});
}

TEST(Races, AReadOfOneComponentLeavesTheOthersAlone) {
  expect_no_race({"global int4* v = (global int4*)a; v[i].w = v[i ^ 1].x + v[7].z;"});
  expect_race({"global int4* v = (global int4*)a; v[i].z = v[i ^ 1].x + v[i ^ 1].z;"}, "4 bytes at offset (8|24) ");
}

TEST(Races, AnyBarrierComesBetweenAReadAndALaterWrite) {
  expect_no_race({"local int t[64]; t[l] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); a[i ^ 32] = t[l];"});
  expect_race({"local int t[64]; t[l] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); a[i ^ 64] = t[l];"});
}

TEST(Races, StoresOfOneValueStayHarmlessInALargeBuffer) {
  expect_no_race({.body = "if (i == 0) b[1] = 1;\nfor (int n = 2 * i + 4; n < 500000; n += i + 2) b[n] = 1;",
                  .global = {512},
                  .elements = 500000});
}

TEST(Races, TheIdiomsOfOpenCL1AreUnderstood) {
  expect_no_race({"int old; do old = *b; while (atomic_cmpxchg(b, old, old + i) != old);"});
  expect_no_race(
      {"if (l == 0) { a[g] = i; mem_fence(CLK_GLOBAL_MEM_FENCE);"
       "if (atomic_inc(b) == 3) b[1] = ((volatile global int*)a)[0] + ((volatile global int*)a)[1]; }"});
  expect_no_race(
      {"if (i == 200) { a[0] = 5; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(b, 1); }"
       "if (i == 0) { while (!*(volatile global int*)b); mem_fence(CLK_GLOBAL_MEM_FENCE); a[1] = a[0]; }"});
}

TEST(Races, OneLaneMayHandOverForItsWave) {
  expect_no_race({.body = "global atomic_int* flags = (global atomic_int*)b;"
                          "if (l == 0 && g != 0) while (!atomic_load(flags + g - 1));"
                          "sub_group_barrier(CLK_GLOBAL_MEM_FENCE); a[i] = g != 0 ? a[(i - 16) ^ 1] : 0;"
                          "sub_group_barrier(CLK_GLOBAL_MEM_FENCE); if (l == 0) atomic_store(flags + g, 1);",
                  .local = {16}});
}

TEST(Races, ACountMustBeCompleteBeforeItIsRead) {
  const auto compact = [](const std::string& barrier) {
    return KernelRun{"local int n, base; if (l == 0) n = 0; barrier(CLK_LOCAL_MEM_FENCE); int place = atomic_inc(&n);" +
                     barrier +
                     "if (l == 0) base = atomic_add(b, n); barrier(CLK_LOCAL_MEM_FENCE); a[i] = base + place;"};
  };
  expect_race(compact(""));
  expect_no_race(compact("barrier(CLK_LOCAL_MEM_FENCE);"));
}

TEST(Races, InLoopsThatStepThroughABuffer) {
  expect_no_race({"for (int n = i; n < a[4000]; n += get_global_size(0)) b[n] += i;"});
  expect_race({"for (int n = i; n < a[4000]; n += get_global_size(0) - 1) b[n] += i;"});
  expect_race({"for (int n = i; n < a[4000]; n += get_local_size(0)) b[n] += i;"});
  expect_race({"for (int n = 0; n < a[9]; ++n) b[8 * i + n] = i;"});
  expect_race(
      {"for (int n = 0; n < a[2]; ++n) b[256 * n + i] = i; for (int n = 0; n < a[2]; ++n) b[255 * n + i] = l;"});
}

TEST(Races, BetweenLanesWithAStride) {
  const std::string fill = "local int t[256]; t[a[l] * 2] = i;";
  expect_no_race({fill + "t[a[l] * 2 + 1] = l; b[i] = t[a[l] * 2];"});
  expect_race({fill + "b[i] = t[a[l] * 2 + 2];"});
}

TEST(Races, AReleaseCoversOnlyWhatCameBefore) {
  expect_race(
      {"if (i == 0) { mem_fence(CLK_GLOBAL_MEM_FENCE); a[0] = 5; atomic_xchg(b, 1); }"
       "if (i == 200) { while (!atomic_or(b, 0)); mem_fence(CLK_GLOBAL_MEM_FENCE); a[1] = a[0]; }"});
}

TEST(Races, ALockProtectsOnlyFromThoseWhoTakeIt) {
  const auto locked = [](const std::string& lock) {
    return KernelRun{"global int* lock = " + lock +
                     "; for (bool done = false; !done;) if (atomic_cmpxchg(lock, 0, 1) == 0) {"
                     "mem_fence(CLK_GLOBAL_MEM_FENCE); a[0] += i; mem_fence(CLK_GLOBAL_MEM_FENCE);"
                     "atomic_xchg(lock, 0); done = true; }"};
  };
  expect_no_race(locked("b"));
  expect_race(locked("b + g % 2"));
}

TEST(Races, TheLastGroupMayGatherWhatTheOthersLeft) {
  const auto gather = [](const std::string& fence) {
    return KernelRun{"local int is_last; a[i] *= 2;" + fence +
                     "if (l == 0) is_last = atomic_inc(b) == get_num_groups(0) - 1;"
                     "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
                     "if (is_last) { b[1 + l] = a[l] + a[64 + l] + a[128 + l]; if (l == 0) b[0] = 0; }"};
  };
  expect_no_race(gather("barrier(CLK_GLOBAL_MEM_FENCE);"));
  expect_no_race(gather("mem_fence(CLK_GLOBAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE);"));
  expect_race(gather(""));
}

TEST(Races, AnAsynchronousCopyMustBeWaitedFor) {
  const std::string copy = "local int t[64]; event_t e = async_work_group_copy(t, a + 64 * g, 64, 0);";
  expect_race({copy + "b[i] = t[l];"});
  expect_race({copy + "b[i] = t[63 - l]; wait_group_events(1, &e);"});
  expect_no_race({copy + "wait_group_events(1, &e); b[i] = t[63 - l];"});
}

}  // namespace
}  // namespace simtest

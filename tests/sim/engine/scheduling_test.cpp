// What kernels can see of the order in which their work-items run.

#include <cfenv>

#include "tests/sim/engine/kernels.hpp"

namespace simtest {
namespace {

using Scheduling = SimulatorTest;

std::string exchange_with(const std::string& partner, const std::string& barrier) {
  return with_body("local uint s[1024]; s[l] = i;" + barrier + "out[i] = s[" + partner + "];");
}

TEST_F(Scheduling, ABarrierOrdersGroupsOfEverySize) {
  for (const cl_uint size : {1, 2, 7, 16, 17, 64, 100, 256, 1000, 1024}) {
    const std::size_t items = std::size_t{size} * 37;
    EXPECT_EQ(run_kernel(*this, exchange_with("get_local_size(0) - 1 - l", "barrier(CLK_LOCAL_MEM_FENCE);"),
                         {{items}, {size}}),
              tabulate(items, [&](cl_uint i) { return i / size * size + size - 1 - i % size; }))
        << size;
  }
}

TEST_F(Scheduling, AMissingBarrierGivesWrongResults) {
  for (const cl_uint size : {2, 16, 64, 256}) {
    for (const cl_uint distance : {1U, size / 2}) {
      EXPECT_NE(run_kernel(*this, exchange_with("l ^ " + std::to_string(distance), ""), {{1024}, {size}}),
                tabulate(1024, [&](cl_uint i) { return i ^ distance; }))
          << size << " " << distance;
    }
  }
}

TEST_F(Scheduling, NoOrderOfWorkItemsStandsInForABarrier) {
  for (const char* body :
       {"local uint s; if (l == 0) s = 1; out[i] = s;", "local uint s; if (l == 63) s = 1; out[i] = s;",
        "local uint s[64]; s[l] = 1; out[i] = s[max(l, 1u) - 1];",
        "local uint s; if (l == 0) s = 0; atomic_inc(&s); barrier(CLK_LOCAL_MEM_FENCE); out[i] = s / 64;"}) {
    EXPECT_NE(run_kernel(*this, with_body(body), {{640}, {64}}), Words(640, 1)) << body;
  }
}

TEST_F(Scheduling, ABarrierWaitsForLanesThatGoRoundByAnotherEdge) {
  const std::string body = R"(
    local uint s[40];
    uint tries = 0, rounds = 0, sum = 0;
  again:
    if (++tries % (l % 3 + 1) != 0) goto again;
    s[l] = rounds + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += s[39 - l];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++rounds < 4) goto again;
    out[i] = sum;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{400}, {40}}), Words(400, 10));
}

TEST(SchedulingUnchecked, WorkItemsThatHaveReturnedHoldNoBarrierUp) {
  expect_under_profile("", [] {
    setenv("CLMIMIC_CHECK", "-barriers", 1);
    const std::string body =
        "if (l % 4 == 3) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = sub_group_non_uniform_reduce_add(1);";
    EXPECT_EQ(run_kernel(Rig(), with_body(body), {{320}, {32}}),
              tabulate(320, [](cl_uint i) { return i % 4 == 3 ? 0 : 12; }));
  });
}

TEST_F(Scheduling, WorkItemsMayEachWritePartOfAVector) {
  const std::string body = R"(
    global uint4* v = (global uint4*)out + i / 4;
    if (i < 64) (*v)[i % 4] = i; else if (i % 4 == 0) v->yx = (uint2)(i + 1, i); else if (i % 4 == 2) v->z = i; else if (i % 4 == 3) v->w = i;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{128}}), tabulate(128, [](cl_uint i) { return i; }));
}

TEST_F(Scheduling, AMissingGlobalBarrierGivesWrongResults) {
  EXPECT_NE(run_kernel(*this, with_body("out[i] = i; out[256 + i] = out[255 - i];"), {{256}, {256}, 512}),
            tabulate(512, [](cl_uint i) { return i < 256 ? i : 511 - i; }));
}

Words sum_in_lock_step(const Rig& rig, std::size_t size) {
  const std::string body = R"(
    volatile local uint s[128];
    s[l] = 1;
    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) if (l < reach) s[l] += s[l + reach];
    if (l == 0) out[get_group_id(0)] = s[0];)";
  return run_kernel(rig, with_body(body), {{size * 20}, {size}, 20});
}

TEST_F(Scheduling, CodeThatNeedsAWaveOf32Fails) { EXPECT_NE(sum_in_lock_step(*this, 32), Words(20, 32)); }

TEST(LockStep, HoldsWithinAWaveAndNoFurther) {
  expect_under_profile("[[devices]]\nwave_width = 32\nlock_step_waves = true", [] {
    const Rig rig;
    EXPECT_EQ(sum_in_lock_step(rig, 32), Words(20, 32));
    EXPECT_NE(sum_in_lock_step(rig, 64), Words(20, 64));
  });
}

TEST_F(Scheduling, GroupsMayPassDifferentNumbersOfBarriers) {
  const std::string body = R"(
    local uint s[24];
    uint value = l;
    for (uint round = 0; round < get_group_id(0) % 5; ++round) {
      s[l] = value;
      barrier(CLK_LOCAL_MEM_FENCE);
      value = s[(l + 1) % 24];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = value;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{2400}, {24}}),
            tabulate(2400, [](cl_uint i) { return (i % 24 + i / 24 % 5) % 24; }));
}

TEST_F(Scheduling, TheLastGroupsMayBeSmaller) {
  const std::string source = R"(kernel void run(global uint* out) {
    local uint count;
    if (get_local_linear_id() == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_linear_id()] = count * 100 + get_local_size(0) * 10 + get_enqueued_local_size(1);
  })";
  const auto expected = [](cl_uint i) {
    const cl_uint width = i % 11 < 8 ? 4 : 3;
    return width * (i / 11 % 7 < 5 ? 5 : 2) * (i / 77 < 2 ? 2 : 1) * 100 + width * 10 + 5;
  };
  EXPECT_EQ(run_kernel(*this, source, {{11, 7, 3}, {4, 5, 2}}), tabulate(231, expected));
}

constexpr const char* locked_count = R"(
  while (atomic_cmpxchg(out, 0, 1) != 0) {}
  out[1] += 1;
  atomic_xchg(out, 0);)";

TEST_F(Scheduling, EveryLaneGetsALock) {
  EXPECT_EQ(run_kernel(*this, with_body(locked_count), {{600}, {100}, 2}), (Words{0, 600}));
}

TEST_F(Scheduling, EveryLaneOfASubGroupGetsALock) {
  const std::string body = std::string("atomic_add(out + 2, sub_group_reduce_add(1));") + locked_count;
  EXPECT_EQ(run_kernel(*this, with_body(body), {{64}, {32}, 3}), (Words{0, 64, 64 * 16}));
}

TEST_F(Scheduling, ASubGroupThatALockHasPartedStopsRatherThanGoWrong) {
  const std::string body =
      std::string(locked_count) + "barrier(CLK_GLOBAL_MEM_FENCE); out[2] = sub_group_reduce_add(1);";
  const Kernel locking = kernel(with_body(body), "run", "-cl-std=CL3.0");
  const Mem out = buffer_of(Words(3));
  set_arguments(locking, out);
  const std::size_t items = 16;
  const auto enqueue = [&] {
    clEnqueueNDRangeKernel(queue, locking, 1, nullptr, &items, &items, 0, nullptr, nullptr);
    std::exit(0);
  };
  EXPECT_EXIT(enqueue(), testing::ExitedWithCode(125), "does not support a sub-group function after");
}

TEST_F(Scheduling, OneWorkItemMayPollForItsGroupAndCountItsAttempts) {
  const std::string body = R"(
    local uint seen;
    if (l == 0) atomic_inc(out);
    uint arrived;
    do {
      if (l == 0) { seen = atomic_add(out, 0); atomic_inc(out + 1); }
      barrier(CLK_LOCAL_MEM_FENCE);
      arrived = seen;
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (arrived < get_num_groups(0));
    if (i == 0) out[2] = arrived;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{2048}, {256}, 3})[2], 8U);
}

TEST_F(Scheduling, AGroupMayWaitForOneThatHasNotBegun) {
  const std::string body = R"(
    if (l == 0) {
      atomic_inc(out);
      while (atomic_add(out, 0) < get_num_groups(0)) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (i > 0) out[i] = atomic_add(out, 0);)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{2560}, {64}}), Words(2560, 40));
}

TEST_F(Scheduling, AWorkItemMayWaitForTheNextOnAVolatileFlag) {
  const std::string body = R"(
    volatile global uint* flags = out;
    if (i + 1 < get_global_size(0)) while (flags[i + 1] == 0) {}
    flags[i] = i + 1 < get_global_size(0) ? flags[i + 1] + 1 : 1;)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{300}, {50}}), tabulate(300, [](cl_uint i) { return 300 - i; }));
}

TEST_F(Scheduling, ASubGroupStaysTogetherWhileOneLaneWaits) {
  const std::string body = R"(
    uint wave = i / 16, before = 0;
    if (l % 16 == 0 && wave < 19) while ((before = atomic_add(out + i + 16, 0)) == 0) {}
    atomic_xchg(out + i, sub_group_broadcast(before, 0) + sub_group_reduce_add(1));)";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{320}, {32}}),
            tabulate(320, [](cl_uint i) { return (20 - i / 16) * 16; }));
}

TEST_F(Scheduling, AtomicsThatDependOnOrderRepeat) {
  const std::string source =
      with_body("uint x = i; for (int n = 0; n < 50; ++n) x = x * 3 + 1; out[1 + atomic_inc(out)] = x;");
  const Words first = run_kernel(*this, source, {{100'000}, {}, 100'001});
  EXPECT_EQ(first[0], 100'000U);
  EXPECT_EQ(run_kernel(*this, source, {{100'000}, {}, 100'001}), first);
}

TEST_F(Scheduling, AtomicsFromAllCoresAddUp) {
  const std::string body = "for (int n = 0; n < 8; ++n) atomic_add(out + (i + n) % 4, 2); atomic_max(out + 4, i);";
  EXPECT_EQ(run_kernel(*this, with_body(body), {{200'000}, {}, 5}),
            (Words{800'000, 800'000, 800'000, 800'000, 199'999}));
}

TEST_F(Scheduling, TheHostsRoundingModeIsNeitherUsedNorChanged) {
  std::fesetround(FE_UPWARD);
  const Words bits = run_kernel(*this, with_body("out[i] = as_uint(1.0f + (i + 1) * 0x1p-30f);"), {{4}});
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(bits, Words(4, 0x3f800000));
}

}  // namespace
}  // namespace simtest

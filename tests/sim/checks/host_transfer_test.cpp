#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sim/checks/order_rig.hpp"

namespace simtest {
namespace {

using Values = OrderRig::Values;

constexpr const char* source_changed = "non-blocking write whose source changed";
constexpr const char* never_waited = "non-blocking read that was never waited for";
constexpr std::size_t large = std::size_t{1} << 20U;

TEST(WriteSource, ChangedBeforeTheWait) {
  expect_twins("source changed.*1,024 bytes.*at offset 40.*buffer created.*clEnqueueWriteBuffer called",
               [](OrderRig& rig, bool is_correct) {
                 const Event written = rig.write(rig.queue, rig.data, rig.host);
                 is_correct ? rig.wait(written) : CALL(clFlush, rig.queue);
                 rig.host[10] = 5;
                 CALL(clFinish, rig.queue);
               });
}

TEST(WriteSource, ChangedForASecondWriteAndThenRestored) {
  expect_twins(source_changed, [](OrderRig& rig, bool is_correct) {
    Values other(OrderRig::count);
    rig.write(rig.queue, rig.data, rig.host);
    Values& second = is_correct ? other : rig.host;
    second[0] = 1;
    const Event written = rig.write(rig.queue, rig.data, second);
    rig.host[0] = 0;
    rig.wait(written);
  });
}

[[gnu::noinline]] void write_from_stack(OrderRig& rig, cl_bool is_blocking) {
  // Far below what later calls use.
  std::array<cl_int, 32768> values{};
  CALL(clEnqueueWriteBuffer, rig.queue, rig.data, is_blocking, 0, 16, values.data(), 0, nullptr, nullptr);
}

TEST(WriteSource, OutOfScopeAlthoughUnchanged) {
  expect_twins("source went out of scope", [](OrderRig& rig, bool is_correct) {
    write_from_stack(rig, is_correct);
    CALL(clFinish, rig.queue);
  });
}

TEST(WriteSource, OutOfScopeOnAnotherThread) {
  expect_twins("source went out of scope", [](OrderRig& rig, bool is_correct) {
    std::thread([&] {
      write_from_stack(rig, is_correct);
      CALL(clFinish, rig.queue);
    }).join();
  });
}

TEST(WriteSource, ThatIsNeverWaitedForIsLeftAlone) {
  expect_correct([](OrderRig& rig) { write_from_stack(rig, CL_FALSE); });
}

void* map_pages() { return mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

TEST(WriteSource, SmallAndUnmapped) {
  expect_twins("source was freed",
               [](OrderRig& rig, bool is_correct) {
                 void* pages = map_pages();
                 CALL(clEnqueueWriteBuffer, rig.queue, rig.data, is_correct, 0, 16, pages, 0, nullptr, nullptr);
                 mprotect(pages, 8192, PROT_NONE);
                 CALL(clFinish, rig.queue);
               },
               {"generic"});
}

TEST(WriteSource, OfARectangleLeavesOutTheGaps) {
  expect_twins(source_changed, [](OrderRig& rig, bool is_correct) {
    const Sizes zero{0, 0, 0};
    const Sizes region{16, 4, 1};
    CALL(clEnqueueWriteBufferRect, rig.queue, rig.data, CL_FALSE, zero.data(), zero.data(), region.data(), 16, 0, 64, 0,
         rig.host.data(), 0, nullptr, nullptr);
    rig.host[is_correct ? 20 : 19] = 1;
    CALL(clFinish, rig.queue);
  });
}

TEST(WriteSource, OfACopyToSvm) {
  expect_twins("source changed.*clEnqueueSVMMemcpy", [](OrderRig& rig, bool is_correct) {
    void* shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0);
    CALL(clEnqueueSVMMemcpy, rig.queue, is_correct, shared, rig.host.data(), 64, 0, nullptr, nullptr);
    rig.host[0] = 1;
    CALL(clFinish, rig.queue);
    clSVMFree(rig.context, shared);
  });
}

TEST(WriteSource, IsSampledIfLargeUnlessTheRunIsThorough) {
  const auto changing = [](std::size_t index) {
    return [index](OrderRig& rig) {
      Values values(large);
      const Mem buffer = rig.empty_buffer(large * 4);
      rig.write(rig.queue, buffer, values);
      values[index] = 1;
      CALL(clFinish, rig.queue);
    };
  };
  for (const std::size_t index : {std::size_t{0}, large / 2, large - 1}) {
    expect_mistake(source_changed, changing(index));
  }
  expect_mistake("at offset 4444", changing(1111), {.checks = "all,-leaks"});
}

TEST(WriteSource, MayBeTheTargetOfLaterAndEarlierReads) {
  expect_always_correct([](OrderRig& rig) {
    const Mem other = rig.buffer_of(rig.host);
    rig.write(rig.queue, other, rig.host);
    rig.start(rig.queue, "a[i] += i;", other);
    rig.fetch(rig.queue, other, rig.host);
    const Event gate = rig.user_event();
    rig.write(rig.queue, rig.data, rig.host, {gate});
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    EXPECT_EQ(rig.read<cl_int>(rig.data)[9], 9);
    EXPECT_EQ(rig.host[9], 9);
  });
  expect_correct([](OrderRig& rig) {
    const Mem other = rig.buffer_of(rig.host);
    rig.fetch(rig.queue, rig.data, rig.host);
    rig.write(rig.queue, other, rig.host);
    EXPECT_EQ(rig.read<cl_int>(other), rig.counting());
  });
}

TEST(WriteSource, MayBeFilledWhileAUserEventHoldsItBack) {
  expect_always_correct([](OrderRig& rig) {
    const Event gate = rig.user_event();
    rig.write(rig.queue, rig.data, rig.host, {gate});
    rig.host[3] = 42;
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    EXPECT_EQ(rig.read<cl_int>(rig.data)[3], 42);
  });
}

TEST(WriteSource, MayBeChangedByNativeKernels) {
  expect_correct(
      [](OrderRig& rig) {
        cl_int* first = rig.host.data();
        const auto increment = [&] {
          CALL(
              clEnqueueNativeKernel, rig.queue, +[](void* given) { ++**static_cast<cl_int**>(given); }, &first,
              sizeof first, 0, nullptr, nullptr, 0, nullptr, nullptr);
        };
        increment();
        rig.write(rig.queue, rig.data, rig.host);
        increment();
        EXPECT_EQ(rig.read<cl_int>(rig.data)[0], 1);
      },
      {"pocl"});
}

TEST(WriteSource, MayBeAMapThatEndsBehindIt) {
  expect_always_correct([](OrderRig& rig) {
    Mem pinned = rig.empty_buffer(1024, CL_MEM_ALLOC_HOST_PTR);
    void* mapped = CREATE(clEnqueueMapBuffer, rig.queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, 1024, 0, nullptr, nullptr);
    std::fill_n(static_cast<cl_int*>(mapped), 256, 3);
    CALL(clEnqueueWriteBuffer, rig.queue, rig.data, CL_FALSE, 0, 1024, mapped, 0, nullptr, nullptr);
    CALL(clEnqueueUnmapMemObject, rig.queue, pinned, mapped, 0, nullptr, nullptr);
    rig.start(rig.queue, "a[i] = 0;", pinned);
    pinned = {};
    EXPECT_EQ(rig.read<cl_int>(rig.data), Values(256, 3));
  });
}

// Each is given the event of a command that has been flushed.
const std::vector<void (*)(OrderRig&, const Event&)> ways_to_learn{
    [](OrderRig& rig, const Event& /*event*/) { std::ignore = rig.read<cl_int>(rig.buffer_of(Values(1))); },
    [](OrderRig& /*rig*/, const Event& event) { sleep_until([&] { return status_of(event) == CL_COMPLETE; }); },
    [](OrderRig& /*rig*/, const Event& event) {
      cl_ulong time = 0;
      sleep_until([&] { return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &time, nullptr) == 0; });
    },
    [](OrderRig& rig, const Event& event) {
      const Queue other = rig.new_queue();
      CALL(clEnqueueBarrierWithWaitList, other, 1, event.address(), nullptr);
      CALL(clFinish, other);
    },
    [](OrderRig& rig, const Event& event) {
      const Event relay = rig.user_event();
      rig.on_completion(event, [handle = cl_event{relay}] { clSetUserEventStatus(handle, CL_COMPLETE); });
      rig.wait(relay);
    },
    [](OrderRig& rig, const Event& /*event*/) {
      static std::atomic<bool> is_gone = false;
      CALL(clSetMemObjectDestructorCallback, rig.data, +[](cl_mem, void*) { is_gone = true; }, nullptr);
      rig.data = {};
      sleep_until([] { return is_gone.load(); });
    },
    [](OrderRig& rig, const Event& /*event*/) { std::thread([&] { clFinish(rig.queue); }).join(); },
};

TEST(HostTransfers, EndWhenTheProgramLearnsOfThemInAnyWay) {
  for (const auto learn : ways_to_learn) {
    for (const char* profile : {"generic", "nvidia-h100"}) {
      expect_correct(
          [&](OrderRig& rig) {
            rig.queue = rig.new_queue(CL_QUEUE_PROFILING_ENABLE);
            Values source = rig.counting();
            rig.write(rig.queue, rig.data, source);
            const Event fetched = rig.fetch(rig.queue, rig.data, rig.host);
            CALL(clFlush, rig.queue);
            learn(rig, fetched);
            EXPECT_EQ(rig.host, source);
            source[0] = rig.host[0] = -1;
            CALL(clFinish, rig.queue);
          },
          {profile});
    }
  }
}

TEST(UnwaitedRead, AtExit) {
  expect_twins("never waited for.*the program ended", [](OrderRig& rig, bool is_correct) {
    rig.fetch(rig.queue, rig.data, rig.host);
    (is_correct ? clFinish : clFlush)(rig.queue);
    std::exit(0);
  });
}

TEST(UnwaitedRead, AtTheQueuesReleaseUnlessItsEventIsLeft) {
  expect_twins("never waited for.*released the queue", [](OrderRig& rig, bool is_correct) {
    Event fetched = rig.fetch(rig.queue, rig.data, rig.host);
    if (!is_correct) {
      fetched = {};
    }
    rig.queue = {};
    if (is_correct) {
      rig.wait(fetched);
    }
  });
}

TEST(UnwaitedRead, IsNotEndedByAWaitForSomethingElse) {
  expect_twins(never_waited, [](OrderRig& rig, bool is_correct) {
    const Queue unordered = rig.new_queue(is_correct ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    rig.fetch(unordered, rig.data, rig.host);
    rig.wait(rig.fill(unordered, rig.empty_buffer(1024)));
    CALL(clFinish, rig.queue);
  });
}

TEST(UnwaitedRead, GivesWrongDataUntilItIsWaitedFor) {
  for (const std::size_t size : {std::size_t{1}, std::size_t{300}, large}) {
    expect_correct([&](OrderRig& rig) {
      const Values expected = rig.counting(size);
      const Mem buffer = rig.buffer_of(expected);
      Values values = expected;
      const Event fetched = rig.fetch(rig.queue, buffer, values);
      rig.fill(rig.queue, buffer, {}, 0, size);
      CALL(clFlush, rig.queue);
      for (const std::size_t index : {std::size_t{0}, size / 2, size - 1}) {
        EXPECT_NE(values[index], expected[index]);
      }
      rig.wait(fetched);
      EXPECT_TRUE(values == expected);
    });
  }
}

TEST(UnwaitedRead, ArrivesAtOnceWithNoChecks) {
  expect_correct(
      [](OrderRig& rig) {
        rig.fetch(rig.queue, rig.data, rig.host);
        EXPECT_EQ(rig.host, rig.counting());
      },
      {.checks = "none"});
}

TEST(UnwaitedRead, WhoseDestinationIsChangedOrFreed) {
  expect_twins("destination changed before it was waited for",
               [](OrderRig& rig, bool is_correct) {
                 rig.fetch(rig.queue, rig.data, rig.host);
                 (is_correct ? clFinish : clFlush)(rig.queue);
                 rig.host[5] += 1;
                 CALL(clFinish, rig.queue);
               },
               {"generic"});
  expect_mistake("destination was freed", [](OrderRig& rig) {
    void* pages = map_pages();
    CALL(clEnqueueReadBuffer, rig.queue, rig.data, CL_FALSE, 0, 16, pages, 0, nullptr, nullptr);
    mprotect(pages, 8192, PROT_NONE);
    CALL(clFinish, rig.queue);
  });
}

TEST(UnwaitedRead, WhoseEarlyValueGoesBackToTheDevice) {
  const std::vector<void (*)(OrderRig&)> uses{
      [](OrderRig& rig) { set_argument(rig.kernel("kernel void k(int n) {}", "k"), 0, cl_int{rig.host[1]}); },
      [](OrderRig& rig) { std::ignore = rig.buffer_of(rig.host); },
      [](OrderRig& rig) { rig.wait(rig.write(rig.queue, rig.data, Values(rig.host))); }};
  for (const auto use : uses) {
    expect_twins("destination was used before",
                 [&](OrderRig& rig, bool is_correct) {
                   rig.fetch(rig.queue, rig.data, rig.host);
                   (is_correct ? clFinish : clFlush)(rig.queue);
                   use(rig);
                   CALL(clFinish, rig.queue);
                 },
                 {"generic"});
  }
}

TEST(UnwaitedRead, IntoSharedMemoryReachesLaterKernels) {
  expect_correct([](OrderRig& rig) {
    auto* shared = static_cast<cl_int*>(clSVMAlloc(rig.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 1024, 0));
    const Kernel twice = rig.kernel("kernel void k(global int* a) { a[get_global_id(0)] *= 2; }", "k");
    CALL(clSetKernelArgSVMPointer, twice, 0, shared);
    CALL(clEnqueueReadBuffer, rig.queue, rig.data, CL_FALSE, 0, 1024, shared, 0, nullptr, nullptr);
    rig.launch(twice, {256});
    EXPECT_EQ(shared[4], 10);
  });
}

TEST(UnwaitedRead, MayGoToPinnedMemoryOrToTheBuffersOwn) {
  for (const cl_map_flags flags : {CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE}) {
    expect_always_correct([&](OrderRig& rig) {
      const Mem pinned = rig.empty_buffer(1024, CL_MEM_ALLOC_HOST_PTR);
      void* mapped = CREATE(clEnqueueMapBuffer, rig.queue, pinned, CL_TRUE, flags, 0, 1024, 0, nullptr, nullptr);
      CALL(clEnqueueReadBuffer, rig.queue, rig.data, CL_FALSE, 0, 1024, mapped, 0, nullptr, nullptr);
      CALL(clEnqueueUnmapMemObject, rig.queue, pinned, mapped, 0, nullptr, nullptr);
      EXPECT_EQ(rig.read<cl_int>(pinned), rig.counting());
    });
  }
  expect_always_correct([](OrderRig& rig) {
    const Mem over = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, 1024, rig.host.data());
    rig.fill(rig.queue, over);
    rig.fetch(rig.queue, over, rig.host);
    EXPECT_EQ(rig.read<cl_int>(over), Values(256, 7));
    EXPECT_EQ(rig.host, Values(256, 7));
  });
}

TEST(UnwaitedRead, IsNotAForkedChildsToWaitFor) {
  expect_correct([](OrderRig& rig) {
    rig.fetch(rig.queue, rig.data, rig.host);
    if (fork() == 0) {
      std::exit(0);
    }
    int status = -1;
    wait(&status);
    EXPECT_EQ(status, 0);
    CALL(clFinish, rig.queue);
  });
}

TEST(HostTransfers, MoreThanAreKeptAllArrive) {
  expect_always_correct([](OrderRig& rig) {
    Values values(2000);
    for (std::size_t index = 0; index < values.size(); ++index) {
      CALL(clEnqueueReadBuffer, rig.queue, rig.data, CL_FALSE, index % 256 * 4, 4, &values[index], 0, nullptr, nullptr);
    }
    CALL(clFinish, rig.queue);
    for (std::size_t index = 0; index < values.size(); ++index) {
      ASSERT_EQ(values[index], static_cast<cl_int>(index % 256 + 1));
    }
  });
}

TEST(UnwaitedRead, SamplesSurviveTheGrowthOfTheirStore) {
  expect_correct(
      [](OrderRig& rig) {
        const Values values = OrderRig::counting(large / 4);
        const Mem source = rig.buffer_of(values);
        std::vector<Values> targets(10, Values(values.size()));
        for (Values& target : targets) {
          rig.fetch(rig.queue, source, target);
        }
        CALL(clFinish, rig.queue);
        EXPECT_EQ(std::count(targets.begin(), targets.end(), values), 10);
      },
      {.checks = "all,-leaks"});
}

}  // namespace
}  // namespace simtest

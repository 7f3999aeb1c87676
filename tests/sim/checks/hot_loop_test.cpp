#include "tests/sim/checks/object_rig.hpp"

namespace simtest {
namespace {

// Calls from one place after which it is no longer watched, and after which a burst must have come.
constexpr int until_hot = 3000;
constexpr int until_burst = until_hot + 17000;

const ObjectRun at_once{.profiles = {"generic"}};

// The source changes too early in the rounds from `first_wrong` on.
void upload_again_and_again(const ObjectRig& rig, cl_mem data, int rounds, int first_wrong) {
  cl_int source = 0;
  for (int round = 0; round < rounds; ++round) {
    CALL(clEnqueueWriteBuffer, rig.queue, data, CL_FALSE, 0, sizeof source, &source, 0, nullptr, nullptr);
    source += round >= first_wrong ? 1 : 0;
    rig.finish();
    ++source;
  }
}

TEST(HotLoops, AMistakeThatBeginsLateIsFoundInABurst) {
  expect_only_when_wrong("write-source", [](const ObjectRig& rig, bool is_wrong) {
    upload_again_and_again(rig, rig.zeros(), until_burst, is_wrong ? until_hot : until_burst);
  });
}

TEST(HotLoops, AllWatchesEveryCall) {
  expect_only_when_wrong("write-source",
                         [](const ObjectRig& rig, bool is_wrong) {
                           upload_again_and_again(rig, rig.zeros(), until_hot, is_wrong ? until_hot - 1 : until_hot);
                         },
                         {.profiles = {"generic"}, .checks = "all,-leaks"});
}

TEST(HotLoops, ANewKernelMakesOldPlacesNew) {
  expect_only_when_wrong(
      "write-source",
      [](const ObjectRig& rig, bool is_wrong) {
        const Mem data = rig.zeros();
        for (const int rounds : {until_hot, 1}) {
          const Kernel unused = rig.named("add");
          upload_again_and_again(rig, data, rounds, is_wrong && rounds == 1 ? 0 : rounds);
        }
      },
      at_once);
}

TEST(HotLoops, ALoopIsWatchedAfterACallFromElsewhere) {
  expect_only_when_wrong("unordered", [](const ObjectRig& rig, bool is_wrong) {
    const Queue other = rig.new_queue();
    const Mem data = rig.zeros();
    const Kernel adder = rig.named("add");
    set_arguments(adder, data, cl_int{1});
    const cl_int zero = 0;
    for (int round = 0; round <= until_hot; ++round) {
      if (round == until_hot) {
        CALL(clEnqueueFillBuffer, other, data, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
        is_wrong ? CALL(clFlush, other) : CALL(clFinish, other);
      }
      rig.start(adder, 1);
      rig.finish();
    }
    CALL(clFinish, other);
  });
}

TEST(HotLoops, AMapThatIsNotWatchedMayBeWrittenThrough) {
  expect_silence([](const ObjectRig& rig) {
    const Mem data = rig.zeros();
    for (int round = 0; round <= until_hot; ++round) {
      cl_int* whole = rig.map(data, CL_MAP_WRITE);
      if (round == until_hot) {
        cl_int* part = rig.map(data, CL_MAP_READ, 4, 4);
        whole[1] = 1;
        rig.unmap(data, part);
        rig.finish();
      }
      whole[1] = round;
      rig.unmap(data, whole);
    }
    EXPECT_EQ(rig.read<cl_int>(data)[1], until_hot);
  });
}

TEST(HotLoops, MapsWithOnePointerLeaveNoneBehind) {
  expect_silence([](const ObjectRig& rig) {
    const Mem data = rig.zeros();
    std::array<cl_int*, 2> mapped{};
    for (int round = 0; round < until_hot; ++round) {
      mapped[0] = rig.map(data, CL_MAP_READ);
      if (round + 1 == until_hot) {
        mapped[1] = rig.map(data, CL_MAP_READ);
        rig.unmap(data, mapped[1]);
      }
      rig.unmap(data, mapped[0]);
    }
    rig.add(data);
    EXPECT_EQ(rig.read<cl_int>(data)[0], 1);
  });
}

TEST(HotLoops, MemoryUnderAnObjectThatIsNotWatchedGetsNoJunk) {
  expect_silence(
      [](const ObjectRig& rig) {
        const Mem ones = rig.buffer_of(std::vector<cl_int>(ObjectRig::count, 1));
        std::vector<cl_int> memory(ObjectRig::count);
        // Long enough that the device gets no copy.
        constexpr int rounds = 3 * until_hot;
        for (int round = 1; round <= rounds; ++round) {
          const Mem wrapper = rig.over(memory);
          if (round == rounds) {
            CALL(clEnqueueReadBuffer, rig.queue, ones, CL_FALSE, 0, ObjectRig::size, memory.data(), 0, nullptr,
                 nullptr);
            EXPECT_EQ(memory[0], 1);
            rig.finish();
          }
        }
      },
      at_once);
}

}  // namespace
}  // namespace simtest

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>

#include "tests/sim/checks/object_rig.hpp"
#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

// The other drivers crash at some of these mistakes.
const ObjectRun generic{.profiles = {"generic"}};
const ObjectRun with_leaks{.profiles = {"generic", "nvidia-h100"}, .checks = "all"};

cl_int ask_size(cl_mem buffer) {
  std::size_t size = 0;
  return clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
}

TEST(Released, AHandleEndsAtItsLastRelease) {
  expect_only_when_wrong(
      "buffer used after its release.*clGetMemObjectInfo.*created at.*released at.*used at",
      [](const ObjectRig& rig, bool is_wrong) {
        cl_mem buffer = rig.zeros().take();
        is_wrong ? void() : CALL(clRetainMemObject, buffer);
        CALL(clReleaseMemObject, buffer);
        EXPECT_EQ(ask_size(buffer), is_wrong ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
        is_wrong ? void() : CALL(clReleaseMemObject, buffer);
      },
      generic);
}

TEST(Released, EvenWhileSomethingElseKeepsTheObjectAlive) {
  expect_only_when_wrong("buffer used after its release.*still keep it alive", [](const ObjectRig& rig, bool is_wrong) {
    cl_mem parent = rig.zeros().take();
    const Mem part = ObjectRig::part_of(parent, 0);
    CALL(clReleaseMemObject, parent);
    EXPECT_EQ(ask_size(is_wrong ? parent : query<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT)), 0);
  });
}

TEST(Released, AQueryLendsAHandleAndGivesNoReference) {
  expect_only_when_wrong(
      "program released twice.*no reference of its own",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel kernel = rig.named("add");
        auto* program = query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
        is_wrong ? void() : CALL(clRetainProgram, program);
        clReleaseProgram(program);
      },
      generic);
}

TEST(Released, AWaitListMayNotHoldAReleasedEventHoweverLate) {
  expect_only_when_wrong(
      "event used after its release",
      [](const ObjectRig& rig, bool is_wrong) {
        Event first;
        CALL(clEnqueueMarker, rig.queue, first.receive());
        cl_event handle = first;
        first = is_wrong ? Event() : std::move(first);
        for (int round = 0; round < 40000; ++round) {
          CALL(clEnqueueMarker, rig.queue, Event().receive());
        }
        clEnqueueBarrierWithWaitList(rig.queue, 1, &handle, nullptr);
      },
      generic);
}

TEST(Released, CallbacksMayUseTheirOwnHandles) {
  expect_silence(
      [](const ObjectRig& rig) {
        static std::atomic<int> calls = 0;
        const auto on_event = [](cl_event event, cl_int /*status*/, void* /*data*/) {
          calls += status_of(event) == CL_COMPLETE ? 1 : 10;
        };
        const auto on_end = [](cl_mem buffer, void* /*data*/) {
          ask_size(buffer);
          ++calls;
        };
        const Event gate = CREATE(clCreateUserEvent, rig.context);
        {
          Event marker;
          CALL(clEnqueueMarkerWithWaitList, rig.queue, 1, gate.address(), marker.receive());
          CALL(clSetEventCallback, marker, CL_COMPLETE, on_event, nullptr);
        }
        CALL(clSetMemObjectDestructorCallback, rig.zeros(), on_end, nullptr);
        CALL(clSetUserEventStatus, gate, CL_COMPLETE);
        rig.finish();
        sleep_until([] { return calls >= 2; });
        EXPECT_EQ(calls, 2);
      },
      generic);
}

TEST(Released, AnArgumentMustLastUntilItsLaunchIsEnqueued) {
  const ObjectRun run{.profiles = {"generic", "nvidia-h100"}};
  expect_only_when_wrong(
      "launch with a released argument 'data' in kernel 'add'",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel adder = rig.named("add");
        Mem data = rig.zeros();
        set_arguments(adder, data, cl_int{1});
        rig.start(adder);
        data = Mem();
        if (is_wrong) {
          clEnqueueTask(rig.queue, adder, 0, nullptr, nullptr);
        }
      },
      run);
  expect_only_when_wrong(
      "launch with a released argument 'how'.*the sampler",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel shader = rig.named("shade");
        const Mem from = rig.image();
        const Mem to = rig.image();
        Sampler how = rig.sampler();
        set_arguments(shader, from, to, how);
        how = is_wrong ? Sampler() : std::move(how);
        rig.start(shader, 1);
      },
      run);
}

TEST(Released, FreedSvmIsKnownEvenAfterAnotherAllocation) {
  expect_only_when_wrong(
      "launch with a freed argument 'data'",
      [](const ObjectRig& rig, bool is_wrong) {
        const Kernel bumper = rig.named("bump");
        cl_int* first = rig.svm();
        clSVMFree(rig.context, first);
        cl_int* second = rig.svm();
        CALL(clSetKernelArgSVMPointer, bumper, 0, is_wrong ? first : second);
        clEnqueueTask(rig.queue, bumper, 0, nullptr, nullptr);
      },
      generic);
  expect_only_when_wrong(
      "use of SVM that was freed",
      [](const ObjectRig& rig, bool is_wrong) {
        cl_int* data = rig.svm();
        is_wrong ? clSVMFree(rig.context, data) : void();
        cl_int value = 0;
        clEnqueueSVMMemcpy(rig.queue, CL_TRUE, &value, data, sizeof value, 0, nullptr, nullptr);
      },
      generic);
}

TEST(Released, SvmIsFreedOnce) {
  expect_only_when_wrong("SVM freed twice", [](const ObjectRig& rig, bool is_wrong) {
    void* data = rig.svm();
    CALL(clEnqueueSVMFree, rig.queue, 1, &data, nullptr, nullptr, 0, nullptr, nullptr);
    rig.finish();
    clSVMFree(rig.context, is_wrong ? data : nullptr);
  });
}

TEST(Released, SvmMustOutlastItsCommands) {
  expect_only_when_wrong("SVM.* freed", [](const ObjectRig& rig, bool is_wrong) {
    cl_int* data = rig.svm();
    const Event gate = CREATE(clCreateUserEvent, rig.context);
    CALL(clEnqueueBarrierWithWaitList, rig.queue, 1, gate.address(), nullptr);
    rig.add_to_svm(data);
    is_wrong ? clSVMFree(rig.context, data) : void();
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    rig.finish();
    is_wrong ? void() : clSVMFree(rig.context, data);
  });
}

TEST(Leaks, ObjectsFoldByWhereTheyWereMade) {
  expect_only_when_wrong(
      "^clmimic: leak: buffer never released[^\n]*\n[^\n]*3 buffers \\(3,072 bytes\\)[^\n]*\n(  [^\n]*\n)*$",
      [](const ObjectRig& rig, bool is_wrong) {
        // The compiler must not make three places of one.
        const volatile int rounds = 3;
        for (int round = 0; round < rounds; ++round) {
          Mem buffer = rig.zeros();
          std::ignore = is_wrong ? buffer.take() : nullptr;
        }
      },
      with_leaks);
}

TEST(Leaks, AreNotLookedForByDefault) {
  expect_silence([](const ObjectRig& rig) { rig.zeros().take(); }, generic);
}

TEST(Leaks, EventsSvmAndMapsCount) {
  expect_only_when_wrong(
      "SVM allocation never freed.*event never released.*map never unmapped",
      [](const ObjectRig& rig, bool is_wrong) {
        Event marker;
        CALL(clEnqueueMarker, rig.queue, marker.receive());
        void* shared = rig.svm();
        const Mem buffer = rig.zeros();
        void* mapped = rig.map(buffer, CL_MAP_READ);
        if (is_wrong) {
          marker.take();
        } else {
          clSVMFree(rig.context, shared);
          rig.unmap(buffer, mapped);
        }
      },
      with_leaks);
}

TEST(Leaks, ExitHandlersMayStillRelease) {
  static Mem early;
  expect_silence([](const ObjectRig& rig) { early = rig.zeros(); }, with_leaks);
}

TEST(Leaks, AForkedChildAnswersOnlyForItsOwnObjects) {
  expect_silence(
      [](const ObjectRig& rig) {
        for (const bool leaks : {false, true}) {
          const pid_t child = fork();
          if (child == 0) {
            close(STDERR_FILENO);
            std::ignore = leaks ? rig.zeros().take() : nullptr;
            std::exit(0);
          }
          int status = 0;
          waitpid(child, &status, 0);
          EXPECT_EQ(WEXITSTATUS(status), leaks ? 86 : 0);
        }
      },
      {.profiles = {"generic"}, .checks = "all"});
}

}  // namespace
}  // namespace simtest

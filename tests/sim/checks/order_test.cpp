#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

#include "tests/sim/checks/order_rig.hpp"

namespace simtest {
namespace {

using WaitList = OrderRig::WaitList;

constexpr const char* two_queues = "unordered commands on two queues";
constexpr const char* one_queue = "unordered commands on an out-of-order queue";
constexpr const char* other_queues_event = "depends on another queue's unflushed event";

Queue out_of_order(const OrderRig& rig) { return rig.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }

void finish(std::initializer_list<cl_command_queue> queues) {
  for (cl_command_queue queue : queues) {
    CALL(clFinish, queue);
  }
}

TEST(Unordered, AKernelAndAReadOnTwoQueues) {
  expect_twins(
      "clEnqueueReadBuffer reads byte 400 of the buffer .1,024 bytes., which kernel 'k' writes.*"
      "buffer created.*kernel 'k' launched.*clEnqueueReadBuffer called",
      [](OrderRig& rig, bool is_correct) {
        const Queue other = rig.new_queue();
        const Event ran = rig.start(rig.queue, "if (i >= 100) a[i] = 0;", rig.data);
        rig.fetch(other, rig.data, rig.host, is_correct ? WaitList{ran} : WaitList{});
        finish({rig.queue, other});
      });
}

TEST(Unordered, AQueueThatIsMadeAfterTheLaunch) {
  expect_twins(two_queues, [](OrderRig& rig, bool is_correct) {
    rig.start(rig.queue, "a[i] = 0;", rig.data, {}, 128);
    const Queue other = rig.new_queue();
    rig.fill(other, rig.data, {}, is_correct ? 128 : 127, 128);
    finish({rig.queue, other});
  });
}

TEST(Unordered, PixelsOfAnImage) {
  expect_twins("clEnqueueReadImage reads byte .* of the image", [](OrderRig& rig, bool is_correct) {
    const Queue other = rig.new_queue();
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const Mem image = CREATE(clCreateImage2D, rig.context, CL_MEM_COPY_HOST_PTR, &format, 16, 16, 0, rig.host.data());
    const Kernel paint = rig.kernel(
        "kernel void k(write_only image2d_t to) { write_imagef(to, (int2)(3, get_global_id(0)), (float4)1); }", "k");
    set_argument(paint, 0, image);
    const Sizes region{4, 16, 1};
    CALL(clEnqueueNDRangeKernel, rig.queue, paint, 1, nullptr, &region[1], nullptr, 0, nullptr, nullptr);
    CALL(clEnqueueReadImage, other, image, CL_TRUE, Sizes{is_correct ? 4U : 3U, 0, 0}.data(), region.data(), 0, 0,
         rig.host.data(), 0, nullptr, nullptr);
    finish({rig.queue});
  });
}

TEST(Unordered, SvmThatAKernelFindsByItsAddress) {
  expect_twins("writes byte 4 of the SVM allocation", [](OrderRig& rig, bool is_correct) {
    const Queue other = rig.new_queue();
    auto* shared = static_cast<cl_int*>(clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0));
    const Kernel poke = rig.kernel("kernel void k(ulong address) { ((global int*)address)[1] = 1; }", "k");
    set_argument(poke, 0, cl_ulong{reinterpret_cast<std::uintptr_t>(shared)});
    CALL(clSetKernelExecInfo, poke, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void*), static_cast<void*>(&shared));
    CALL(clEnqueueTask, rig.queue, poke, 0, nullptr, nullptr);
    CALL(clEnqueueSVMMemFill, other, shared, rig.host.data(), 4, is_correct ? 4 : 8, 0, nullptr, nullptr);
    finish({rig.queue, other});
  });
}

TEST(Unordered, KernelsAreExactToTheByte) {
  const auto twins = [](const char* first, const char* wrong, const char* right) {
    expect_twins(two_queues,
                 [&](OrderRig& rig, bool is_correct) {
                   const Queue other = rig.new_queue();
                   rig.start(rig.queue, first, rig.data, {}, 128);
                   rig.start(other, is_correct ? right : wrong, rig.data, {}, 128);
                   finish({rig.queue, other});
                 },
                 {"generic"});
  };
  twins("a[2 * i] = 0;", "a[i + 128] = 1;", "a[2 * i + 1] = 1;");
  twins("if (i == 0) a[1] = a[0];", "if (i == 0) a[0] = 1;", "if (i == 0) a[2] = a[0];");
  twins("atomic_inc(a);", "if (i == 0) a[1] = a[0];", "atomic_inc(a);");
}

TEST(Unordered, SubBuffersByTheirPlaceInTheParent) {
  expect_twins(two_queues, [](OrderRig& rig, bool is_correct) {
    const Queue other = rig.new_queue();
    const cl_buffer_region half{512, 512};
    const Mem part = CREATE(clCreateSubBuffer, rig.data, 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    rig.fill(rig.queue, rig.data, {}, 0, is_correct ? 128 : 129);
    rig.fill(other, part, {}, 0, 128);
    finish({rig.queue, other});
  });
}

TEST(Unordered, RectanglesThatOnlyInterleaveAreApart) {
  expect_twins(one_queue, [](OrderRig& rig, bool is_correct) {
    const Queue queue = out_of_order(rig);
    const Sizes zero{0, 0, 0};
    const Sizes region{32, 8, 1};
    for (const Sizes& origin : {zero, Sizes{is_correct ? 32U : 31U, 2, 0}}) {
      CALL(clEnqueueWriteBufferRect, queue, rig.data, CL_FALSE, origin.data(), zero.data(), region.data(), 64, 0, 0, 0,
           rig.host.data(), 0, nullptr, nullptr);
    }
    finish({queue});
  });
}

TEST(Unordered, ABarrierOrdersButAMarkerDoesNot) {
  expect_twins(one_queue, [](OrderRig& rig, bool is_correct) {
    const Queue queue = out_of_order(rig);
    rig.fill(queue, rig.data);
    (is_correct ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(queue, 0, nullptr, nullptr);
    rig.fetch(queue, rig.data, rig.host);
    finish({queue});
  });
}

TEST(Unordered, ABarrierWithAListOrdersOnlyThat) {
  expect_twins(one_queue, [](OrderRig& rig, bool is_correct) {
    const Queue queue = out_of_order(rig);
    const Event low = rig.fill(queue, rig.data, {}, 0, 128);
    rig.fill(queue, rig.data, {}, 128, 128);
    CALL(clEnqueueBarrierWithWaitList, queue, 1, low.address(), nullptr);
    rig.fill(queue, rig.data, {}, is_correct ? 0 : 128, 128);
    finish({queue});
  });
}

TEST(Unordered, OrderPassesThroughOtherQueuesAndMarkers) {
  expect_always_correct([](OrderRig& rig) {
    const Queue middle = out_of_order(rig);
    const Queue last = rig.new_queue();
    const Mem unrelated = rig.empty_buffer(1024);
    rig.fill(rig.queue, rig.data);
    rig.fill(middle, unrelated, {rig.fill(rig.queue, unrelated)});
    Event marker;
    CALL(clEnqueueMarkerWithWaitList, middle, 0, nullptr, marker.receive());
    rig.fill(last, unrelated, {marker});
    rig.fetch(last, rig.data, rig.host);
    CALL(clFlush, rig.queue);
    CALL(clFlush, middle);
    finish({last});
    EXPECT_EQ(rig.host[0], 7);
  });
}

TEST(Unordered, AUserEventOrdersWhatTheHostKnewWhenItWasSet) {
  expect_twins(two_queues, [](OrderRig& rig, bool is_correct) {
    const Queue other = rig.new_queue();
    const Event gate = rig.user_event();
    rig.fetch(other, rig.data, rig.host, {gate});
    rig.fill(rig.queue, rig.data);
    (is_correct ? clFinish : clFlush)(rig.queue);
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
    finish({other, rig.queue});
  });
}

TEST(Unordered, AnUnmapIsAWrite) {
  expect_twins("which clEnqueueUnmapMemObject writes", [](OrderRig& rig, bool is_correct) {
    const Queue other = rig.new_queue();
    const cl_map_flags flags = is_correct ? CL_MAP_READ : CL_MAP_WRITE;
    void* mapped = CREATE(clEnqueueMapBuffer, rig.queue, rig.data, CL_TRUE, flags, 0, 1024, 0, nullptr, nullptr);
    CALL(clEnqueueUnmapMemObject, rig.queue, rig.data, mapped, 0, nullptr, nullptr);
    rig.fetch(other, rig.data, rig.host);
    finish({rig.queue, other});
  });
}

TEST(Unordered, AQueueThatHasBeenReleased) {
  expect_twins(two_queues, [](OrderRig& rig, bool is_correct) {
    rig.fill(rig.queue, rig.data);
    (is_correct ? clFinish : clFlush)(rig.queue);
    rig.queue = {};
    rig.queue = rig.new_queue();
    std::ignore = rig.read<cl_int>(rig.data);
  });
}

TEST(Unordered, ABlockingWriteIsCompleteUnlessTheDriverReturnsEarly) {
  const auto write_and_read = [](OrderRig& rig) {
    const Queue other = rig.new_queue();
    CALL(clEnqueueWriteBuffer, other, rig.data, CL_TRUE, 0, 16, rig.host.data(), 0, nullptr, nullptr);
    rig.host[0] = 1;
    std::ignore = rig.read<cl_int>(rig.data);
  };
  expect_always_correct(write_and_read);
  expect_mistake(two_queues, write_and_read, {"intel-cpu"});
}

TEST(Unordered, ANewBufferHasNoHistory) {
  expect_always_correct([](OrderRig& rig) {
    const Queue other = rig.new_queue();
    for (int round = 0; round < 300; ++round) {
      rig.fill(round % 2 == 0 ? rig.queue : other, rig.empty_buffer(1024));
    }
    finish({rig.queue, other});
  });
}

TEST(Unordered, LongChainsThatAreNeverWaitedFor) {
  expect_twins(one_queue,
               [](OrderRig& rig, bool is_correct) {
                 const Queue queue = out_of_order(rig);
                 std::array<Event, 2> last{rig.fill(queue, rig.data, {}, 0, 1), rig.fill(queue, rig.data, {}, 1, 1)};
                 for (std::size_t round = 0; round < 2000; ++round) {
                   last[round % 2] = rig.fill(queue, rig.data, {last[round % 2]}, round % 2, 1);
                 }
                 rig.fill(queue, rig.data, is_correct ? WaitList{last[0], last[1]} : WaitList{last[0]});
                 finish({queue});
               },
               {"generic"});
}

void spin(const Event& event) {
  while (status_of(event) != CL_COMPLETE) {
  }
}

TEST(Unflushed, SpinningOnAnEvent) {
  expect_twins("polling of an event whose queue was never flushed.*clEnqueueFillBuffer.*polled",
               [](OrderRig& rig, bool is_correct) {
                 const Event filled = rig.fill(rig.queue, rig.data);
                 if (is_correct) {
                   CALL(clFlush, rig.queue);
                 }
                 spin(filled);
               },
               {"generic", "quirks = ['arm.mali-no-implicit-flush']"});
}

TEST(Unflushed, AFewLooksAndThenAWait) {
  expect_correct([](OrderRig& rig) {
    const Event filled = rig.fill(rig.queue, rig.data);
    for (int look = 0; look < 5; ++look) {
      EXPECT_EQ(status_of(filled), CL_QUEUED);
    }
    rig.wait(filled);
    EXPECT_EQ(status_of(filled), CL_COMPLETE);
  });
}

TEST(Unflushed, ASpinThatWouldGiveUpAndWait) {
  expect_twins("clFlush", [](OrderRig& rig, bool is_correct) {
    const Event filled = rig.fill(rig.queue, rig.data);
    if (is_correct) {
      CALL(clFlush, rig.queue);
    }
    int looks = 0;
    while (++looks < 100 && status_of(filled) != CL_COMPLETE) {
    }
    rig.wait(filled);
  });
}

TEST(Unflushed, LookingWhileEnqueueingIsNoSpin) {
  expect_always_correct([](OrderRig& rig) {
    const Event first = rig.fill(rig.queue, rig.data);
    while (status_of(first) != CL_COMPLETE) {
      rig.fill(rig.queue, rig.data);
    }
  });
}

TEST(Unflushed, BlockingCallsAndReleasesFlush) {
  expect_always_correct([](OrderRig& rig) {
    Queue queue = out_of_order(rig);
    const Event first = rig.fill(queue, rig.data, {}, 0, 1);
    CALL(clEnqueueReadBuffer, queue, rig.data, CL_TRUE, 4, 4, rig.host.data(), 0, nullptr, nullptr);
    spin(first);
    rig.wait(first);
    const Event second = rig.fill(queue, rig.data);
    rig.wait(first);
    spin(second);
    const Event third = rig.fill(queue, rig.data);
    queue = {};
    spin(third);
  });
}

TEST(Unflushed, AnotherQueuesEvent) {
  const std::vector<void (*)(cl_command_queue, const Event&)> waits{
      [](cl_command_queue queue, const Event& /*event*/) { CALL(clFinish, queue); },
      [](cl_command_queue /*queue*/, const Event& event) { OrderRig::wait(event); }};
  for (const auto wait : waits) {
    expect_twins(other_queues_event,
                 [&](OrderRig& rig, bool is_correct) {
                   const Queue other = rig.new_queue();
                   const Event fetched = rig.fetch(other, rig.data, rig.host, {rig.fill(rig.queue, rig.data)});
                   if (is_correct) {
                     CALL(clFlush, rig.queue);
                   }
                   wait(other, fetched);
                   EXPECT_EQ(rig.host[0], 7);
                   finish({rig.queue});
                 },
                 {"generic", "nvidia-h100", "quirks = ['arm.mali-no-implicit-flush']"});
  }
  expect_mistake(other_queues_event, [](OrderRig& rig) {
    const Queue other = rig.new_queue();
    const Event filled = rig.fill(rig.queue, rig.data);
    CALL(clEnqueueReadBuffer, other, rig.data, CL_TRUE, 0, 4, rig.host.data(), 1, filled.address(), nullptr);
  });
}

TEST(Unflushed, AWaitForBothEventsOrAnotherThreadMayFlush) {
  expect_always_correct([](OrderRig& rig) {
    const Queue other = rig.new_queue();
    const Event first = rig.fill(rig.queue, rig.data);
    const Event second = rig.fill(other, rig.data, {first});
    CALL(clWaitForEvents, 2, WaitList{second, first}.data());

    rig.fill(other, rig.data, {rig.fill(rig.queue, rig.data)});
    const std::jthread flusher([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      clFlush(rig.queue);
    });
    finish({other});
  });
}

TEST(Unflushed, AWaitForACallback) {
  expect_twins("wait for the callback of work that was never flushed", [](OrderRig& rig, bool is_correct) {
    static std::promise<void> called;
    rig.on_completion(rig.fill(rig.queue, rig.data), [] { called.set_value(); });
    if (is_correct) {
      CALL(clFlush, rig.queue);
    }
    called.get_future().wait();
  });
}

TEST(Unflushed, AnotherProcessMayEndAWait) {
  expect_correct([](OrderRig& rig) {
    auto* posted =
        static_cast<sem_t*>(mmap(nullptr, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    sem_init(posted, 1, 0);
    if (fork() == 0) {
      usleep(200'000);
      _exit(sem_post(posted));
    }
    rig.on_completion(rig.fill(rig.queue, rig.data), [] {});
    sem_wait(posted);
    finish({rig.queue});
    wait(nullptr);
  });
}

TEST(SvmFree, DoesNotWaitForCommands) {
  expect_twins("SVM freed while a command may still use it", [](OrderRig& rig, bool is_correct) {
    void* shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0);
    const Kernel clear = rig.kernel("kernel void k(global int* a) { *a = 0; }", "k");
    CALL(clSetKernelArgSVMPointer, clear, 0, shared);
    CALL(clEnqueueTask, rig.queue, clear, 0, nullptr, nullptr);
    (is_correct ? clFinish : clFlush)(rig.queue);
    clSVMFree(rig.context, shared);
  });
}

void start_idle_thread() {
  std::thread([] { sleep_until([] { return false; }); }).detach();
}

TEST(Deadlock, BehindAUserEventWithNoOtherThread) {
  expect_twins(
      "deadlock in clFinish.*clEnqueueFillBuffer, which comes after a user event.*no other thread.*"
      "user event created",
      [](OrderRig& rig, bool is_correct) {
        const Event gate = rig.user_event();
        rig.fill(rig.queue, rig.data, {gate});
        if (is_correct) {
          CALL(clSetUserEventStatus, gate, CL_COMPLETE);
        }
        finish({rig.queue});
      });
}

TEST(Deadlock, ThreadsThatWaitForEachOther) {
  expect_mistake("all of the program's threads are waiting", [](OrderRig& rig) {
    const Event first = rig.user_event();
    const Event second = rig.user_event();
    const std::jthread other([&] {
      rig.wait(first);
      clSetUserEventStatus(second, CL_COMPLETE);
    });
    rig.wait(second);
  });
}

TEST(Deadlock, AnEventThatItsOwnFollowersCallbackSets) {
  expect_twins("deadlock in clFinish", [](OrderRig& rig, bool is_correct) {
    const Event gate = rig.user_event();
    const Event before = rig.fill(rig.queue, rig.data);
    const Event behind = rig.fill(rig.queue, rig.data, {gate});
    rig.on_completion(is_correct ? before : behind, [handle = cl_event{gate}] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      clSetUserEventStatus(handle, CL_COMPLETE);
    });
    finish({rig.queue});
  });
}

TEST(Deadlock, AUserEventReleasedUnset) {
  expect_mistake("released without being set.*user event released", [](OrderRig& rig) {
    start_idle_thread();
    rig.fill(rig.queue, rig.data, {rig.user_event()});
    finish({rig.queue});
  });
}

TEST(Deadlock, ABlockingCallInACallback) {
  expect_mistake("a blocking call in a callback", [](OrderRig& rig) {
    const Event start = rig.user_event();
    const Event gate = rig.user_event();
    const Event first = rig.fill(rig.queue, rig.data, {start});
    rig.fill(rig.queue, rig.data, {gate});
    rig.on_completion(first, [&] {
      clFinish(rig.queue);
      clSetUserEventStatus(gate, CL_COMPLETE);
    });
    CALL(clSetUserEventStatus, start, CL_COMPLETE);
    finish({rig.queue});
  });
}

TEST(Deadlock, ANativeKernelThatFinishesItsOwnQueue) {
  expect_mistake("called from a command's own work",
                 [](OrderRig& rig) {
                   cl_command_queue queue = rig.queue;
                   CALL(
                       clEnqueueNativeKernel, queue,
                       +[](void* given) { clFinish(*static_cast<cl_command_queue*>(given)); }, &queue, sizeof(void*), 0,
                       nullptr, nullptr, 0, nullptr, nullptr);
                   finish({queue});
                 },
                 {"pocl"});
}

TEST(Deadlock, AnotherThreadHasUntilTheLimit) {
  expect_mistake("deadlock in clWaitForEvents.*for 0.05 s",
                 [](OrderRig& rig) {
                   start_idle_thread();
                   rig.wait(rig.user_event());
                 },
                 {.wait_limit = "0.05"});
  expect_always_correct([](OrderRig& rig) {
    const Event gate = rig.user_event();
    const std::jthread setter([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      clSetUserEventStatus(gate, CL_COMPLETE);
    });
    rig.wait(rig.fill(rig.queue, rig.data, {gate}));
  });
}

TEST(Deadlock, ThreadsThatWaitForEachOtherHaveLess) {
  expect_mistake("deadlock in clWaitForEvents.*waiting for each other",
                 [](OrderRig& rig) {
                   const Event gate = rig.user_event();
                   std::thread([&] { rig.wait(gate); }).join();
                   clSetUserEventStatus(gate, CL_COMPLETE);
                 },
                 {.wait_limit = "1"});
}

TEST(Deadlock, PollingBehindAUserEventHasTheSameLimit) {
  expect_mistake("deadlock in clGetEventInfo",
                 [](OrderRig& rig) {
                   const Event gate = rig.user_event();
                   const Event filled = rig.fill(rig.queue, rig.data, {gate});
                   CALL(clFlush, rig.queue);
                   spin(filled);
                 },
                 {.wait_limit = "0.05"});
}

}  // namespace
}  // namespace simtest

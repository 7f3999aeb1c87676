// Commands that do not block, and the events that order them.

#include <algorithm>
#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

// Each of these is one way for a program to learn that a command has finished.

void by_waiting(const Rig&, cl_event event) { CALL(clWaitForEvents, 1, &event); }

void by_finishing(const Rig& rig, cl_event) { CALL(clFinish, rig.queue); }

void by_a_later_blocking_call(const Rig& rig, cl_event) { read(rig.queue, rig.buffer_of({1}), 1); }

void by_polling(const Rig& rig, cl_event event) {
  CALL(clFlush, rig.queue);
  for (cl_int previous = CL_QUEUED; previous != CL_COMPLETE;) {
    const cl_int status = status_of(event);
    expect(status >= CL_COMPLETE && status <= previous, "an event's status only advances");
    previous = status;
  }
}

void by_a_callback(const Rig& rig, cl_event event) {
  std::atomic<int> calls = 0;
  const auto count = [](cl_event, cl_int, void* data) { ++*static_cast<std::atomic<int>*>(data); };
  CALL(clSetEventCallback, event, CL_COMPLETE, count, &calls);
  CALL(clFlush, rig.queue);
  await(calls, 1);
}

void by_a_marker_on_another_queue(const Rig& rig, cl_event event) {
  const Queue other = rig.new_queue();
  CALL(clFlush, rig.queue);
  CALL(clEnqueueMarkerWithWaitList, other, 1, &event, nullptr);
  CALL(clFinish, other);
}

// The program overwrites each result at once, so a recorder that looks late sees the wrong bytes.
template <void (*learn)(const Rig&, cl_event)>
void non_blocking() {
  const Rig rig;
  const Words input = random_words(1);
  const Mem buffer = rig.empty_buffer();
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, input.data(), 0, nullptr, nullptr);
  launch(rig.queue, add);

  Event event;
  Words result(word_count);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, result.data(), 0, nullptr, event.receive());
  learn(rig, event);
  verify("read", result, added(input, 5));
  std::ranges::fill(result, 0);

  launch(rig.queue, add);
  auto* mapped = static_cast<cl_uint*>(CREATE(clEnqueueMapBuffer, rig.queue, buffer, CL_FALSE,
                                              CL_MAP_READ | CL_MAP_WRITE, 0, byte_count, 0, nullptr, event.receive()));
  learn(rig, event);
  verify("mapped", Words(mapped, mapped + word_count), added(input, 10));
  std::fill_n(mapped, word_count, 0);
  CALL(clEnqueueUnmapMemObject, rig.queue, buffer, mapped, 0, nullptr, nullptr);
  CALL(clFinish, rig.queue);
  verify("overwritten", result, Words(word_count));
}

// The upload's source is filled by a read that has not run when the upload is enqueued, and is then reused.
void relay_through_host_memory() {
  const Rig rig;
  const Mem first = rig.buffer_of(random_words(1));
  const Mem second = rig.empty_buffer();
  const Mem third = rig.buffer_of(random_words(2));
  const Kernel scale = rig.kernel("scale");
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words relay = random_words(varied("other-junk") ? 9 : 8);

  CALL(clEnqueueReadBuffer, rig.queue, first, CL_FALSE, 0, byte_count, relay.data(), 1, gate.address(), nullptr);
  CALL(clEnqueueWriteBuffer, rig.queue, second, CL_FALSE, 0, byte_count, relay.data(), 0, nullptr, nullptr);
  CALL(clEnqueueReadBuffer, rig.queue, third, CL_FALSE, 0, byte_count, relay.data(), 0, nullptr, nullptr);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  verify("result", rig.apply(scale, second, 3), scaled(random_words(1), 3));
  verify("relay", relay, random_words(2));
}

void user_event() {
  const Rig rig;
  const Words input = random_words(1);
  const Mem buffer = rig.empty_buffer();
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words result(word_count);
  Event done;

  CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, input.data(), 1, gate.address(), nullptr);
  launch(rig.queue, add);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, result.data(), 0, nullptr, done.receive());
  CALL(clFlush, rig.queue);
  for (int poll = 0; poll < (varied("more-polls") ? 1000 : 3); ++poll) {
    expect(status_of(gate) == CL_SUBMITTED, "a new user event is submitted");
    expect(status_of(done) > CL_COMPLETE, "a command waits for its user event");
  }
  verify("before", result, Words(word_count));

  if (!varied("never-set")) {
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  }
  CALL(clWaitForEvents, 1, done.address());
  verify("after", result, added(input, 5));
}

// Drivers disagree on what follows, so it is printed and not checked.
void failed_user_event() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words result(word_count);
  Event done;
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, result.data(), 1, gate.address(),
       done.receive());
  CALL(clSetUserEventStatus, gate, -77);
  std::printf("wait: %d\n", clWaitForEvents(1, done.address()));
  std::printf("status: %d\n", status_of(done));
}

void markers_and_barriers() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  Event marker;
  Event barrier;
  launch(rig.queue, add);
  CALL(clEnqueueMarker, rig.queue, marker.receive());
  CALL(clEnqueueBarrier, rig.queue);
  CALL(clEnqueueBarrierWithWaitList, rig.queue, 1, marker.address(), barrier.receive());
  CALL(clWaitForEvents, 1, barrier.address());
  expect(status_of(marker) == CL_COMPLETE, "what came before a finished barrier is finished");
  expect(query<cl_uint>(clGetEventInfo, marker, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_MARKER, "it knows its type");
  verify("result", read(rig.queue, buffer), added(random_words(1), 5));
}

// Uploads and downloads on one queue and computes on the other, ordered by events alone.
void chain_through_events(const Rig& rig, cl_command_queue transfers, cl_command_queue kernels) {
  const Words input = random_words(1);
  const Mem in = rig.empty_buffer();
  const Mem out = rig.empty_buffer();
  const Kernel scale = rig.kernel("scale");
  set_arguments(scale, in, out, 3U);
  Event uploaded;
  Event computed;
  Words result(word_count);

  CALL(clEnqueueWriteBuffer, transfers, in, CL_FALSE, 0, byte_count, input.data(), 0, nullptr, uploaded.receive());
  CALL(clFlush, transfers);
  CALL(clEnqueueNDRangeKernel, kernels, scale, 1, nullptr, &word_count, &group_size, 1, uploaded.address(),
       computed.receive());
  CALL(clFlush, kernels);
  CALL(clEnqueueReadBuffer, transfers, out, CL_TRUE, 0, byte_count, result.data(), 1, computed.address(), nullptr);
  verify("result", result, scaled(input, 3));
}

void two_queues() {
  const Rig rig;
  chain_through_events(rig, rig.queue, rig.new_queue());
}

void out_of_order_queue() {
  const Rig rig;
  const auto offered = rig.device_info<cl_command_queue_properties>(CL_DEVICE_QUEUE_PROPERTIES);
  skip_unless((offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, "out-of-order queues");
  const Queue queue = rig.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  chain_through_events(rig, queue, queue);
}

// As an auto-tuner does, this lets the times decide its next command.
void profiling() {
  const Rig rig;
  const Queue queue = rig.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Mem buffer = rig.buffer_of(random_words(1));
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  Event event;
  CALL(clEnqueueNDRangeKernel, queue, add, 1, nullptr, &word_count, &group_size, 0, nullptr, event.receive());
  CALL(clWaitForEvents, 1, event.address());

  cl_ulong time = 0;
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; ++name) {
    time = query<cl_ulong>(clGetEventProfilingInfo, event, name);
    std::printf("measured %#x: %lu\n", name, time);
  }
  const auto amount = static_cast<cl_uint>(time);
  set_argument(add, 1, amount);
  launch(queue, add);
  verify("measured result", read(queue, buffer), added(random_words(1), 5 + amount));
}

const Registration events_registration = {
    {"non-blocking-wait", non_blocking<by_waiting>},
    {"non-blocking-finish", non_blocking<by_finishing>},
    {"non-blocking-later-call", non_blocking<by_a_later_blocking_call>},
    {"non-blocking-poll", non_blocking<by_polling>},
    {"non-blocking-callback", non_blocking<by_a_callback>},
    {"non-blocking-other-queue", non_blocking<by_a_marker_on_another_queue>},
    {"relay-through-host-memory", relay_through_host_memory},
    {"user-event", user_event},
    {"failed-user-event", failed_user_event},
    {"markers-and-barriers", markers_and_barriers},
    {"two-queues", two_queues},
    {"out-of-order-queue", out_of_order_queue},
    {"profiling", profiling},
};

}  // namespace
}  // namespace scenario

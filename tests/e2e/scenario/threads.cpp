// Threads that do the same work on different data. They run one after the other, so that the order is known, unless
// the variation is "reversed", or "racing", which leaves it to the scheduler.

#include <array>
#include <functional>
#include <thread>

#include "rig.hpp"

namespace scenario {
namespace {

constexpr cl_uint thread_count = 4;
constexpr cl_uint rounds = 5;

Words input_of(cl_uint thread) { return thread == 1 ? input_changed_by("changed") : random_words(10 + thread); }

// `work` must return its thread's input with 5 added in each round.
void run_threads(const std::function<Words(cl_uint)>& work) {
  std::array<Words, thread_count> results;
  {
    std::array<std::jthread, thread_count> threads;
    for (cl_uint turn = 0; turn < thread_count; ++turn) {
      const cl_uint index = varied("reversed") ? thread_count - 1 - turn : turn;
      threads[index] = std::jthread([&, index] { results[index] = work(index); });
      if (!varied("racing")) {
        threads[index].join();
      }
    }
  }
  for (cl_uint index = 0; index < thread_count; ++index) {
    verify("thread " + std::to_string(index), results[index], added(input_of(index), 5 * rounds));
  }
}

// The objects are made alike in every thread: only the uploaded bytes tell them apart.
Words add_in_rounds(const Rig& rig, cl_program program, cl_command_queue queue, cl_uint thread) {
  const Mem buffer = rig.empty_buffer();
  const Kernel add = CREATE(clCreateKernel, program, "add");
  set_arguments(add, buffer, 5U);
  write(queue, buffer, input_of(thread));
  for (cl_uint round = 0; round < rounds; ++round) {
    launch(queue, add);
  }
  return read(queue, buffer);
}

void threads_with_own_queues() {
  const Rig rig;
  const Program program = rig.build(common_source);
  run_threads([&](cl_uint thread) { return add_in_rounds(rig, program, rig.new_queue(), thread); });
}

void threads_with_own_contexts() {
  cl_device_id device = choose_device();
  run_threads([&](cl_uint thread) {
    const Rig rig(device);
    return add_in_rounds(rig, rig.build(common_source), rig.queue, thread);
  });
}

void threads_sharing_a_queue() {
  const Rig rig;
  const Program program = rig.build(common_source);
  run_threads([&](cl_uint thread) { return add_in_rounds(rig, program, rig.queue, thread); });
}

// Each thread's kernel reads the one buffer, and takes its own part of it.
void threads_reading_a_buffer() {
  const Rig rig;
  const Program program = rig.build(common_source);
  Words inputs;
  for (cl_uint thread = 0; thread < thread_count; ++thread) {
    const Words input = added(input_of(thread), 5 * rounds - 1);
    inputs.insert(inputs.end(), input.begin(), input.end());
  }
  const Mem shared = rig.buffer_of(inputs);
  run_threads([&](cl_uint thread) {
    const Queue queue = rig.new_queue();
    const Mem out = rig.empty_buffer(thread_count * byte_count);
    const Kernel scale = CREATE(clCreateKernel, program, "scale");
    set_arguments(scale, shared, out, 1U);
    launch(queue, scale, thread_count * word_count);
    return read(queue, out, word_count, thread * word_count);
  });
}

// Each thread writes and reads its own part of the one buffer.
void threads_writing_a_buffer() {
  const Rig rig;
  const Mem shared = rig.empty_buffer(thread_count * byte_count);
  run_threads([&](cl_uint thread) {
    Words words = input_of(thread);
    for (cl_uint round = 0; round < rounds; ++round) {
      write(rig.queue, shared, added(words, 5), thread * word_count);
      words = read(rig.queue, shared, word_count, thread * word_count);
    }
    return words;
  });
}

// A blocking call waits for a user event that another thread sets, most likely after the call has begun.
void thread_sets_user_event() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(varied("at-once") ? 0 : 50));
    CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  });
  Words result(word_count);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_TRUE, 0, byte_count, result.data(), 1, gate.address(), nullptr);
  verify("result", result, random_words(1));
}

const Registration threads_registration = {
    {"threads-with-own-queues", threads_with_own_queues},   {"threads-with-own-contexts", threads_with_own_contexts},
    {"threads-sharing-a-queue", threads_sharing_a_queue},   {"threads-reading-a-buffer", threads_reading_a_buffer},
    {"threads-writing-a-buffer", threads_writing_a_buffer}, {"thread-sets-user-event", thread_sets_user_event},
};

}  // namespace
}  // namespace scenario

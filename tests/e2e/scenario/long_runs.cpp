// Runs that are long enough to fill journals, and to part a call's records by more than a reader holds at once.

#include <cstdio>
#include <thread>

#include "rig.hpp"

namespace scenario {
namespace {

constexpr cl_uint many_rounds = 12'000;

void many_commands() {
  const Rig rig;
  const Mem values = rig.buffer_of(Words(word_count));
  const Kernel add = rig.kernel("add");
  cl_uint total = 0;
  for (cl_uint round = 0; round < many_rounds; ++round) {
    const cl_uint amount = round == many_rounds - 5 && varied("late-change") ? 0 : round;
    set_arguments(add, values, amount);
    launch(rig.queue, add);
    total += amount;
  }
  verify("result", read(rig.queue, values), Words(word_count, total));
}

// Each read ends thousands of calls after it began.
void reads_behind_a_gate() {
  const Rig rig;
  const Words input = random_words(1, many_rounds / 2);
  const Mem buffer = rig.buffer_of(input);
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words output(input.size());
  for (std::size_t word = 0; word < output.size(); ++word) {
    CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_FALSE, word * word_size, word_size, &output[word],
         word == 0 ? 1 : 0, word == 0 ? gate.address() : nullptr, nullptr);
  }
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clFinish, rig.queue);
  verify("result", output, input);
}

void blocked_while_another_thread_works() {
  const Rig rig;
  const Mem buffer = rig.buffer_of(random_words(1));
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words output(word_count);
  std::atomic<int> started = 0;
  std::thread reader([&] {
    ++started;
    CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_TRUE, 0, byte_count, output.data(), 1, gate.address(), nullptr);
  });
  await(started, 1);
  for (cl_uint round = 0; round < many_rounds; ++round) {
    rig.empty_buffer();
  }
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  reader.join();
  verify("result", output, random_words(1));
}

// The source comes back in one record, which is larger than a journal.
void large_answer() {
  const Rig rig;
  const std::string source = "/*" + std::string(600'000, '-') + "*/" + common_source;
  const Program program = rig.unbuilt(source);
  expect(query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE) == source, "the source comes back");
  std::puts("result: the source came back");
}

// More pieces than a replay keeps apart.
void word_by_word() {
  const Rig rig;
  const Words input = input_changed_by("changed");
  const std::size_t copies = 12;
  const Mem in = rig.empty_buffer(copies * byte_count);
  for (std::size_t word = 0; word < copies * word_count; ++word) {
    CALL(clEnqueueWriteBuffer, rig.queue, in, CL_FALSE, word * word_size, word_size, &input[word % word_count], 0,
         nullptr, nullptr);
  }
  verify("result", rig.apply(rig.kernel("scale"), in, 3), scaled(input, 3));
}

const Registration long_runs_registration = {
    {"many-commands", many_commands},
    {"reads-behind-a-gate", reads_behind_a_gate},
    {"blocked-while-another-thread-works", blocked_while_another_thread_works},
    {"large-answer", large_answer},
    {"word-by-word", word_by_word},
};

}  // namespace
}  // namespace scenario

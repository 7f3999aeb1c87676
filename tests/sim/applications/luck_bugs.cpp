// Programs that rely on something that the specification leaves open.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "tests/sim/applications/bugs.hpp"
#include "tests/sim/support/commands.hpp"

namespace simtest {
namespace {

// The message depends on every bit, so that a test can tell whether a failure has repeated.
template <class Value>
void require_values(const std::vector<Value>& actual, const std::vector<Value>& expected) {
  if (actual != expected) {
    const std::string_view bytes(reinterpret_cast<const char*>(actual.data()), actual.size() * sizeof(Value));
    scenario::fail("wrong result, with the hash " + std::to_string(std::hash<std::string_view>()(bytes)));
  }
}

// What the kernel `run` leaves in its one argument, which starts as zeros.
Ints output_of(const char* source, bool corrected, std::size_t count, const Sizes& global, const Sizes& local) {
  const Rig rig;
  const Kernel kernel = kernel_of(rig, source, corrected);
  const Mem out = rig.buffer_of(Ints(count));
  set_arguments(kernel, out);
  rig.launch(kernel, global, local);
  return rig.read<cl_int>(out);
}

void group_order(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* count) {
      if (!CORRECTED && get_global_id(0) == 0) *count = 0;
      barrier(CLK_GLOBAL_MEM_FENCE);
      atomic_inc(count);
    })";
  require_values(output_of(source, corrected, 1, {1024}, {128}), {1024});
}

// It is long enough for several cores to take part.
void last_writer(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* latest) {
      const int id = get_global_id(0);
      if (CORRECTED) atomic_max(&latest[id % 4099], id); else latest[id % 4099] = id;
    })";
  constexpr cl_int items = 1 << 18;
  Ints expected(4099);
  for (cl_int id = items - 4099; id < items; ++id) {
    expected[id % 4099] = id;
  }
  require_values(output_of(source, corrected, expected.size(), {items}, {256}), expected);
}

// No race, and as long.
void progress_of_others(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* begun, global int* tickets) {
      const int id = get_global_id(0);
      tickets[id] = CORRECTED ? id / 256 : *(volatile global int*)begun;
      barrier(CLK_GLOBAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_inc(begun);
    })";
  const Rig rig;
  const Kernel kernel = kernel_of(rig, source, corrected);
  Ints expected = counting(1U << 18U);
  for (cl_int& ticket : expected) {
    ticket /= 256;
  }
  const Mem begun = rig.buffer_of(Ints(1));
  const Mem tickets = rig.empty_buffer(expected.size() * sizeof(cl_int));
  set_arguments(kernel, begun, tickets);
  rig.launch(kernel, {expected.size()}, {256});
  require_values(rig.read<cl_int>(tickets), expected);
}

void wave_order(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* out) {
      local int found;
      if (get_local_id(0) == 0) found = 0;
      if (CORRECTED) barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 100) found = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = found;
    })";
  require_values(output_of(source, corrected, 128, {128}, {128}), Ints(128, 1));
}

// Within one wave.
void atomic_order(bool corrected) {
  constexpr const char* source = "kernel void run(global int* list) { list[1 + atomic_inc(list)] = get_global_id(0); }";
  Ints list = output_of(source, corrected, 1 + 13, {13}, {13});
  list.erase(list.begin());
  if (corrected) {
    std::ranges::sort(list);
  }
  require_values(list, counting(13));
}

void store_twice(const CellRig& rig, cl_command_queue first, cl_command_queue second, bool corrected) {
  const Event earlier = rig.store(first, 1);
  CALL(clFlush, first);
  rig.store(second, 2, corrected ? CellRig::WaitList{earlier} : CellRig::WaitList{});
  CALL(clFinish, first);
  CALL(clFinish, second);
  require_result(rig.value(), 2);
}

void two_queues(bool corrected) {
  const CellRig rig;
  store_twice(rig, rig.new_queue(), rig.queue, corrected);
}

void out_of_order_queue(bool corrected) {
  const CellRig rig;
  const Queue queue = rig.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  store_twice(rig, queue, queue, corrected);
}

void late_write(bool corrected) {
  const CellRig rig;
  cl_int source = 1;
  CALL(clEnqueueWriteBuffer, rig.queue, rig.cell, corrected, 0, sizeof source, &source, 0, nullptr, nullptr);
  source = 2;
  require_result(rig.value(), 1);
}

// What the target of a non-blocking read of a 0 holds right after the call. It was 1 before.
cl_int target_after_read(bool waits) {
  const CellRig rig;
  cl_int target = 1;
  CALL(clEnqueueReadBuffer, rig.queue, rig.cell, waits, 0, sizeof target, &target, 0, nullptr, nullptr);
  const cl_int seen = target;
  CALL(clFinish, rig.queue);
  return seen;
}

void late_read(bool corrected) { require_result(target_after_read(corrected), 0); }

void early_read(bool corrected) { require_result(target_after_read(corrected), corrected ? 0 : 1); }

// A callback may come after the function that set it has failed.
std::atomic<bool> was_called = false;

template <class... Ignored>
void note_call(Ignored... /*unused*/) {
  was_called = true;
}

void require_call(bool waits) {
  sleep_until([&] { return was_called || !waits; });
  require_result(was_called.load(), true);
}

void late_event_callback(bool corrected) {
  const CellRig rig;
  CALL(clSetEventCallback, rig.store(rig.queue, 1), CL_COMPLETE, note_call, nullptr);
  CALL(clFinish, rig.queue);
  require_call(corrected);
}

void early_event_callback(bool corrected) {
  static std::atomic<cl_int> prepared = 0;
  static std::atomic<cl_int> seen = 0;
  const auto look = [](cl_event /*event*/, cl_int /*status*/, void* /*data*/) {
    seen = prepared.load();
    was_called = true;
  };
  const CellRig rig;
  prepared = corrected ? 1 : 0;
  CALL(clSetEventCallback, rig.store(rig.queue, 1), CL_COMPLETE, look, nullptr);
  prepared = 1;
  CALL(clFinish, rig.queue);
  require_call(true);
  require_result(seen.load(), 1);
}

// It relies on a callback being over, or not begun, after each call. The callback stops the whole process for a while,
// as a loaded machine may.
void stalled_callback(bool /*corrected*/) {
  static std::atomic<bool> has_begun = false;
  const auto stall = [](cl_event /*event*/, cl_int /*status*/, void* /*data*/) {
    has_begun = true;
    // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
    was_called = std::system("kill -STOP $PPID; sleep 0.4; kill -CONT $PPID; sleep 0.02") == 0;
  };
  const CellRig rig;
  CALL(clSetEventCallback, rig.store(rig.queue, 1), CL_COMPLETE, stall, nullptr);
  while (!has_begun) {
    rig.store(rig.queue, 1);
  }
  require_result(was_called.load(), true);
}

// A correct program, whose callback spins until the call that set it has returned.
void spinning_callback(bool /*corrected*/) {
  static std::atomic<bool> may_end = false;
  const auto spin = [](cl_event /*event*/, cl_int /*status*/, void* /*data*/) {
    while (!may_end) {
    }
    was_called = true;
  };
  const CellRig rig;
  CALL(clSetEventCallback, rig.store(rig.queue, 1), CL_COMPLETE, spin, nullptr);
  for (int longest_lateness = 16; longest_lateness != 0; --longest_lateness) {
    rig.store(rig.queue, 1);
  }
  may_end = true;
  require_call(true);
}

// It never waits, and keeps its context to the end.
void abandoned_overrun(bool corrected) {
  static Rig& rig = *new Rig;
  const Kernel kernel = kernel_of(rig, numbering, corrected);
  const Mem out = rig.buffer_of(Ints(64));
  set_arguments(kernel, out);
  const std::size_t work_items = corrected ? 64 : 65;
  CALL(clEnqueueNDRangeKernel, rig.queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr);
  CALL(clFlush, rig.queue);
  rig.queue = {};
}

// The corrected one waits with no call, while a command may still hold the buffer.
void late_destructor_callback(bool corrected) {
  CellRig rig;
  CALL(clSetMemObjectDestructorCallback, rig.cell, note_call, nullptr);
  rig.store(rig.queue, 1);
  CALL(clFlush, rig.queue);
  rig.cell = {};
  require_call(corrected);
}

void late_build(bool corrected) {
  const Rig rig;
  const Program program = rig.unbuilt(numbering);
  CALL(clBuildProgram, program, 0, nullptr, "", note_call, nullptr);
  if (corrected) {
    require_call(true);
  }
  const Kernel kernel = CREATE(clCreateKernel, program, "run");
  require_numbering(rig, kernel, 4);
}

void chosen_local_size(bool corrected) {
  constexpr const char* source = "kernel void run(global int* out) { out[get_global_id(0)] = get_local_id(0); }";
  require_values(output_of(source, corrected, 16, {16}, corrected ? Sizes{16} : Sizes{}), counting(16));
}

// The kernel `run` gets two buffers, and is to put a 1 in the first.
void require_true_of_buffers(const char* source, bool corrected) {
  const Rig rig;
  const Kernel kernel = kernel_of(rig, source, corrected);
  const Mem first = rig.buffer_of(Ints(1));
  const Mem second = rig.buffer_of(Ints(1));
  set_arguments(kernel, first, second);
  rig.launch(kernel, {1}, {1});
  require_result(rig.read<cl_int>(first), Ints{1});
}

void buffer_order(bool corrected) {
  require_true_of_buffers("kernel void run(global int* a, global int* b) { *a = CORRECTED ? a != b : a < b; }",
                          corrected);
}

void buffer_alignment(bool corrected) {
  require_true_of_buffers(
      "kernel void run(global int* a, global int* b) { *a = (size_t)b % (CORRECTED ? sizeof(long16) : 4096) == 0; }",
      corrected);
}

void variable_order(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* out) {
      local int a[4], b[4];
      *out = CORRECTED ? (size_t)a != (size_t)b : (size_t)a < (size_t)b;
    })";
  require_result(output_of(source, corrected, 1, {1}, {1}), Ints{1});
}

void svm_alignment(bool corrected) {
  constexpr cl_uint page = 4096;
  const Rig rig;
  void* memory = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, page, corrected ? page : 0);
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  clSVMFree(rig.context, memory);
  if (address == 0 || address % page != 0) {
    scenario::fail("wrong result at " + std::to_string(address));
  }
}

// Of the kernel `run`, whose one argument is a new buffer.
template <class Value>
void require_ones_in_new_buffer(const char* source, bool corrected) {
  const Rig rig;
  const Kernel kernel = kernel_of(rig, source, corrected);
  const Mem out = rig.empty_buffer(64 * sizeof(Value));
  set_arguments(kernel, out);
  rig.launch(kernel, {64}, {64});
  require_values(rig.read<Value>(out), std::vector<Value>(64, 1));
}

void zeros_in_buffer(bool corrected) {
  require_ones_in_new_buffer<cl_int>(
      "kernel void run(global int* out) { out[get_global_id(0)] = 1 + (CORRECTED ? 0 : out[get_global_id(0)]); }",
      corrected);
}

// As a matrix product does when it scales its output by a beta of zero.
void finite_junk(bool corrected) {
  require_ones_in_new_buffer<cl_float>(
      "kernel void run(global float* out) { out[get_global_id(0)] = 1 + (CORRECTED ? 0 : 0 * out[get_global_id(0)]); }",
      corrected);
}

void zeros_in_local_memory(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* out) {
      local int counts[64];
      const int id = get_local_id(0);
      if (CORRECTED) counts[id] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = counts[63 - id] + 1;
    })";
  require_ones_in_new_buffer<cl_int>(source, corrected);
}

void negative_junk_in_variable(bool corrected) {
  constexpr const char* source = R"(
    kernel void run(global int* out) {
      float best;
      if (CORRECTED) best = -1;
      out[get_global_id(0)] = best < get_global_id(0);
    })";
  require_ones_in_new_buffer<cl_int>(source, corrected);
}

constexpr Bug luck_bug_table[] = {
    {"group-order", group_order},
    {"last-writer", last_writer},
    {"progress-of-others", progress_of_others},
    {"wave-order", wave_order},
    {"atomic-order", atomic_order},
    {"two-queues", two_queues},
    {"out-of-order-queue", out_of_order_queue},
    {"late-write", late_write},
    {"late-read", late_read},
    {"early-read", early_read},
    {"late-event-callback", late_event_callback},
    {"early-event-callback", early_event_callback},
    {"stalled-callback", stalled_callback},
    {"spinning-callback", spinning_callback},
    {"abandoned-overrun", abandoned_overrun},
    {"late-destructor-callback", late_destructor_callback},
    {"late-build", late_build},
    {"chosen-local-size", chosen_local_size},
    {"buffer-order", buffer_order},
    {"buffer-alignment", buffer_alignment},
    {"variable-order", variable_order},
    {"svm-alignment", svm_alignment},
    {"zeros-in-buffer", zeros_in_buffer},
    {"finite-junk", finite_junk},
    {"zeros-in-local-memory", zeros_in_local_memory},
    {"negative-junk-in-variable", negative_junk_in_variable},
};

}  // namespace

std::span<const Bug> luck_bugs() { return luck_bug_table; }

}  // namespace simtest

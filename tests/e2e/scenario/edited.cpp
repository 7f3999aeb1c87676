// Programs that part from their recording halfway, under any variation, and then rely on what they had before.

#include <cstdio>
#include <cstdlib>

#include "rig.hpp"

namespace scenario {
namespace {

void differ_if_varied(const Rig& rig) {
  if (!variation().empty()) {
    rig.empty_buffer(12345);
  }
}

// Each variation but "none" makes one mistake afterwards.
void mistakes_after_an_edit() {
  const Rig rig;
  const Kernel add = rig.kernel("add");
  const Kernel orphaned = rig.kernel("add");
  const Mem kept = rig.buffer_of(random_words(1));
  const Mem mapped = rig.buffer_of(random_words(2));
  cl_mem released = CREATE(clCreateBuffer, rig.context, CL_MEM_READ_WRITE, byte_count, nullptr);  // made
  set_arguments(orphaned, released, cl_uint{1});
  CALL(clReleaseMemObject, released);                                                   // released
  cl_kernel never_made = clCreateKernel(rig.build(common_source), "missing", nullptr);  // failed
  cl_command_queue queue = rig.queue;
  void* words = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_READ, 0, 64, 0, nullptr, nullptr, nullptr);  // map
  Words result(word_count);

  differ_if_varied(rig);
  if (varied("released")) {
    clRetainMemObject(released);  // used
  } else if (varied("released-argument")) {
    clEnqueueTask(rig.queue, orphaned, 0, nullptr, nullptr);
  } else if (varied("failed-call")) {
    clRetainKernel(never_made);
  } else if (varied("mapped")) {
    set_arguments(add, mapped, cl_uint{1});
    launch(rig.queue, add);
  } else if (varied("unwaited-read")) {
    CALL(clEnqueueReadBuffer, rig.queue, kept, CL_FALSE, 0, byte_count, result.data(), 0, nullptr, nullptr);  // read
    std::exit(EXIT_SUCCESS);
  }
  CALL(clEnqueueUnmapMemObject, rig.queue, mapped, words, 0, nullptr, nullptr);
  CALL(clFinish, rig.queue);
}

// No two drivers put a buffer at the same address.
void seen_before_an_edit() {
  const Rig rig;
  const Kernel locate = rig.kernel("locate", R"(kernel void locate(global uint* out) {
    out[get_global_id(0)] = (uint)((ulong)out >> 8) | 1;
    if (get_global_id(0) == 0) printf("from the kernel\n");
  })");
  const Queue timed = rig.new_queue(CL_QUEUE_PROFILING_ENABLE);
  const Mem out = rig.empty_buffer();
  set_arguments(locate, out);
  const auto end_of_launch = [&](Event& event) {
    CALL(clEnqueueNDRangeKernel, timed, locate, 1, nullptr, &word_count, nullptr, 0, nullptr, event.receive());
    CALL(clFinish, timed);
    return query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  };
  Event first;
  const cl_ulong first_end = end_of_launch(first);
  const Words half = read(rig.queue, out, word_count / 2);
  CALL(clRetainMemObject, out);

  differ_if_varied(rig);
  expect(read(rig.queue, out, word_count / 2) == half, "bytes that were read stay as they are");
  expect(read(rig.queue, out).back() % 2 == 1, "the other bytes are the kernel's");
  expect(query<cl_uint>(clGetMemObjectInfo, out, CL_MEM_REFERENCE_COUNT) >= 2, "references are kept");
  CALL(clReleaseMemObject, out);
  expect(query<cl_ulong>(clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END) == first_end, "a time stays");
  Event second;
  constexpr cl_ulong minute = 60'000'000'000;
  expect(end_of_launch(second) - first_end < minute, "the clock goes on from there");
}

void variable_before_an_edit() {
  const Rig rig;
  const Kernel count = rig.kernel(
      "count", "global uint total = 0; kernel void count(global uint* out) { out[0] = ++total; }", "-cl-std=CL3.0");
  const Mem out = rig.empty_buffer();
  set_arguments(count, out);
  for (cl_uint round = 1; round <= 4; ++round) {
    if (round == 4) {
      differ_if_varied(rig);
    }
    CALL(clEnqueueTask, rig.queue, count, 0, nullptr, nullptr);
    expect(read(rig.queue, out, 1).front() == round, "the variable counts the launches");
  }
}

// Stores far outside its buffer, unless it is "fixed" or "left-out".
void wild_store() {
  const Rig rig;
  const Kernel store = rig.kernel("store", "kernel void store(global uint* out, ulong index) { out[index] = 7; }");
  const Mem out = rig.buffer_of(Words(word_count));
  set_arguments(store, out, varied("fixed") ? cl_ulong{0} : cl_ulong{1} << 40U);
  if (!varied("left-out")) {
    CALL(clEnqueueTask, rig.queue, store, 0, nullptr, nullptr);
  }
  cl_uint word = 0;
  const cl_int status = clEnqueueReadBuffer(rig.queue, out, CL_TRUE, 0, word_size, &word, 0, nullptr, nullptr);
  std::printf("status %d, word %u\n", status, word);
}

// Only the second launch leaves anything that matters.
void overruns_before_an_edit() {
  const Rig rig;
  const Mem out = rig.empty_buffer();
  for (const std::string name : {"overwritten", "lasting"}) {
    write(rig.queue, out, Words(word_count));
    const Kernel kernel = rig.kernel(name.c_str(), "kernel void " + name + "(global uint* out) { out[256] += 1; }");
    set_arguments(kernel, out);
    CALL(clEnqueueTask, rig.queue, kernel, 0, nullptr, nullptr);
  }
  differ_if_varied(rig);
  CALL(clFinish, rig.queue);
}

const Registration edited_registration = {
    {"mistakes-after-an-edit", mistakes_after_an_edit, Kind::special},
    {"seen-before-an-edit", seen_before_an_edit, Kind::special},
    {"variable-before-an-edit", variable_before_an_edit, Kind::special},
    {"wild-store", wild_store, Kind::special},
    {"overruns-before-an-edit", overruns_before_an_edit, Kind::special},
};

}  // namespace
}  // namespace scenario

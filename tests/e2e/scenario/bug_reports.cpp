// Programs that stand for a user's, whose trace a maintainer then reruns. They check nothing themselves.

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

#include "rig.hpp"

namespace scenario {
namespace {

// Twice runs work(global float* out, global const float* in, uint count) from the file that the variation names, and
// reads the result. It goes on after errors. If the name has "blocking" the read blocks, and if it has "late" the
// program first waits for the read's event alone.
void kernel_from_file() {
  std::stringstream source;
  source << std::ifstream(variation()).rdbuf();
  const Rig rig;
  const Kernel work = rig.kernel("work", source.str(), "-I .");
  std::vector<float> values(word_count);
  std::iota(values.begin(), values.end(), 0.0F);
  const Mem in = CREATE(clCreateBuffer, rig.context, CL_MEM_COPY_HOST_PTR, byte_count, values.data());
  const Mem out = rig.empty_buffer();
  set_arguments(work, out, in, cl_uint{word_count});
  const bool learns_late = variation().find("late") != std::string::npos;
  const bool blocks = variation().find("blocking") != std::string::npos;
  for (int round = 0; round < 2; ++round) {
    clEnqueueNDRangeKernel(rig.queue, work, 1, nullptr, &word_count, &group_size, 0, nullptr, nullptr);
    Event read;
    clEnqueueReadBuffer(rig.queue, out, blocks ? CL_TRUE : CL_FALSE, 0, byte_count, values.data(), 0, nullptr,
                        read.receive());
    if (learns_late) {
      clWaitForEvents(1, read.address());
    }
    std::printf("finished: %d\n", clFinish(rig.queue));
  }
}

// One queue's kernel fills a buffer, and another's read takes it. The variation says what orders the two.
void hand_over() {
  const Rig rig;
  const Queue other = rig.new_queue();
  const Kernel add = rig.kernel("add");
  const Mem buffer = rig.buffer_of(random_words(1));
  set_arguments(add, buffer, cl_uint{1});
  Event added;
  CALL(clEnqueueNDRangeKernel, rig.queue, add, 1, nullptr, &word_count, &group_size, 0, nullptr, added.receive());
  CALL(clFlush, rig.queue);
  if (varied("poll")) {
    while (status_of(added) != CL_COMPLETE) {
      std::this_thread::yield();
    }
  } else if (varied("callback")) {
    std::atomic<int> calls = 0;
    const auto count = [](cl_event /*event*/, cl_int /*status*/, void* counter) {
      ++*static_cast<std::atomic<int>*>(counter);
    };
    CALL(clSetEventCallback, added, CL_COMPLETE, count, &calls);
    added = Event();
    await(calls, 1);
  } else if (varied("thread")) {
    std::thread([&] { CALL(clFinish, rig.queue); }).join();
  }
  read(other, buffer);
  CALL(clFinish, rig.queue);
}

void refused_options() {
  const Rig rig;
  const Program program = rig.unbuilt(common_source);
  expect(clBuildProgram(program, 0, nullptr, "-fplugin=absent.so", nullptr, nullptr) == CL_INVALID_BUILD_OPTIONS,
         "the option is refused");
}

const Registration bug_reports_registration{
    {"refused-options", refused_options, Kind::special},
    {"kernel-from-file", kernel_from_file, Kind::special},
    {"hand-over", hand_over, Kind::special},
};

}  // namespace
}  // namespace scenario

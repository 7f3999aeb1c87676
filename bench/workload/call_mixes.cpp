#include "bench/workload/call_mixes.hpp"

#include <array>
#include <map>

namespace clmimic::bench {
namespace {

// Commands between waits: enough that waking the driver's threads does not hide the cost of the calls.
constexpr cl_uint batch = 64;

using SmallWords = std::array<cl_uint, Fixture::small_buffer_size / sizeof(cl_uint)>;

void upload(Fixture& f, cl_bool blocking, const SmallWords& words) {
  f.check(clEnqueueWriteBuffer(f.queue, f.small_buffer, blocking, 0, sizeof words, words.data(), 0, nullptr, nullptr));
}

void download(Fixture& f, cl_bool blocking, SmallWords& words) {
  f.check(clEnqueueReadBuffer(f.queue, f.small_buffer, blocking, 0, sizeof words, words.data(), 0, nullptr, nullptr));
}

void queries(Fixture& f, cl_uint /*round*/) {
  std::size_t size = 0;
  std::array<char, 1024> name;
  f.check(clGetDeviceInfo(f.device, CL_DEVICE_NAME, name.size(), name.data(), nullptr));
  f.check(clGetDeviceInfo(f.device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof size, &size, nullptr));
  f.check(clGetMemObjectInfo(f.small_buffer, CL_MEM_SIZE, sizeof size, &size, nullptr));
  f.check(clGetKernelWorkGroupInfo(f.kernel, f.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, nullptr));
}

void set_arguments(Fixture& f, cl_uint round) {
  f.check(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &f.small_buffer));
  f.check(clSetKernelArg(f.kernel, 1, sizeof round, &round));
}

void launches(Fixture& f, cl_uint round) {
  set_arguments(f, round);
  for (cl_uint i = 0; i < batch; ++i) {
    f.launch(f.queue, nullptr);
  }
  f.check(clFinish(f.queue));
}

std::array<cl_event, batch> launch_and_wait(Fixture& f, cl_command_queue queue) {
  std::array<cl_event, batch> events{};
  for (cl_event& event : events) {
    f.launch(queue, &event);
  }
  f.check(clWaitForEvents(batch, events.data()));
  return events;
}

void launches_with_events(Fixture& f, cl_uint round) {
  set_arguments(f, round);
  for (cl_event event : launch_and_wait(f, f.queue)) {
    f.check(clReleaseEvent(event));
  }
}

void launches_with_profiling(Fixture& f, cl_uint round) {
  set_arguments(f, round);
  for (cl_event event : launch_and_wait(f, f.profiling_queue())) {
    cl_ulong time = 0;
    f.check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof time, &time, nullptr));
    f.check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr));
    f.check(clReleaseEvent(event));
  }
}

void round_trips(Fixture& f, cl_uint round) {
  constexpr std::size_t work_items = 64;
  SmallWords words{};
  f.check(clSetKernelArg(f.kernel, 1, sizeof round, &round));
  f.check(clEnqueueNDRangeKernel(f.queue, f.kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr));
  download(f, CL_TRUE, words);
  f.checksum += words[0];
}

void blocking_transfers(Fixture& f, cl_uint round) {
  SmallWords words{round};
  upload(f, CL_TRUE, words);
  download(f, CL_TRUE, words);
  f.checksum += words[0];
}

void non_blocking_transfers(Fixture& f, cl_uint round) {
  std::array<SmallWords, batch / 2> sent{};
  std::array<SmallWords, batch / 2> received{};
  for (cl_uint i = 0; i < sent.size(); ++i) {
    sent[i] = {round, i};
    upload(f, CL_FALSE, sent[i]);
    download(f, CL_FALSE, received[i]);
  }
  f.check(clFinish(f.queue));
  f.checksum += received.back()[0];
}

void maps(Fixture& f, cl_uint round) {
  f.change_through_map(f.small_buffer, Fixture::small_buffer_size, round);
  f.check(clFinish(f.queue));
}

// As a library does that wraps each of its caller's arrays.
void host_pointers(Fixture& f, cl_uint round) {
  SmallWords words{round};
  cl_mem wrapper = f.create_buffer(sizeof words, CL_MEM_USE_HOST_PTR, words.data());
  f.check(clSetKernelArg(f.kernel, 0, sizeof(cl_mem), &wrapper));
  f.launch(f.queue, nullptr);
  f.change_through_map(wrapper, sizeof words, round);
  f.check(clFinish(f.queue));
  f.check(clReleaseMemObject(wrapper));
}

// The queues take turns with one buffer.
void two_queues(Fixture& f, cl_uint round) {
  set_arguments(f, round);
  constexpr std::size_t work_items = 1;
  std::array<cl_event, batch> events{};
  for (cl_uint i = 0; i < batch; ++i) {
    cl_command_queue queue = i % 2 == 0 ? f.queue : f.profiling_queue();
    f.check(clEnqueueNDRangeKernel(queue, f.kernel, 1, nullptr, &work_items, nullptr, i == 0 ? 0 : 1,
                                   i == 0 ? nullptr : &events[i - 1], &events[i]));
    f.check(clFlush(queue));
  }
  f.check(clWaitForEvents(1, &events.back()));
  for (cl_event event : events) {
    f.check(clReleaseEvent(event));
  }
}

void create_and_release(Fixture& f, cl_uint /*round*/) {
  f.check(clReleaseMemObject(f.create_buffer(Fixture::small_buffer_size)));
}

void create_other_objects(Fixture& f, cl_uint /*round*/) {
  cl_int status = CL_SUCCESS;
  const cl_buffer_region region{0, sizeof(cl_uint)};
  cl_mem part = clCreateSubBuffer(f.small_buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  f.check(status);
  f.check(clReleaseMemObject(part));

  cl_program program = nullptr;
  f.check(clGetKernelInfo(f.kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr));
  cl_kernel kernel = clCreateKernel(program, "add", &status);
  f.check(status);
  f.check(clReleaseKernel(kernel));

  cl_event event = clCreateUserEvent(f.context, &status);
  f.check(status);
  f.check(clSetUserEventStatus(event, CL_COMPLETE));
  f.check(clReleaseEvent(event));
}

void mixed(Fixture& f, cl_uint round) {
  for (CallMix mix : {queries, create_and_release, non_blocking_transfers, launches_with_profiling}) {
    mix(f, round);
  }
}

}  // namespace

CallMix find_call_mix(std::string_view name) {
  const std::map<std::string_view, CallMix> mixes = {
      {"queries", queries},
      {"set-arguments", set_arguments},
      {"launches", launches},
      {"launches-with-events", launches_with_events},
      {"launches-with-profiling", launches_with_profiling},
      {"round-trips", round_trips},
      {"blocking-transfers", blocking_transfers},
      {"non-blocking-transfers", non_blocking_transfers},
      {"maps", maps},
      {"host-pointers", host_pointers},
      {"two-queues", two_queues},
      {"create-and-release", create_and_release},
      {"create-other-objects", create_other_objects},
      {"mixed", mixed},
  };
  const auto found = mixes.find(name);
  return found == mixes.end() ? nullptr : found->second;
}

}  // namespace clmimic::bench

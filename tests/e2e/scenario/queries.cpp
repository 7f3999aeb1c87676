// Queries, polls, flushes and reference counting: calls that decide no result.

#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

struct Objects : Rig {
  Objects() {
    set_arguments(add, buffer, 5U);
    CALL(clEnqueueNDRangeKernel, queue, add, 1, nullptr, &word_count, &group_size, 0, nullptr, launched.receive());
  }

  Mem buffer = buffer_of(random_words(1));
  Program program = build(common_source);
  Kernel add = CREATE(clCreateKernel, program, "add");
  Event launched;
};

void ask_about_the_device(const Objects& rig) {
  for (const int name : {CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION, CL_PLATFORM_EXTENSIONS}) {
    std::printf("platform %#x: %s\n", name, query_text(clGetPlatformInfo, rig.platform(), name).c_str());
  }
  for (const int name : {CL_DEVICE_VENDOR, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS}) {
    std::printf("device %#x: %s\n", name, query_text(clGetDeviceInfo, rig.device, name).c_str());
  }
  for (const int name : {CL_DEVICE_MAX_COMPUTE_UNITS, CL_DEVICE_ADDRESS_BITS, CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT}) {
    std::printf("device %#x: %u\n", name, rig.device_info<cl_uint>(name));
  }
  for (const auto size : query_list<std::size_t>(clGetDeviceInfo, rig.device, CL_DEVICE_MAX_WORK_ITEM_SIZES)) {
    std::printf("work-items: %zu\n", size);
  }
  std::printf("accelerators: %zu\n", devices_of(rig.platform(), CL_DEVICE_TYPE_ACCELERATOR).size());

  char too_small[1];
  std::printf("too small: %d\n", clGetDeviceInfo(rig.device, CL_DEVICE_NAME, sizeof too_small, too_small, nullptr));
}

void ask_about_the_objects(const Objects& rig) {
  std::printf("size: %zu\n", query<std::size_t>(clGetMemObjectInfo, rig.buffer, CL_MEM_SIZE));
  std::printf("flags: %lu\n", query<cl_mem_flags>(clGetMemObjectInfo, rig.buffer, CL_MEM_FLAGS));
  std::printf("properties: %lu\n", query<cl_bitfield>(clGetCommandQueueInfo, rig.queue, CL_QUEUE_PROPERTIES));
  std::printf("kernels: %s\n", query_text(clGetProgramInfo, rig.program, CL_PROGRAM_KERNEL_NAMES).c_str());
  std::printf("built: %d\n", query<cl_int>(clGetProgramBuildInfo, rig.program, rig.device, CL_PROGRAM_BUILD_STATUS));
  std::printf("arguments: %u\n", query<cl_uint>(clGetKernelInfo, rig.add, CL_KERNEL_NUM_ARGS));
  std::printf("group: %zu\n",
              query<std::size_t>(clGetKernelWorkGroupInfo, rig.add, rig.device, CL_KERNEL_WORK_GROUP_SIZE));
  std::printf("command: %#x\n", query<cl_uint>(clGetEventInfo, rig.launched, CL_EVENT_COMMAND_TYPE));
}

void ask_for_handles(const Objects& rig) {
  expect(query<cl_device_id>(clGetContextInfo, rig.context, CL_CONTEXT_DEVICES) == rig.device, "context -> device");
  expect(query<cl_device_id>(clGetCommandQueueInfo, rig.queue, CL_QUEUE_DEVICE) == rig.device, "queue -> device");
  expect(query<cl_context>(clGetCommandQueueInfo, rig.queue, CL_QUEUE_CONTEXT) == rig.context, "queue -> context");
  expect(query<cl_context>(clGetMemObjectInfo, rig.buffer, CL_MEM_CONTEXT) == rig.context, "buffer -> context");
  expect(query<cl_device_id>(clGetProgramInfo, rig.program, CL_PROGRAM_DEVICES) == rig.device, "program -> device");
  expect(query<cl_program>(clGetKernelInfo, rig.add, CL_KERNEL_PROGRAM) == rig.program, "kernel -> program");
  expect(query<cl_command_queue>(clGetEventInfo, rig.launched, CL_EVENT_COMMAND_QUEUE) == rig.queue, "event -> queue");
}

void retain_and_release(const Objects& rig) {
  CALL(clRetainCommandQueue, rig.queue);
  CALL(clRetainProgram, rig.program);
  CALL(clRetainKernel, rig.add);
  CALL(clRetainEvent, rig.launched);
  CALL(clReleaseEvent, rig.launched);
  CALL(clReleaseKernel, rig.add);
  CALL(clReleaseProgram, rig.program);
  CALL(clReleaseCommandQueue, rig.queue);
}

void poll_and_flush(const Objects& rig, int times) {
  for (int i = 0; i < times; ++i) {
    CALL(clFlush, rig.queue);
    expect(status_of(rig.launched) >= CL_COMPLETE, "the launch does not fail");
  }
}

void queries() {
  const Objects rig;
  if (varied("reordered")) {
    ask_for_handles(rig);
    ask_about_the_objects(rig);
    ask_about_the_device(rig);
  }
  for (int i = 0; i < (varied("more") ? 3 : 1) && !varied("none") && !varied("reordered"); ++i) {
    ask_about_the_device(rig);
    ask_about_the_objects(rig);
    ask_for_handles(rig);
  }
  verify("result", read(rig.queue, rig.buffer), added(random_words(1), 5));
}

void housekeeping() {
  const Objects rig;
  if (!varied("none")) {
    poll_and_flush(rig, varied("more") ? 500 : 5);
    retain_and_release(rig);
    CALL(clWaitForEvents, 1, rig.launched.address());
    CALL(clFinish, rig.queue);
  }
  verify("result", read(rig.queue, rig.buffer), added(random_words(1), 5));
}

const Registration queries_registration = {
    {"queries", queries},
    {"housekeeping", housekeeping},
};

}  // namespace
}  // namespace scenario

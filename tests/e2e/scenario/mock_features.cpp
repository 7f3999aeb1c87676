// What only the mock driver offers.

#include <CL/cl_gl.h>

#include <cstdio>

#include "rig.hpp"
#include "tests/e2e/mock/features.hpp"

namespace scenario {
namespace {

void unknown_extension() {
  const Rig rig;
  const auto concatenate = reinterpret_cast<mock::ConcatenateBuffers>(
      clGetExtensionFunctionAddressForPlatform(rig.platform(), mock::concatenate_buffers_name));
  expect(concatenate != nullptr, "the driver has the extension function");
  expect(clGetExtensionFunctionAddressForPlatform(rig.platform(), "clMissingMOCK") == nullptr, "it has no other");

  const Mem first = rig.buffer_of({1, 2});
  const Mem second = rig.buffer_of({3, 4, 5});
  verify("before", read(rig.queue, first, 2), {1, 2});
  if (varied("not-called")) {
    return;
  }
  const cl_mem parts[] = {first, second};
  const Mem whole = CREATE(concatenate, rig.context, 2, parts);
  expect(query<cl_context>(clGetMemObjectInfo, whole, CL_MEM_CONTEXT) == rig.context, "it knows its context");
  verify("result", read(rig.queue, whole, 5), {1, 2, 3, 4, 5});
}

void gl_interop() {
  const Rig rig;
  const cl_GLuint name = 7;
  const Mem shared = CREATE(clCreateFromGLBuffer, rig.context, CL_MEM_READ_ONLY, name);
  CALL(clEnqueueAcquireGLObjects, rig.queue, 1, shared.address(), 0, nullptr, nullptr);
  verify("result", read(rig.queue, shared, 1), {name});
  CALL(clEnqueueReleaseGLObjects, rig.queue, 1, shared.address(), 0, nullptr, nullptr);
}

void il_program() {
  const Rig rig;
  const mock::Module module = {mock::il_magic, varied("other-il") ? 6U : 5U};
  const cl_uint constant = varied("other-constant") ? 20 : 10;
  const Program program = CREATE(clCreateProgramWithIL, rig.context, &module, sizeof module);
  CALL(clSetProgramSpecializationConstant, program, 0, sizeof constant, &constant);
  CALL(clBuildProgram, program, 1, &rig.device, "", nullptr, nullptr);
  const Kernel kernel = CREATE(clCreateKernel, program, mock::kernel_name);
  const Mem buffer = rig.buffer_of(random_words(1));
  set_arguments(kernel, buffer);
  launch(rig.queue, kernel);
  verify("result", read(rig.queue, buffer), added(random_words(1), module.amount + constant));
}

void context_notification() {
  cl_device_id device = choose_device();
  std::atomic<int> calls = 0;
  const auto notify = [](const char* message, const void* details, std::size_t size, void* data) {
    std::printf("notified: %s (%s)\n", message, std::string(static_cast<const char*>(details), size).c_str());
    ++*static_cast<std::atomic<int>*>(data);
  };
  const Context context = CREATE(clCreateContext, nullptr, 1, &device, notify, &calls);
  cl_int status = CL_SUCCESS;
  clCreateBuffer(context, CL_MEM_READ_WRITE, mock::max_allocation + 1, nullptr, &status);
  await(calls, 1);
  std::printf("status: %d\n", status);
}

// Core calls that PoCL lacks or refuses.
void rare_calls() {
  const Rig rig;
  cl_ulong device_time = 0;
  cl_ulong host_time = 0;
  for (int i = 0; i < 2; ++i) {
    CALL(clGetDeviceAndHostTimer, rig.device, &device_time, &host_time);
    CALL(clGetHostTimer, rig.device, &host_time);
    std::printf("measured timers: %lu %lu\n", device_time, host_time);
  }

  const Mem pipe = CREATE(clCreatePipe, rig.context, CL_MEM_READ_WRITE, 12, 100, nullptr);
  std::printf("packet: %u\n", query<cl_uint>(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE));

  Event marker;
  CALL(clEnqueueMarkerWithWaitList, rig.queue, 0, nullptr, marker.receive());
  CALL(clEnqueueWaitForEvents, rig.queue, 1, marker.address());
  CALL(clSetDefaultDeviceCommandQueue, rig.context, rig.device, rig.queue);
  CALL(clUnloadPlatformCompiler, rig.platform());

  std::atomic<int> releases = 0;
  {
    const Program program = CREATE(clCreateProgramWithBuiltInKernels, rig.context, 1, &rig.device, mock::kernel_name);
    const auto count = [](cl_program, void* data) { ++*static_cast<std::atomic<int>*>(data); };
    CALL(clSetProgramReleaseCallback, program, count, &releases);
    const Kernel kernel = CREATE(clCreateKernel, program, mock::kernel_name);
    for (const std::size_t local_size : {64, 128}) {
      std::printf("sub-groups: %zu\n",
                  query<std::size_t>(clGetKernelSubGroupInfo, kernel, rig.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
                                     sizeof local_size, &local_size));
    }
  }
  await(releases, 1);
  std::printf("released: %d\n", releases.load());
}

const Registration mock_features_registration = {
    {"unknown-extension", unknown_extension, Kind::special},
    {"gl-interop", gl_interop, Kind::special},
    {"il-program", il_program, Kind::special},
    {"context-notification", context_notification, Kind::special},
    {"rare-calls", rare_calls, Kind::special},
};

}  // namespace
}  // namespace scenario

// Host memory and buffers that are used again while earlier commands on them have yet to run, or by the next job.

#include <algorithm>
#include <array>
#include <cstdio>

#include "rig.hpp"

namespace scenario {
namespace {

// Aligned so that a CPU driver works in it directly.
struct alignas(4096) Pages {
  std::array<std::uint32_t, 2048> words{};

  void fill(const Words& values, std::size_t first = 0) {
    std::ranges::copy(values, words.begin() + static_cast<std::ptrdiff_t>(first));
  }
};

void in_place_behind_a_gate() {
  const Rig rig;
  const Mem values = rig.empty_buffer();
  const Kernel add = rig.kernel("add");
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  Words words = input_changed_by("changed");
  CALL(clEnqueueWriteBuffer, rig.queue, values, CL_FALSE, 0, byte_count, words.data(), 1, gate.address(), nullptr);
  set_arguments(add, values, cl_uint{5});
  launch(rig.queue, add);
  CALL(clEnqueueReadBuffer, rig.queue, values, CL_FALSE, 0, byte_count, words.data(), 0, nullptr, nullptr);
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  CALL(clFinish, rig.queue);
  verify("result", words, added(input_changed_by("changed"), 5));
}

void host_pointer_filled_behind_a_gate() {
  const Rig rig;
  Pages host;
  const Mem in = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, byte_count, host.words.data());
  const Mem out = rig.empty_buffer();
  const Kernel scale = rig.kernel("scale");
  const Event gate = CREATE(clCreateUserEvent, rig.context);
  CALL(clEnqueueMarkerWithWaitList, rig.queue, 1, gate.address(), nullptr);
  set_arguments(scale, in, out, cl_uint{3});
  launch(rig.queue, scale);
  host.fill(input_changed_by("changed"));
  CALL(clSetUserEventStatus, gate, CL_COMPLETE);
  print_checksum("result", read(rig.queue, out));
}

// The host fills one half of the memory while a kernel may be working on the other.
void double_buffering() {
  const Rig rig;
  Pages host;
  const Mem whole = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, sizeof host.words, host.words.data());
  std::vector<Mem> halves;
  for (const std::size_t origin : {std::size_t{0}, sizeof host.words / 2}) {
    const cl_buffer_region region = {origin, byte_count};
    halves.emplace_back(CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
  const Kernel add = rig.kernel("add");
  set_arguments(add, halves[0], cl_uint{1});
  launch(rig.queue, add);
  host.fill(input_changed_by("changed"), host.words.size() / 2);
  set_arguments(add, halves[1], cl_uint{2});
  launch(rig.queue, add);
  print_checksum("result", read(rig.queue, halves[1]));
}

void reading_a_write_only_buffer() {
  const Rig rig;
  Words input = input_changed_by("changed");
  const Mem values =
      CREATE(clCreateBuffer, rig.context, CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, byte_count, input.data());
  const Kernel add = rig.kernel("add");
  set_arguments(add, values, cl_uint{0x01010101});
  launch(rig.queue, add);
  print_checksum("result", read(rig.queue, values));
}

void bytes_with_a_border() {
  const Rig rig;
  const Kernel inner = rig.kernel(
      "inner", "kernel void inner(global uchar* out) { if (get_global_id(0) != 0) out[get_global_id(0)] = 7; }");
  const Mem out = rig.buffer_of(Words(word_count, varied("other-background") ? ~0U : 0));
  set_arguments(inner, out);
  launch(rig.queue, inner, byte_count);
  print_checksum("result", read(rig.queue, out));
}

// As in a pool of workers, whose buffers see the jobs in any order. The middle buffer starts as junk.
void jobs_through_shared_buffers() {
  const Rig rig;
  const Mem in = rig.buffer_of(random_words(1));
  const bool is_reversed = varied("reversed");
  const Mem middle = rig.buffer_of(random_words(is_reversed ? 8 : 9));
  const Mem out = rig.empty_buffer();
  const Kernel scale = rig.kernel("scale");
  for (cl_uint job = 0; job < 3; ++job) {
    const cl_uint factor = is_reversed ? 4 - job : 2 + job;
    set_arguments(scale, in, middle, factor);
    launch(rig.queue, scale);
    set_arguments(scale, middle, out, factor);
    launch(rig.queue, scale);
    verify("result", read(rig.queue, out), scaled(scaled(random_words(1), factor), factor));
  }
}

void unusual_questions() {
  const Rig rig;
  if (varied("none")) {
    return;
  }
  cl_uint count = 0;
  CALL(clGetDeviceIDs, rig.platform(), CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, 0, nullptr, &count);
  std::printf("CPUs and GPUs: %u\n", count);
  CALL(clGetSupportedImageFormats, rig.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, 0,
       nullptr, &count);
  std::printf("formats: %u\n", count);
  std::printf("no such query: %d\n", clGetDeviceInfo(rig.device, 0x7777, sizeof count, &count, nullptr));
  for (const char* name : {"clCreateProgramWithILKHR", "clCreateCommandBufferKHR", "clNoSuchFunction"}) {
    std::printf("%s: %d\n", name, clGetExtensionFunctionAddressForPlatform(rig.platform(), name) != nullptr ? 1 : 0);
  }
}

const Registration in_flight_registration = {
    {"in-place-behind-a-gate", in_place_behind_a_gate},
    {"host-pointer-filled-behind-a-gate", host_pointer_filled_behind_a_gate},
    {"double-buffering", double_buffering},
    {"reading-a-write-only-buffer", reading_a_write_only_buffer},
    {"bytes-with-a-border", bytes_with_a_border},
    {"jobs-through-shared-buffers", jobs_through_shared_buffers},
    {"unusual-questions", unusual_questions},
};

}  // namespace
}  // namespace scenario

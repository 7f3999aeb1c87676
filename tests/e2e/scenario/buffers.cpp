// Buffers, and the ways in which bytes move through them.

#include <algorithm>

#include "rig.hpp"

namespace scenario {
namespace {

// Needs no compiler, so it also runs on the mock driver.
void transfers() {
  const Rig rig;
  for (cl_uint round = 1; round <= 3; ++round) {
    const Mem buffer = rig.empty_buffer();
    write(rig.queue, buffer, random_words(round));
    CALL(clFinish, rig.queue);
    verify("round " + std::to_string(round), read(rig.queue, buffer), random_words(round));
  }
}

void copy_and_fill() {
  const Rig rig;
  const Words source = random_words(1);
  Words expected = random_words(2);
  const Mem from = rig.buffer_of(source);
  const Mem to = rig.buffer_of(expected);

  CALL(clEnqueueCopyBuffer, rig.queue, from, to, 8 * word_size, 32 * word_size, 64 * word_size, 0, nullptr, nullptr);
  std::copy_n(&source[8], 64, &expected[32]);
  const cl_uint pattern = 0xdeadbeef;
  CALL(clEnqueueFillBuffer, rig.queue, to, &pattern, word_size, 80 * word_size, 40 * word_size, 0, nullptr, nullptr);
  std::fill_n(&expected[80], 40, pattern);
  CALL(clEnqueueMigrateMemObjects, rig.queue, 1, to.address(), CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr);

  verify("whole", read(rig.queue, to), expected);
  verify("part", read(rig.queue, to, 20, 70), Words(&expected[70], &expected[90]));
}

void sub_buffers() {
  const Rig rig;
  const std::size_t alignment = rig.device_info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const std::size_t first_word = alignment / word_size;
  Words expected = random_words(1, first_word + 2 * word_count);
  const Mem parent = rig.buffer_of(expected);
  const cl_buffer_region region = {alignment, byte_count};
  const Mem part = CREATE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  expect(query<cl_mem>(clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT) == parent, "it knows its parent");

  // Written through the parent, changed through the part, and read through both.
  const Words input = input_changed_by("changed");
  write(rig.queue, parent, input, first_word);
  const Kernel add = rig.kernel("add");
  set_arguments(add, part, 5U);
  launch(rig.queue, add);

  verify("part", read(rig.queue, part), added(input, 5));
  std::ranges::copy(added(input, 5), &expected[first_word]);
  verify("parent", read(rig.queue, parent, expected.size()), expected);
}

// Moves a box of 4 words x 3 rows x 2 slices between four layouts. What lies around it must not be touched.
void rectangles() {
  const Rig rig;
  const Words source = random_words(1);
  const Mem first = rig.buffer_of(random_words(2));
  const Mem second = rig.buffer_of(random_words(3));
  const std::size_t zero[] = {0, 0, 0};
  const std::size_t inset[] = {word_size, 1, 1};
  const std::size_t box[] = {4 * word_size, 3, 2};

  CALL(clEnqueueWriteBufferRect, rig.queue, first, CL_TRUE, zero, inset, box, 32, 128, 40, 200, source.data(), 0,
       nullptr, nullptr);
  CALL(clEnqueueCopyBufferRect, rig.queue, first, second, zero, inset, box, 32, 128, 64, 256, 0, nullptr, nullptr);
  Words actual = random_words(varied("other-surroundings") ? 5 : 4);
  Words expected = actual;
  CALL(clEnqueueReadBufferRect, rig.queue, second, CL_TRUE, inset, inset, box, 64, 256, 24, 120, actual.data(), 0,
       nullptr, nullptr);

  for (std::size_t slice = 1; slice <= 2; ++slice) {
    for (std::size_t row = 1; row <= 3; ++row) {
      std::copy_n(&source[slice * 50 + row * 10 + 1], 4, &expected[slice * 30 + row * 6 + 1]);
    }
  }
  verify("box", actual, expected);
}

cl_uint* map(const Rig& rig, cl_mem buffer, cl_map_flags flags, std::size_t first_word, std::size_t count) {
  return static_cast<cl_uint*>(CREATE(clEnqueueMapBuffer, rig.queue, buffer, CL_TRUE, flags, first_word * word_size,
                                      count * word_size, 0, nullptr, nullptr));
}

void unmap(const Rig& rig, cl_mem buffer, void* pointer) {
  CALL(clEnqueueUnmapMemObject, rig.queue, buffer, pointer, 0, nullptr, nullptr);
}

void maps() {
  const Rig rig;
  Words expected = random_words(1);
  const Mem buffer = CREATE(clCreateBuffer, rig.context, CL_MEM_ALLOC_HOST_PTR, byte_count, nullptr);
  cl_uint* whole = map(rig, buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, word_count);
  std::ranges::copy(expected, whole);
  unmap(rig, buffer, whole);

  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  launch(rig.queue, add);
  expected = added(expected, 5);

  // Two at once, and each is changed only in part.
  cl_uint* low = map(rig, buffer, CL_MAP_READ | CL_MAP_WRITE, 16, 32);
  cl_uint* high = map(rig, buffer, CL_MAP_WRITE, 128, 64);
  verify("mapped", Words(low, low + 32), Words(&expected[16], &expected[48]));
  expected[16 + 3] = ++low[3];
  expected[128 + 9] = high[9] = 42;
  unmap(rig, buffer, high);
  unmap(rig, buffer, low);
  verify("result", read(rig.queue, buffer), expected);
}

void host_pointer() {
  const Rig rig;
  Words host = random_words(1);
  Words expected = host;
  const Mem buffer = CREATE(clCreateBuffer, rig.context, CL_MEM_USE_HOST_PTR, byte_count, host.data());
  expect(query<void*>(clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR) == host.data(), "it knows its host memory");
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);

  for (int round = 0; round < 2; ++round) {
    launch(rig.queue, add);
    expected = added(expected, 5);
    cl_uint* mapped = map(rig, buffer, CL_MAP_READ | CL_MAP_WRITE, 0, word_count);
    expect(mapped == host.data(), "the map is the host memory");
    verify("host memory", host, expected);
    expected[4] = host[4] = varied("changed-between-launches") ? 0x100 : 0;
    unmap(rig, buffer, mapped);
  }
  cl_uint* part = map(rig, buffer, CL_MAP_READ, 64, 16);
  expect(part == &host[64], "a map at an offset is inside the host memory");
  unmap(rig, buffer, part);
  CALL(clFinish, rig.queue);
}

// The usual way to pinned memory: a mapped buffer is the host's side of other transfers.
void staging_buffer() {
  const Rig rig;
  const Mem staging = CREATE(clCreateBuffer, rig.context, CL_MEM_ALLOC_HOST_PTR, byte_count, nullptr);
  cl_uint* pinned = map(rig, staging, CL_MAP_WRITE_INVALIDATE_REGION, 0, word_count);
  std::ranges::copy(random_words(1), pinned);

  const Mem buffer = rig.empty_buffer();
  const Kernel add = rig.kernel("add");
  set_arguments(add, buffer, 5U);
  CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, pinned, 0, nullptr, nullptr);
  launch(rig.queue, add);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_TRUE, 0, byte_count, pinned, 0, nullptr, nullptr);
  verify("result", Words(pinned, pinned + word_count), added(random_words(1), 5));
  unmap(rig, staging, pinned);
  CALL(clFinish, rig.queue);
}

// Several megabytes, and no round number of them.
void large_transfer() {
  const Rig rig;
  Words input = random_words(1, 1'300'021);
  if (varied("changed")) {
    flip_byte(input.data(), 5'000'017);
  }
  const Mem buffer = rig.empty_buffer(input.size() * word_size);
  write(rig.queue, buffer, input);
  verify("result", read(rig.queue, buffer, input.size()), input);
}

// Sends 32 megabytes that do not compress through the device: the same one each time, or a new one.
void stream() {
  const Rig rig;
  const std::size_t count = (std::size_t{1} << 20) / word_size;
  const Mem buffer = rig.empty_buffer(count * word_size);
  for (cl_uint round = 0; round < 32; ++round) {
    const Words input = random_words(varied("repeated") ? 0 : round, count);
    write(rig.queue, buffer, input);
    verify("round " + std::to_string(round), read(rig.queue, buffer, count), input);
  }
}

const Registration buffers_registration = {
    {"transfers", transfers},
    {"copy-and-fill", copy_and_fill},
    {"sub-buffers", sub_buffers},
    {"rectangles", rectangles},
    {"maps", maps},
    {"host-pointer", host_pointer},
    {"staging-buffer", staging_buffer},
    {"large-transfer", large_transfer},
    {"stream", stream},
};

}  // namespace
}  // namespace scenario

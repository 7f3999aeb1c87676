// Each route by which bytes reach a buffer. The variation "changed" flips byte 17, which a kernel then reads.

#include <algorithm>

#include "rig.hpp"

namespace scenario {
namespace {

Mem by_write(const Rig& rig, Words& input) {
  Mem buffer = rig.empty_buffer();
  write(rig.queue, buffer, input);
  return buffer;
}

Mem by_non_blocking_write(const Rig& rig, Words& input) {
  Mem buffer = rig.empty_buffer();
  CALL(clEnqueueWriteBuffer, rig.queue, buffer, CL_FALSE, 0, byte_count, input.data(), 0, nullptr, nullptr);
  return buffer;
}

Mem by_copy_host_ptr(const Rig& rig, Words& input) { return rig.buffer_of(input); }

Mem by_use_host_ptr(const Rig& rig, Words& input) {
  return CREATE(clCreateBuffer, rig.context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, byte_count, input.data());
}

Mem by_map(const Rig& rig, Words& input) {
  Mem buffer = rig.empty_buffer();
  void* mapped =
      CREATE(clEnqueueMapBuffer, rig.queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, byte_count, 0, nullptr, nullptr);
  std::ranges::copy(input, static_cast<cl_uint*>(mapped));
  CALL(clEnqueueUnmapMemObject, rig.queue, buffer, mapped, 0, nullptr, nullptr);
  return buffer;
}

Mem by_rectangle(const Rig& rig, Words& input) {
  constexpr std::size_t row_words = 32;
  constexpr std::size_t pitch_words = 40;
  constexpr std::size_t rows = word_count / row_words;
  Words padded = random_words(varied("other-padding") ? 9 : 8, rows * pitch_words);
  for (std::size_t row = 0; row < rows; ++row) {
    std::copy_n(&input[row * row_words], row_words, &padded[row * pitch_words]);
  }

  Mem buffer = rig.empty_buffer();
  const std::size_t origin[] = {0, 0, 0};
  const std::size_t region[] = {row_words * word_size, rows, 1};
  CALL(clEnqueueWriteBufferRect, rig.queue, buffer, CL_TRUE, origin, origin, region, 0, 0, pitch_words * word_size, 0,
       padded.data(), 0, nullptr, nullptr);
  return buffer;
}

Mem by_fill(const Rig& rig, Words& input) {
  constexpr std::size_t pattern_words = 8;
  for (std::size_t i = pattern_words; i < word_count; ++i) {
    input[i] = input[i % pattern_words];
  }
  Mem buffer = rig.empty_buffer();
  CALL(clEnqueueFillBuffer, rig.queue, buffer, input.data(), pattern_words * word_size, 0, byte_count, 0, nullptr,
       nullptr);
  return buffer;
}

Mem by_copy(const Rig& rig, Words& input) {
  Mem buffer = rig.empty_buffer();
  CALL(clEnqueueCopyBuffer, rig.queue, by_write(rig, input), buffer, 0, 0, byte_count, 0, nullptr, nullptr);
  return buffer;
}

template <Mem (*route)(const Rig&, Words&)>
void upload() {
  const Rig rig;
  Words input = input_changed_by("changed");
  const Mem buffer = route(rig, input);
  verify("result", rig.apply(rig.kernel("scale"), buffer, 3), scaled(input, 3));
}

const Registration uploads_registration = {
    {"upload-write", upload<by_write>},
    {"upload-non-blocking", upload<by_non_blocking_write>},
    {"upload-copy-host-ptr", upload<by_copy_host_ptr>},
    {"upload-use-host-ptr", upload<by_use_host_ptr>},
    {"upload-map", upload<by_map>},
    {"upload-rectangle", upload<by_rectangle>},
    {"upload-fill", upload<by_fill>},
    {"upload-copy", upload<by_copy>},
};

}  // namespace
}  // namespace scenario

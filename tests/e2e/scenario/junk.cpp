// Programs often upload uninitialised memory into an output buffer. The variation "other-junk" changes that memory;
// whether it matters depends on what the program does with the buffer before it reads it.

#include "rig.hpp"

namespace scenario {
namespace {

constexpr std::size_t half = word_count / 2;

const char* const conditional_source = R"(
kernel void keep_odd(global const uint* in, global uint* out) {
  size_t i = get_global_id(0);
  if (in[i] % 2 == 1) {
    out[i] = in[i];
  }
}
)";

void write_all(const Rig& rig, cl_mem out) { write(rig.queue, out, random_words(1)); }

void write_half(const Rig& rig, cl_mem out) { write(rig.queue, out, random_words(1, half)); }

void write_in_halves(const Rig& rig, cl_mem out) {
  write(rig.queue, out, random_words(2, half), half);
  write_half(rig, out);
}

void fill_all(const Rig& rig, cl_mem out) {
  const cl_uint pattern = 7;
  CALL(clEnqueueFillBuffer, rig.queue, out, &pattern, word_size, 0, byte_count, 0, nullptr, nullptr);
}

void copy_all(const Rig& rig, cl_mem out) {
  CALL(clEnqueueCopyBuffer, rig.queue, rig.buffer_of(random_words(1)), out, 0, 0, byte_count, 0, nullptr, nullptr);
}

template <std::size_t work_items>
void store(const Rig& rig, cl_mem out) {
  const Mem in = rig.buffer_of(random_words(1));
  const Kernel scale = rig.kernel("scale");
  set_arguments(scale, in, out, 3U);
  launch(rig.queue, scale, work_items);
}

void store_some(const Rig& rig, cl_mem out) {
  const Mem in = rig.buffer_of(random_words(1));
  const Kernel keep_odd = rig.kernel("keep_odd", conditional_source);
  set_arguments(keep_odd, in, out);
  launch(rig.queue, keep_odd);
}

void accumulate(const Rig& rig, cl_mem out) {
  const Kernel add = rig.kernel("add");
  set_arguments(add, out, 5U);
  launch(rig.queue, add);
}

// The kernel only stores through `out`, but `in` is the same buffer.
void store_in_place(const Rig& rig, cl_mem out) {
  const Kernel scale = rig.kernel("scale");
  set_arguments(scale, out, out, 3U);
  launch(rig.queue, scale);
}

template <void (*use)(const Rig&, cl_mem), std::size_t words_read = word_count>
void junk() {
  const Rig rig;
  const Mem out = rig.buffer_of(random_words(varied("other-junk") ? 9 : 8));
  use(rig, out);
  print_checksum("result", read(rig.queue, out, words_read));
}

const Registration junk_registration = {
    {"junk-written-over", junk<write_all>},        {"junk-written-over-in-halves", junk<write_in_halves>},
    {"junk-filled-over", junk<fill_all>},          {"junk-copied-over", junk<copy_all>},
    {"junk-stored-over", junk<store<word_count>>}, {"junk-never-read", junk<write_half, half>},
    {"junk-half-written-over", junk<write_half>},  {"junk-half-stored-over", junk<store<half>>},
    {"junk-partly-stored-over", junk<store_some>}, {"junk-accumulated", junk<accumulate>},
    {"junk-aliased", junk<store_in_place>},
};

}  // namespace
}  // namespace scenario

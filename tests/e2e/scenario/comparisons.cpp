// Programs whose recordings are compared with one another.

#include <cmath>
#include <thread>

#include "rig.hpp"

namespace scenario {
namespace {

// A driver chooses the local size, so a result that depends on it stands for a difference between drivers.
const char* const float_source = R"(
#if PRECISION == 32
typedef float real;
#else
typedef double real;
#endif
kernel void shade(global const real* in, global uchar* bytes, real error) {
  global real* out = (global real*)bytes;
  size_t i = get_global_id(0);
  if (i < 256) {
    out[i] = in[i] * (i == 40 && get_local_size(0) <= 8 ? 1 + error : 1);
  }
}
)";

// Does not check its results.
void floats() {
  const Rig rig;
  std::vector<float> input(word_count, 2.0F);
  input[3] = varied("rounded-input") ? std::nextafter(2.0F, 3.0F) : 2.0F;
  const Mem in = CREATE(clCreateBuffer, rig.context, CL_MEM_COPY_HOST_PTR, byte_count, input.data());
  const Mem out = rig.empty_buffer();
  const Mem copy = rig.empty_buffer();
  const Kernel shade =
      rig.kernel("shade", float_source, varied("broken") ? "-D PRECISION=32 -D out=" : "-D PRECISION=32");
  set_arguments(shade, in, out, varied("small-error") ? 1e-6F : 0.25F);
  // So many that no number of cores makes a driver choose small groups.
  const std::size_t work_items = 1 << 18;
  for (int round = 0; round < 2; ++round) {
    CALL(clEnqueueNDRangeKernel, rig.queue, shade, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr);
  }
  CALL(clEnqueueCopyBuffer, rig.queue, out, copy, 0, 0, byte_count, 0, nullptr, nullptr);
  read(rig.queue, copy);
}

void write_and_read(const Rig& rig, cl_mem buffer, std::uint32_t first, std::uint32_t end) {
  for (std::uint32_t round = first; round < end; ++round) {
    write(rig.queue, buffer, Words(word_count, round));
    read(rig.queue, buffer);
  }
}

// Another option and another local size change the history of every buffer, so only the calls' places can pair them.
void vendor_path() {
  const Rig rig;
  const bool is_other = varied("other-vendor");
  const Kernel add = rig.kernel("add", common_source, is_other ? "-D OTHER" : "");
  const Mem values = rig.buffer_of(Words(word_count));
  const std::size_t local_size = is_other ? group_size / 2 : group_size;
  set_arguments(add, values, 1U);
  for (int round = 0; round < 6; ++round) {
    CALL(clEnqueueNDRangeKernel, rig.queue, add, 1, nullptr, &word_count, &local_size, 0, nullptr, nullptr);
    if (is_other && round == 1) {
      CALL(clFinish, rig.queue);
    }
    if (is_other && round == 3) {
      read(rig.queue, values);
    }
    read(rig.queue, values);
  }
}

// As a program does that uploads its own structures whole.
void stored_address() {
  const Rig rig;
  const Mem buffer =
      rig.buffer_of({varied("other-run") ? 0x9abcd2a0 : 0x123452a0, varied("other-run") ? 0x5612U : 0x55c3U});
  read(rig.queue, buffer, 2);
}

// More steps than an alignment holds at once.
constexpr std::uint32_t many = 10'000;

void long_stretches() {
  const Rig rig;
  const Mem buffer = rig.empty_buffer();
  write_and_read(rig, buffer, varied("only-the-end") ? many - 10 : 0, many);
  for (std::uint32_t round = 0; varied("detour") && round < 5 * many; ++round) {
    CALL(clFinish, rig.queue);
  }
  if (!varied("only-the-end")) {
    write_and_read(rig, buffer, many, 2 * many);
  }
}

void threads_far_apart() {
  const Rig rig;
  for (const std::uint32_t first : {varied("reversed") ? many : 0, varied("reversed") ? 0 : many}) {
    std::thread([&] { write_and_read(rig, rig.empty_buffer(), first, first + many); }).join();
  }
}

const Registration comparisons_registration = {
    {"compared-floats", floats, Kind::special},
    {"stored-address", stored_address, Kind::special},
    {"vendor-path", vendor_path, Kind::special},
    {"long-stretches", long_stretches, Kind::special},
    {"threads-far-apart", threads_far_apart, Kind::special},
};

}  // namespace
}  // namespace scenario

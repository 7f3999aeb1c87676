// What new memory holds, and what that costs.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "tests/sim/support/simulator.hpp"

namespace simtest {
namespace {

using Words = std::vector<cl_uint>;

constexpr std::size_t mebibyte = 1U << 20U;

bool is_junk(cl_uint word) {
  const float real = std::abs(std::bit_cast<float>(word));
  return std::abs(std::bit_cast<cl_int>(word)) > 100'000'000 && real > 1e8F && std::isfinite(real);
}

Words read_words(const Rig& rig, cl_mem buffer, std::size_t offset, std::size_t count) {
  Words words(count);
  CALL(clEnqueueReadBuffer, rig.queue, buffer, CL_TRUE, offset, count * sizeof(cl_uint), words.data(), 0, nullptr,
       nullptr);
  return words;
}

std::size_t resident_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(getpagesize());
}

class Junk : public SimulatorTest {};

TEST_F(Junk, IsTheSameWhateverTheSizeOrThePast) {
  const Words expected = read<cl_uint>(empty_buffer(4096));
  EXPECT_TRUE(std::ranges::all_of(expected, is_junk));
  for (const std::size_t size : {std::size_t{4096}, mebibyte, 5 * mebibyte, mebibyte}) {
    const Mem buffer = empty_buffer(size);
    const Words words = read<cl_uint>(buffer);
    EXPECT_TRUE(std::ranges::all_of(words, is_junk));
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), words.begin()));
    const cl_uint zero = 0;
    CALL(clEnqueueFillBuffer, queue, buffer, &zero, sizeof zero, 0, size, 0, nullptr, nullptr);
    CALL(clFinish, queue);
  }
}

TEST_F(Junk, SurroundsWhatIsWritten) {
  for (const std::size_t size : {std::size_t{64}, 3 * mebibyte}) {
    const Mem buffer = empty_buffer(size);
    const cl_uint seven = 7;
    CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 4, sizeof seven, &seven, 0, nullptr, nullptr);
    const Words words = read_words(*this, buffer, 0, 3);
    EXPECT_TRUE(is_junk(words[0]) && words[1] == 7 && is_junk(words[2]));
  }
}

TEST_F(Junk, IsSeenByKernelsAndMapsAndInSvm) {
  const Mem in = empty_buffer(mebibyte);
  const Mem out = buffer_of(Words(16));
  const Kernel copy = kernel("kernel void k(global uint* o, global uint* i) { o[get_global_id(0)] = i[9999]; }", "k");
  set_arguments(copy, out, in);
  launch(copy, {16});
  EXPECT_TRUE(std::ranges::all_of(read<cl_uint>(out), is_junk));

  const Mem mapped = empty_buffer(64);
  void* words = CREATE(clEnqueueMapBuffer, queue, mapped, CL_TRUE, CL_MAP_READ, 0, 64, 0, nullptr, nullptr);
  EXPECT_TRUE(is_junk(*static_cast<cl_uint*>(words)));
  CALL(clEnqueueUnmapMemObject, queue, mapped, words, 0, nullptr, nullptr);

  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, mebibyte, 0));
  ASSERT_NE(shared, nullptr);
  EXPECT_TRUE(std::all_of(shared, shared + mebibyte / sizeof(cl_uint), is_junk));
  clSVMFree(context, shared);
}

TEST_F(Junk, TakesNoMemoryUntilItIsTouched) {
  constexpr std::size_t size = 200 * mebibyte;
  const std::size_t before = resident_bytes();
  std::vector<Mem> buffers;
  for (int count = 0; count < 4; ++count) {
    EXPECT_TRUE(is_junk(read_words(*this, buffers.emplace_back(empty_buffer(size)), size / 2, 1).front()));
  }
  EXPECT_LT(resident_bytes(), before + size / 4);
}

TEST(JunkInAProcess, OutlivesTheReuseOfItsDescriptor) {
  const auto body = [] {
    const Rig rig;
    const Words first = read_words(rig, rig.empty_buffer(40 * mebibyte), 0, 4);
    for (int descriptor = 3; descriptor < 64; ++descriptor) {
      if (std::array<char, 64> name{};
          readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), name.data(), name.size() - 1) > 0 &&
          std::string_view(name.data()).find("junk") != std::string_view::npos) {
        dup2(open("/dev/zero", O_RDWR), descriptor);
        std::exit(read_words(rig, rig.empty_buffer(50 * mebibyte), 0, 4) == first ? 0 : 1);
      }
    }
    std::exit(2);
  };
  EXPECT_EXIT(body(), testing::ExitedWithCode(0), "");
}

TEST(JunkInAProcess, IsZerosWhereTheProfileSaysSo) {
  expect_under_profile("[behaviours]\nnew_memory_is_zeroed = true", [] {
    const Rig rig;
    EXPECT_EQ(rig.read<cl_uint>(rig.empty_buffer(64)), Words(16));
  });
}

}  // namespace
}  // namespace simtest

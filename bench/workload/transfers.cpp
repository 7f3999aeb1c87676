#include "bench/workload/transfers.hpp"

#include <bit>
#include <random>
#include <vector>

namespace clmimic::bench {
namespace {

constexpr std::size_t block_size = std::size_t{16} << 20;

using Block = std::vector<std::uint32_t>;

Block make_block(Content content) {
  Block block(block_size / sizeof(std::uint32_t));
  std::mt19937 generator;
  float signal = 0;
  for (std::uint32_t& word : block) {
    word = generator();
    if (content == Content::floats) {
      signal = 0.99F * signal + static_cast<float>(word) * 0x1p-32F - 0.5F;
      word = std::bit_cast<std::uint32_t>(signal);
    }
  }
  return block;
}

// Generating each block afresh would slow the bare run, and so flatter the recorder. A change in every kilobyte
// defeats deduplication as well.
void perturb(Block& block) {
  for (std::size_t i = 0; i < block.size(); i += 1024 / sizeof(std::uint32_t)) {
    ++block[i];
  }
}

void upload(Fixture& f, cl_mem buffer, const Block& block) {
  f.check(clEnqueueWriteBuffer(f.queue, buffer, CL_TRUE, 0, block_size, block.data(), 0, nullptr, nullptr));
}

}  // namespace

void transfer_repeated_data(Fixture& fixture, Content content, std::uint64_t bytes) {
  Block block = make_block(content);
  cl_mem buffer = fixture.create_buffer(block_size);
  for (std::uint64_t moved = 0; moved < bytes; moved += 2 * block_size) {
    upload(fixture, buffer, block);
    fixture.check(
        clEnqueueReadBuffer(fixture.queue, buffer, CL_TRUE, 0, block_size, block.data(), 0, nullptr, nullptr));
  }
  fixture.check(clReleaseMemObject(buffer));
}

void transfer_new_data(Fixture& fixture, Content content, std::uint64_t bytes) {
  Block block = make_block(content);
  cl_mem buffer = fixture.create_buffer(block_size);
  for (std::uint64_t moved = 0; moved < bytes; moved += block_size) {
    perturb(block);
    upload(fixture, buffer, block);
  }
  fixture.check(clReleaseMemObject(buffer));
}

void process_new_data(Fixture& fixture, Content content, std::uint64_t bytes) {
  Block block = make_block(content);
  cl_mem buffer = fixture.create_buffer(block_size);
  cl_kernel add = fixture.build_kernel("kernel void add(global uint* words) { words[get_global_id(0)] += 1; }", "add");
  fixture.check(clSetKernelArg(add, 0, sizeof(cl_mem), &buffer));
  const std::size_t words = block.size();
  for (std::uint64_t moved = 0; moved < bytes; moved += 2 * block_size) {
    perturb(block);
    upload(fixture, buffer, block);
    fixture.check(clEnqueueNDRangeKernel(fixture.queue, add, 1, nullptr, &words, nullptr, 0, nullptr, nullptr));
    fixture.check(
        clEnqueueReadBuffer(fixture.queue, buffer, CL_TRUE, 0, block_size, block.data(), 0, nullptr, nullptr));
  }
  fixture.check(clReleaseMemObject(buffer));
}

}  // namespace clmimic::bench

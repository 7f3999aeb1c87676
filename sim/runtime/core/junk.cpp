#include "sim/runtime/core/junk.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <new>

#include "icd/file.hpp"
#include "icd/report.hpp"
#include "sim/engine/rounding.hpp"
#include "sim/runtime/core/seed.hpp"

namespace clmimic::sim {
namespace {

// Small enough to stay in the first-level cache while it is copied.
constexpr std::size_t period = 16U << 10U;

// The file grows with the largest block, which takes this many mappings of it while the limits allow.
constexpr std::size_t mappings_per_block = 256;
constexpr std::size_t least_file_size = 1U << 20U;
constexpr std::size_t greatest_file_size = 32U << 20U;
// Linux allows a process 65,530 by default, and each block's also split the mapping that they lie in.
constexpr std::size_t most_mappings = 12'000;

std::atomic<std::size_t> mappings_in_use = 0;

// A NaN passes a test of the form `error > tolerance`, but only a NaN survives being multiplied by zero.
bool is_junk_nan() { return is_seeded() && fixed_dice(Topic::junk).one_in(4); }

// Each word is large, of either sign, as a float or an int, and so is each pair as a double or a long. No byte is zero.
std::array<std::uint32_t, period / 4> make_words() {
  const std::uint32_t set_bits = is_junk_nan() ? 0x7ff8'4040U : 0x4d40'4040U;
  std::uint64_t state = is_seeded() ? fixed_dice(Topic::junk).roll() : 0;
  std::array<std::uint32_t, period / 4> words{};
  for (std::uint32_t& word : words) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    word = (static_cast<std::uint32_t>(state >> 32U) & 0x80ff'ffffU) | set_bits;
  }
  return words;
}

std::string_view pattern() {
  static const auto words = make_words();
  return {reinterpret_cast<const char*>(words.data()), period};
}

// A program may close every descriptor, and the number may then come to stand for a file of its own.
struct JunkFile {
  [[nodiscard]] bool is_still_open() const {
    struct stat now{};
    return fstat(file.descriptor(), &now) == 0 && now.st_dev == identity.st_dev && now.st_ino == identity.st_ino;
  }

  File file = File::in_memory("clmimic-junk");
  struct stat identity = file.status();
};

// Threads, and processes after a fork, may extend it at once, since they write the same bytes.
const File& file_of_at_least(std::size_t size) {
  static std::atomic<const JunkFile*> current = nullptr;
  const JunkFile* junk = current.load();
  if (junk == nullptr || !junk->is_still_open()) {
    auto fresh = std::make_unique<const JunkFile>();
    if (current.compare_exchange_strong(junk, fresh.get())) {
      junk = fresh.release();
    }
  }
  for (std::size_t end = junk->file.size() / period * period; end < size; end += period) {
    junk->file.write_at(end, {pattern()});
  }
  return junk->file;
}

bool map_over(char* pages, std::size_t size, int flags, int descriptor) {
  return mmap(pages, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE | flags, descriptor, 0) !=
         MAP_FAILED;
}

bool map_repeatedly(char* pages, std::size_t size, std::size_t piece) {
  int descriptor = -1;
  try {
    descriptor = file_of_at_least(piece).descriptor();
  } catch (const Failure&) {
    return false;
  }
  for (std::size_t done = 0; done < size; done += piece) {
    if (!map_over(pages + done, std::min(piece, size - done), 0, descriptor)) {
      // A mapping that failed may have left a hole.
      if (!map_over(pages, size, MAP_ANONYMOUS, -1)) {
        throw std::bad_alloc();
      }
      return false;
    }
  }
  return true;
}

}  // namespace

// It makes large numbers too.
std::uint8_t junk_for_kernels() {
  Dice dice = fixed_dice(Topic::junk).for_key(0);
  const unsigned magnitude = 0x4d + dice.below(0x7fU - 0x4d);
  return is_junk_nan() ? 0xff : magnitude | (dice.one_in(2) ? 0x80U : 0);
}

void fill_with_junk(char* data, std::size_t size) {
  for (std::size_t done = 0; done < size; done += period) {
    std::memcpy(data + done, pattern().data(), std::min(period, size - done));
  }
}

std::size_t map_junk(char* pages, std::size_t size) {
  const std::size_t piece = std::clamp(std::bit_ceil(size / mappings_per_block), least_file_size, greatest_file_size);
  const std::size_t count = divide_up(size, piece);
  if (mappings_in_use.fetch_add(count) + count <= most_mappings && map_repeatedly(pages, size, piece)) {
    return count;
  }
  forget_junk_mappings(count);
  return 0;
}

void forget_junk_mappings(std::size_t count) { mappings_in_use.fetch_sub(count); }

}  // namespace clmimic::sim

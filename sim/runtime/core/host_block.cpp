#include "sim/runtime/core/host_block.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "icd/units.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/engine/rounding.hpp"
#include "sim/runtime/core/junk.hpp"
#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/core/seed.hpp"
#include "sim/runtime/core/state_lock.hpp"
#include "sim/runtime/takeover/impositions.hpp"

namespace clmimic::sim {
namespace {

// A small block has a power of two for its size, is cut from a slab, and is kept for the next of that size.
constexpr std::size_t smallest_block = 128;
constexpr std::size_t largest_small_block = 128 * kibibyte;
constexpr std::size_t slab_size = mebibyte;

// A large block is a mapping of its own. A few are kept, as clearing one is far quicker than faulting in another.
constexpr std::size_t largest_kept_block = 32 * mebibyte;
constexpr std::size_t most_bytes_kept = 64 * mebibyte;

// Huge pages make the first touch several times quicker. Past the upper size, use is likely to be sparse.
constexpr std::size_t huge_page = 2 * mebibyte;
constexpr std::size_t largest_block_on_huge_pages = 256 * mebibyte;

struct KeptBlock {
  char* data;
  std::size_t capacity;
  std::uint32_t junk_mappings = 0;
  bool was_used = false;
  bool has_leftovers = false;
};

struct SizeClass {
  char* unused = nullptr;
  char* slab_end = nullptr;
  std::vector<KeptBlock> freed;
};

// Under the StateLock.
struct Pools {
  std::array<SizeClass, std::bit_width(largest_small_block)> small;
  // The oldest is first.
  std::vector<KeptBlock> large;
  std::size_t large_bytes = 0;
};

Pools& pools = *new Pools;

// Linux would choose differently on every run, and yet always in falling order. It ignores an address that is taken.
// These lie above those of buffers, and below the program's heap.
void* address_to_ask_for() {
  constexpr std::uint64_t lowest = std::uint64_t{1} << 45U;
  if (!is_seeded()) {
    return nullptr;
  }
  return from_word<void*>(lowest + huge_page * next_shared_dice(Topic::mappings).below(lowest / huge_page));
}

std::size_t choose_skew(std::size_t alignment) {
  constexpr std::size_t choices = 8;
  const bool may_move = alignment != 0 && alignment <= HostBlock::greatest_alignment && is_seeded();
  return may_move ? alignment * next_dice(Topic::host_addresses).below(choices) : 0;
}

char* map_zeros(std::size_t size) {
  void* pages =
      mmap(address_to_ask_for(), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return static_cast<char*>(pages);
}

KeptBlock take_small(std::size_t capacity) {
  SizeClass& pool = pools.small[std::countr_zero(capacity)];
  const StateLock lock;
  if (!pool.freed.empty()) {
    const KeptBlock block = pool.freed.back();
    pool.freed.pop_back();
    return block;
  }
  if (pool.unused == pool.slab_end) {
    pool.unused = map_zeros(slab_size);
    pool.slab_end = pool.unused + slab_size;
  }
  pool.unused += capacity;
  return {pool.unused - capacity, capacity};
}

KeptBlock take_large(std::size_t capacity) {
  StateLock lock;
  if (const auto kept = std::ranges::find(pools.large, capacity, &KeptBlock::capacity); kept != pools.large.end()) {
    const KeptBlock block = *kept;
    pools.large.erase(kept);
    pools.large_bytes -= capacity;
    return block;
  }
  lock.unlock();
  char* data = map_zeros(capacity);
  if (capacity >= 2 * huge_page && capacity <= largest_block_on_huge_pages + huge_page) {
    // To learn how much a device holds, hashcat fills it with such blocks and touches only their ends.
    const std::size_t margin = capacity > largest_kept_block ? huge_page : 0;
    madvise(data + margin, capacity - 2 * margin, MADV_HUGEPAGE);
  }
  return {data, capacity};
}

void give_back_large(const KeptBlock& block) {
  std::vector<KeptBlock> unwanted;
  if (block.capacity > largest_kept_block) {
    unwanted.push_back(block);
  } else {
    const StateLock lock;
    pools.large.push_back(block);
    for (pools.large_bytes += block.capacity; pools.large_bytes > most_bytes_kept;) {
      unwanted.push_back(pools.large.front());
      pools.large_bytes -= unwanted.back().capacity;
      pools.large.erase(pools.large.begin());
    }
  }
  for (const KeptBlock& old : unwanted) {
    munmap(old.data, old.capacity);
    forget_junk_mappings(old.junk_mappings);
  }
}

// Large sizes are rounded up by at most an eighth, so that similar ones can reuse a block.
std::size_t capacity_for(std::size_t size) {
  if (size > PTRDIFF_MAX) {
    throw std::bad_alloc();
  }
  if (size <= largest_small_block) {
    return std::bit_ceil(std::max(size, smallest_block));
  }
  const std::size_t step = std::min(std::bit_floor(size) / 8, huge_page);
  return round_up(size, step);
}

}  // namespace

HostBlock::HostBlock(std::size_t size, Contents contents, std::size_t promised_alignment)
    : skew_(choose_skew(promised_alignment)), capacity_(capacity_for(saturated_sum(size, skew_))) {
  if (is_catching_up() && impositions.block != nullptr) [[unlikely]] {
    // With no capacity, it is neither filled nor given back.
    data_ = std::exchange(impositions.block, nullptr);
    capacity_ = skew_ = 0;
    return;
  }
  const KeptBlock block = capacity_ <= largest_small_block ? take_small(capacity_) : take_large(capacity_);
  data_ = block.data;
  junk_mappings_ = block.junk_mappings;
  is_reused_ = block.was_used;
  has_leftovers_ = block.has_leftovers;
  const bool may_stay = contents == Contents::any || (contents == Contents::leftovers && has_leftovers_);
  if (is_reused_ && !may_stay) {
    std::memset(data(), 0, size);
  }
}

HostBlock::~HostBlock() {
  const KeptBlock block{data_, capacity_, junk_mappings_, true, leaves_contents_};
  if (capacity_ > largest_small_block) {
    memory_freed(StateLock(), data_, capacity_);
    give_back_large(block);
  } else if (capacity_ != 0) {
    const StateLock lock;
    memory_freed(lock, data_, capacity_);
    pools.small[std::countr_zero(capacity_)].freed.push_back(block);
  }
}

// Copying a page of the file at its first write is slower than filling memory that is there, or that has huge pages.
void HostBlock::put_junk(std::size_t size, std::size_t expected_use) {
  if (capacity_ == 0) {
    return;
  }
  const bool is_dense = expected_use >= size / 2 && size <= largest_block_on_huge_pages;
  if (is_reused_ || is_dense || capacity_ <= largest_small_block) {
    fill_with_junk(data_, skew_ + size);
  } else {
    junk_mappings_ = static_cast<std::uint32_t>(map_junk(data_, capacity_));
  }
}

}  // namespace clmimic::sim

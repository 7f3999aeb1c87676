// The race check's cells, by address. They exist only for pages that are touched, and are only as fine as the accesses
// to their page. One thread at a time may use it.
#pragma once

#include <deque>
#include <memory_resource>
#include <unordered_map>

#include "sim/checks/kernel/race_cell.hpp"

namespace clmimic::sim {

class RaceShadow {
 public:
  static constexpr std::uint64_t page_bytes = 4096;
  enum Plane : std::uint8_t { writes, shared };

  struct Page {
    [[nodiscard]] std::size_t cells() const { return page_bytes >> shift; }

    // All the items, then all the stamps. Null while every cell is empty.
    std::array<std::uint32_t*, 2> planes{};
    // While it is condensed: a Summary for each cell, or null if all have `common_summary`.
    std::uint8_t* summaries = nullptr;
    std::array<std::uint16_t, 2> summary_sites{};
    std::uint8_t common_summary = 0;
    // A cell is for 1 << shift bytes.
    std::uint8_t shift = 0;
    enum class State : std::uint8_t { unused, open, condensed, reopened } state = State::unused;
  };

  // Forgets every access, and keeps the memory.
  void clear();
  [[nodiscard]] std::size_t memory_held() const { return most_bytes_; }

  // The page of an address, with cells no larger than 1 << shift.
  [[gnu::always_inline]] Page& open(std::uint64_t address, unsigned shift) {
    const std::uint64_t number = address / page_bytes;
    const Recent& recent = recent_[number / region_pages % recent_.size()];
    Page& page = (recent.number == number / region_pages ? *recent.region : find_region(number))[number % region_pages];
    const bool is_open = page.state == Page::State::open || page.state == Page::State::reopened;
    if (!is_open || page.shift > shift) [[unlikely]] {
      prepare(page, shift);
    }
    return page;
  }

  [[gnu::always_inline]] std::uint32_t* plane(Page& page, Plane which) {
    return page.planes[which] != nullptr ? page.planes[which] : add_plane(page, which);
  }

  // For when all the groups that have made accesses have finished, so that it no longer matters which they were. The
  // oldest pages then keep only how each cell was used, and their cells can stay in the cache for the next ones.
  void condense();

 private:
  static constexpr std::size_t region_pages = 64;
  using Region = std::array<Page, region_pages>;

  struct Recent {
    std::uint64_t number = UINT64_MAX;
    Region* region = nullptr;
  };

  Region& find_region(std::uint64_t page_number);
  void prepare(Page& page, unsigned shift);
  std::uint32_t* add_plane(Page& page, Plane which);
  void refine(Page& page, unsigned shift);
  void condense(Page& page);
  void reopen(Page& page);
  void* take(std::size_t bytes);
  void give_back(void* memory, std::size_t bytes);
  void drop_contents(Page& page);

  std::pmr::unsynchronized_pool_resource pool_{
      {.max_blocks_per_chunk = 32, .largest_required_pool_block = 8 * page_bytes}};
  std::unordered_map<std::uint64_t, Region> regions_;
  std::array<Recent, 256> recent_{};
  // Those that may be condensed, the oldest first.
  std::deque<Page*> open_pages_;
  std::size_t bytes_ = 0;
  std::size_t most_bytes_ = 0;
};

}  // namespace clmimic::sim

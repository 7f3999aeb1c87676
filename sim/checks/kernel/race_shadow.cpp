#include "sim/checks/kernel/race_shadow.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clmimic::sim {
namespace {

using State = RaceShadow::Page::State;

// Of the kernel's memory. A launch that touches no more has both work-items named in every report.
constexpr std::size_t most_open_pages = 64;

// A cell's kinds of access, which are those bits of its stamp, and whether it was written.
constexpr unsigned summary_shift = std::countr_zero(Cell::was_read);
constexpr std::uint8_t shared_kinds = (Cell::was_read | Cell::was_updated) >> summary_shift;
constexpr std::uint8_t was_written = shared_kinds + 1;

std::size_t plane_bytes(const RaceShadow::Page& page) { return page.cells() * sizeof(Cell); }

// Adds to the summaries, and returns the site that all the stamps have, or the number of no site.
template <typename Summarize>
std::uint16_t summarize(std::span<const std::uint32_t> stamps, std::uint8_t* summaries, Summarize summary_of) {
  std::uint32_t in_any = 0;
  std::uint32_t in_all = UINT32_MAX;
#pragma omp simd reduction(| : in_any) reduction(& : in_all)
  for (std::size_t cell = 0; cell < stamps.size(); ++cell) {
    summaries[cell] |= summary_of(stamps[cell]);
    in_any |= stamps[cell];
    in_all &= stamps[cell] | (stamps[cell] == 0 ? UINT32_MAX : 0);
  }
  return ((in_any ^ in_all) & Cell::site_bits) == 0 ? in_any & Cell::site_bits : RaceSites::last_number;
}

}  // namespace

void* RaceShadow::take(std::size_t bytes) {
  void* memory = pool_.allocate(bytes);
  bytes_ += bytes;
  most_bytes_ = std::max(most_bytes_, bytes_);
  return memory;
}

void RaceShadow::give_back(void* memory, std::size_t bytes) {
  if (memory != nullptr) {
    pool_.deallocate(memory, bytes);
    bytes_ -= bytes;
  }
}

void RaceShadow::drop_contents(Page& page) {
  for (std::uint32_t*& cells : page.planes) {
    give_back(std::exchange(cells, nullptr), plane_bytes(page));
  }
  give_back(std::exchange(page.summaries, nullptr), page.cells());
}

void RaceShadow::clear() {
  for (auto& [number, region] : regions_) {
    for (Page& page : region) {
      if (page.state != State::unused) {
        drop_contents(page);
      }
    }
    recent_[number % recent_.size()] = {};
  }
  regions_.clear();
  open_pages_.clear();
}

RaceShadow::Region& RaceShadow::find_region(std::uint64_t page_number) {
  const std::uint64_t number = page_number / region_pages;
  Region& region = regions_[number];
  recent_[number % recent_.size()] = {number, &region};
  return region;
}

void RaceShadow::prepare(Page& page, unsigned shift) {
  if (page.state == State::unused) {
    open_pages_.push_back(&page);
    page.shift = shift;
    page.state = State::open;
  } else if (page.state == State::condensed) {
    reopen(page);
  }
  if (shift < page.shift) {
    refine(page, shift);
  }
}

std::uint32_t* RaceShadow::add_plane(Page& page, Plane which) {
  page.planes[which] = static_cast<std::uint32_t*>(take(plane_bytes(page)));
  std::memset(page.planes[which], 0, plane_bytes(page));
  return page.planes[which];
}

void RaceShadow::refine(Page& page, unsigned shift) {
  Page finer{.shift = static_cast<std::uint8_t>(shift), .state = page.state};
  for (const Plane which : {writes, shared}) {
    if (const std::uint32_t* coarse = page.planes[which]) {
      std::uint32_t* fine = add_plane(finer, which);
      for (std::size_t word = 0; word < 2 * finer.cells(); ++word) {
        fine[word] = coarse[word >> (page.shift - shift)];
      }
    }
  }
  drop_contents(page);
  page = finer;
}

void RaceShadow::condense() {
  for (; open_pages_.size() > most_open_pages; open_pages_.pop_front()) {
    condense(*open_pages_.front());
  }
}

void RaceShadow::condense(Page& page) {
  const std::size_t cells = page.cells();
  std::array<std::uint8_t, page_bytes> summaries;
  std::fill_n(summaries.begin(), cells, 0);
  if (const std::uint32_t* plane = page.planes[writes]) {
    page.summary_sites[writes] = summarize({plane + cells, cells}, summaries.data(),
                                           [](std::uint32_t stamp) { return stamp != 0 ? was_written : 0; });
  }
  if (const std::uint32_t* plane = page.planes[shared]) {
    page.summary_sites[shared] = summarize({plane + cells, cells}, summaries.data(),
                                           [](std::uint32_t stamp) { return stamp >> summary_shift & shared_kinds; });
  }
  drop_contents(page);
  page.state = State::condensed;
  page.common_summary = summaries.front();
  if (std::memcmp(summaries.data(), summaries.data() + 1, cells - 1) != 0) {
    page.summaries = static_cast<std::uint8_t*>(take(cells));
    std::copy_n(summaries.begin(), cells, page.summaries);
  }
}

// It stays open from now on, since a kernel that comes back once may do so for every access.
void RaceShadow::reopen(Page& page) {
  const std::size_t cells = page.cells();
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const std::uint8_t summary = page.summaries != nullptr ? page.summaries[cell] : page.common_summary;
    if ((summary & was_written) != 0) {
      plane(page, writes)[cells + cell] = page.summary_sites[writes] | Cell::by_several_groups;
      page.planes[writes][cell] = unknown_item;
    }
    if (const std::uint32_t kinds = summary & shared_kinds; kinds != 0) {
      plane(page, shared)[cells + cell] = page.summary_sites[shared] | Cell::by_several_groups | kinds << summary_shift;
      page.planes[shared][cell] = unknown_item;
    }
  }
  give_back(std::exchange(page.summaries, nullptr), cells);
  page.state = State::reopened;
}

}  // namespace clmimic::sim

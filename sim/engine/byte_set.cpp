#include "sim/engine/byte_set.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clmimic::sim {
namespace {

// The bits of a word that stand for the bytes from `first` up to `end`, of which the word has at least one.
std::uint64_t bits_within(std::size_t word, std::uint64_t first, std::uint64_t end) {
  const std::uint64_t from_first = first > word * 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
  return end < word * 64 + 64 ? from_first & ~(UINT64_MAX << end % 64) : from_first;
}

}  // namespace

ByteSet& ByteSet::operator=(ByteSet&& other) noexcept {
  run_ = std::exchange(other.run_, {});
  pages_ = std::exchange(other.pages_, {});
  recent_ = std::exchange(other.recent_, {});
  return *this;
}

void ByteSet::Page::drop_bits_if_full() {
  if (bits && std::ranges::all_of(*bits, [](std::uint64_t each) { return each == UINT64_MAX; })) {
    bits.reset();
  }
}

ByteSet::Page& ByteSet::page_numbered(std::uint64_t number) {
  auto*& recent = recent_[number % recent_.size()];
  if (recent == nullptr || recent->first != number) {
    const auto [place, is_new] = pages_.try_emplace(number);
    if (is_new) {
      place->second.bits = std::make_unique<Bits>();
    }
    recent = &*place;
  }
  return recent->second;
}

void ByteSet::add(std::uint64_t start, std::uint64_t size) {
  if (run_.start == run_.end) {
    run_ = {start, start + size};
  } else if (start <= run_.end && run_.start <= start + size) {
    run_ = {std::min(run_.start, start), std::max(run_.end, start + size)};
  } else {
    add_to_pages(start, size);
  }
}

void ByteSet::add_to_pages(std::uint64_t start, std::uint64_t size) {
  while (size != 0) {
    const std::uint64_t first = start % page_bytes;
    const std::uint64_t end = std::min(page_bytes, first + size);
    if (Page& page = page_numbered(start / page_bytes); page.bits) {
      for (std::size_t word = first / 64; word * 64 < end; ++word) {
        (*page.bits)[word] |= bits_within(word, first, end);
      }
      if (end == page_bytes) {
        page.drop_bits_if_full();
      }
    }
    start += end - first;
    size -= end - first;
  }
}

void ByteSet::absorb(ByteSet&& other) {
  const Run run = std::exchange(other.run_, {});
  add(run.start, run.end - run.start);
  other.recent_ = {};
  pages_.merge(other.pages_);
  for (const auto& [number, theirs] : other.pages_) {
    Page& own = pages_[number];
    for (std::size_t word = 0; own.bits && word < page_words; ++word) {
      (*own.bits)[word] |= theirs.word(word);
    }
    own.drop_bits_if_full();
  }
  other.pages_.clear();
}

std::optional<std::uint64_t> ByteSet::first_in(std::uint64_t start, std::uint64_t end) const {
  const std::uint64_t first = std::max(start, run_.start);
  return first < std::min(end, run_.end) ? first_in_pages(start, first).value_or(first) : first_in_pages(start, end);
}

std::optional<std::uint64_t> ByteSet::first_in(const ByteSet& other) const {
  std::optional<std::uint64_t> lowest = first_in_pages(other);
  for (const auto found : {first_in(other.run_.start, other.run_.end), other.first_in(run_.start, run_.end)}) {
    lowest = found && (!lowest || *found < *lowest) ? found : lowest;
  }
  return lowest;
}

std::optional<std::uint64_t> ByteSet::first_in_pages(std::uint64_t start, std::uint64_t end) const {
  for (auto next = pages_.lower_bound(start / page_bytes); next != pages_.end(); ++next) {
    const std::uint64_t origin = next->first * page_bytes;
    if (origin >= end || start >= end) {
      break;
    }
    const std::uint64_t first = std::max(start, origin) - origin;
    const std::uint64_t own_end = std::min(end - origin, page_bytes);
    for (std::size_t word = first / 64; word * 64 < own_end; ++word) {
      if (const std::uint64_t found = next->second.word(word) & bits_within(word, first, own_end)) {
        return origin + word * 64 + std::countr_zero(found);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ByteSet::first_in_pages(const ByteSet& other) const {
  if (other.pages_.size() < pages_.size()) {
    return other.first_in_pages(*this);
  }
  for (const auto& [number, own] : pages_) {
    const auto theirs = other.pages_.find(number);
    for (std::size_t word = 0; theirs != other.pages_.end() && word < page_words; ++word) {
      if (const std::uint64_t found = own.word(word) & theirs->second.word(word)) {
        return number * page_bytes + word * 64 + std::countr_zero(found);
      }
    }
  }
  return std::nullopt;
}

}  // namespace clmimic::sim

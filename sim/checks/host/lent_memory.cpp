#include "sim/checks/host/lent_memory.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "icd/checks.hpp"
#include "icd/findings/unwinder.hpp"
#include "icd/host_memory.hpp"
#include "sim/checks/host/program_memory.hpp"

namespace clmimic::sim {
namespace {

constexpr Word end_size = 1024;
constexpr Word piece_size = 64;
constexpr Word least_stride = 8192;
constexpr Word most_pieces = 512;

// As a float or a double, it is huge. A NaN would pass the usual test for a difference above a tolerance.
constexpr std::array<unsigned char, 4> junk_word{0xc9, 0xe7, 0xb3, 0xd1};
constexpr Word junk_run = 4096;
constexpr auto junk = [] {
  std::array<char, junk_run + junk_word.size()> bytes{};
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    bytes[index] = static_cast<char>(junk_word[index % junk_word.size()]);
  }
  return bytes;
}();

const char* junk_for(const char* place) { return &junk[to_word(place) % junk_word.size()]; }

std::optional<Word> first_mismatch(const char* place, const char* expected, Word length) {
  if (std::memcmp(place, expected, length) == 0) {
    return std::nullopt;
  }
  return to_word(std::mismatch(place, place + length - 1, expected).first);
}

}  // namespace

LentMemory::LentMemory(const Region& region, Word largest_whole)
    : region_(region),
      pieces_(region.size() <= std::max(largest_whole, 2 * least_stride) || chosen_checks().is_thorough()
                  ? 0
                  : std::min(std::bit_floor(region.size() / least_stride), most_pieces)) {
  if (const Extent stack = live_stack(); stack.has(region.start, region.end())) {
    stack_top_ = stack.end;
  }
}

LentMemory::Presence LentMemory::presence() const {
  const Word start = region_.start;
  const Word end = region_.end();
  if (stack_top_ != 0) {
    if (const Extent stack = live_stack(); stack.end == stack_top_) {
      // A coroutine's stack may be a local array, with live frames below it.
      return stack.has(start, end) || !is_on_threads_own_stack() ? Presence::there : Presence::out_of_scope;
    }
  }
  const bool is_there = is_in_heap_or_static_data(start, end) || is_readable_now(start, end - start);
  return is_there ? Presence::there : Presence::unmapped;
}

// Calls visit(place, offset in the sample, length).
template <typename Visitor>
void LentMemory::for_each_piece(const Visitor& visit) const {
  Word done = 0;
  const auto visit_packed = [&](Word first, Word length) {
    region_.for_each_run(first, length, [&](Word address, Word /*packed*/, Word run) {
      visit(from_word<char*>(address), done, run);
      done += run;
    });
  };
  const Word size = region_.size();
  if (pieces_ == 0) {
    visit_packed(0, size);
    return;
  }
  visit_packed(0, end_size);
  for (Word piece = 1; piece < pieces_; ++piece) {
    visit_packed(size * piece / pieces_ / sizeof(cl_long) * sizeof(cl_long), piece_size);
  }
  visit_packed(size - end_size, end_size);
}

Word LentMemory::sample_size() const {
  return pieces_ == 0 ? region_.size() : 2 * end_size + (pieces_ - 1) * piece_size;
}

void LentMemory::save(char* sample) const {
  for_each_piece([&](const char* place, Word offset, Word length) { std::memcpy(sample + offset, place, length); });
}

std::optional<Word> LentMemory::first_difference(const char* sample) const {
  std::optional<Word> found;
  for_each_piece([&](const char* place, Word offset, Word length) {
    found = found ? found : first_mismatch(place, sample + offset, length);
  });
  return found ? std::optional(*found - region_.start) : found;
}

void LentMemory::restore(const char* sample) const {
  for_each_piece([&](char* place, Word offset, Word length) { std::memcpy(place, sample + offset, length); });
}

void LentMemory::fill_with_junk() const {
  for_each_piece([](char* place, Word /*offset*/, Word length) {
    for (Word done = 0; done < length; done += junk_run) {
      std::memcpy(place + done, junk_for(place), std::min(junk_run, length - done));
    }
  });
}

std::optional<Word> LentMemory::first_without_junk() const {
  std::optional<Word> found;
  for_each_piece([&](const char* place, Word /*offset*/, Word length) {
    for (Word done = 0; !found && done < length; done += junk_run) {
      found = first_mismatch(place + done, junk_for(place), std::min(junk_run, length - done));
    }
  });
  return found ? std::optional(*found - region_.start) : found;
}

bool starts_with_junk(const Region& region) {
  return region.row_size >= junk_word.size() &&
         std::memcmp(from_word<const char*>(region.start), junk.data(), junk_word.size()) == 0;
}

}  // namespace clmimic::sim

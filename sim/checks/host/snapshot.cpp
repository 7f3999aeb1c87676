#include "sim/checks/host/snapshot.hpp"

#include <atomic>
#include <cstring>
#include <optional>

#include "icd/between_tests.hpp"
#include "icd/units.hpp"
#include "sim/checks/host/program_memory.hpp"

namespace clmimic::sim {
namespace {

constexpr Word largest_whole = 8 * mebibyte;
constexpr Word largest_whole_if_thorough = 256 * mebibyte;
// What finding out whether the memory is still there costs, in bytes compared.
constexpr Word least_charge = 16 * kibibyte;

constexpr Word sampled_piece = 512;
constexpr Word pieces_of_large = 128;
constexpr Word pieces_without_allowance = 3;
constexpr Word turns_between_samples = 61;
// Forgetting part of a piece copies the rest.
constexpr Word largest_piece = 16 * kibibyte;
constexpr Word whole_allowance = 64 * mebibyte;

// Threads may lose one another's changes to these two, which only moves the samples.
std::atomic<Word> allowance = whole_allowance;
std::atomic<Word> turns = 0;
const AtEndOfTest renew_allowance([] {
  allowance = whole_allowance;
  turns = 0;
});

bool pay_for(Word size) {
  const Word left = allowance.load(std::memory_order_relaxed);
  if (left != 0) {
    allowance.store(left - std::min(left, std::max(size, least_charge)), std::memory_order_relaxed);
  }
  return left != 0;
}

// The first byte of a region that differs from a piece.
std::optional<Word> first_change(const Region& region, Word start, std::string_view piece) {
  std::optional<Word> found;
  region.for_each_run([&](Word run, Word /*packed*/, Word length) {
    const Word end = std::min(run + length, start + piece.size());
    for (Word address = std::max(run, start); !found && address < end; ++address) {
      found = *from_word<const char*>(address) != piece[address - start] ? std::optional(address) : std::nullopt;
    }
  });
  return found;
}

}  // namespace

bool has_snapshot_allowance() {
  return allowance.load(std::memory_order_relaxed) != 0 || chosen_checks().is_thorough();
}

void Snapshot::renew(const Region& region, bool is_thorough) {
  const Word size = region.end() - region.start;
  const Word turn = turns.load(std::memory_order_relaxed) + 1;
  turns.store(turn, std::memory_order_relaxed);
  const bool is_small = size <= (is_thorough ? largest_whole_if_thorough : largest_whole);
  const bool is_paid = is_thorough || pay_for(is_small ? size : pieces_of_large * least_charge);
  if (is_paid && is_small) {
    if (can_read(region)) {
      keep(region.start, region.end());
    }
  } else {
    forget(region);
    if ((is_paid || turn % turns_between_samples == 0) && can_read(region)) {
      keep_sample(region, is_paid ? pieces_of_large : pieces_without_allowance, turn);
    }
  }
  spare_.clear();
}

// Both ends, where mistakes are likeliest to show, and the other pieces evenly spread from a place that moves.
void Snapshot::keep_sample(const Region& region, Word pieces, Word turn) {
  const Word end = region.end();
  if (end - region.start <= pieces * sampled_piece) {
    keep(region.start, end);
    return;
  }
  keep(region.start, region.start + sampled_piece);
  keep(end - sampled_piece, end);
  const Word stride = (end - region.start) / (pieces - 2);
  for (Word start = region.start + turn * sampled_piece % stride; start < end; start += stride) {
    keep(start, std::min(start + sampled_piece, end));
  }
}

void Snapshot::keep(Word start, Word end) {
  for (auto next = first_past(start); start < end;) {
    if (next != pieces_.end() && next->first <= start) {
      start = next->first + next->second.size();
      ++next;
      continue;
    }
    const Word size = std::min({end, start + largest_piece, next == pieces_.end() ? end : next->first}) - start;
    const std::string_view bytes(from_word<const char*>(start), size);
    if (spare_.empty() || spare_.back().mapped().size() != size) {
      pieces_.emplace_hint(next, start, bytes);
    } else {
      spare_.back().key() = start;
      spare_.back().mapped() = bytes;
      pieces_.insert(next, std::move(spare_.back()));
      spare_.pop_back();
    }
    start += size;
  }
}

void Snapshot::forget(const Region& region) {
  const Word end = region.end();
  for (auto next = first_past(region.start); next != pieces_.end() && next->first < end;) {
    auto piece = pieces_.extract(next++);
    const Word start = piece.key();
    if (start < region.start) {
      pieces_.emplace(start, piece.mapped().substr(0, region.start - start));
    }
    if (start + piece.mapped().size() > end) {
      pieces_.emplace(end, piece.mapped().substr(end - start));
    }
    if (piece.mapped().size() == largest_piece || piece.mapped().size() == sampled_piece) {
      spare_.push_back(std::move(piece));
    }
  }
}

Snapshot::Verdict Snapshot::compare(const Region& region) const {
  const Word end = region.end();
  auto next = first_past(region.start);
  if (next != pieces_.end() && next->first < end && !can_read(region)) {
    return {Verdict::Kind::unreadable};
  }
  for (; next != pieces_.end() && next->first < end; ++next) {
    const Word start = std::max(next->first, region.start);
    const std::string_view piece = std::string_view(next->second).substr(start - next->first, end - start);
    if (std::memcmp(from_word<const char*>(start), piece.data(), piece.size()) == 0) {
      continue;
    }
    if (const std::optional<Word> address = first_change(region, start, piece)) {
      return {Verdict::Kind::changed, *address};
    }
  }
  return {};
}

// The first piece that ends after the address.
Snapshot::Pieces::const_iterator Snapshot::first_past(Word address) const {
  const auto after = pieces_.upper_bound(address);
  if (after == pieces_.begin()) {
    return after;
  }
  const auto before = std::prev(after);
  return before->first + before->second.size() > address ? before : after;
}

bool Snapshot::can_read(const Region& region) const {
  return !is_programs_memory_ || can_read_now(region.start, region.end() - region.start);
}

}  // namespace clmimic::sim

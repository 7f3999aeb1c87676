// Copies of memory that the program can write to and should not, by which to tell later whether it has.
//
// Comparing takes time in proportion to size, so a process has an allowance. While that lasts, all of a small range is
// kept, and pieces of a large one. Afterwards a few small pieces are, now and then. A thorough run has no such limit.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "icd/checks.hpp"
#include "icd/region.hpp"

namespace clmimic::sim {

// Its owner keeps threads apart. Regions start at addresses, and all but `compare` take a region with its gaps.
class Snapshot {
 public:
  struct Verdict {
    enum class Kind : std::uint8_t { same, changed, unreadable };

    Kind kind = Kind::same;
    // Of the first byte that is known to have changed.
    Word address = 0;
  };

  // The program may free its own memory at any time, so that is never read on trust.
  explicit Snapshot(bool is_programs_memory = false) : is_programs_memory_(is_programs_memory) {}

  // Pays for one comparison. What it already has of a range that is kept whole stays as it is.
  void renew(const Region& region, bool is_thorough = chosen_checks().is_thorough());
  void forget(const Region& region);
  void clear() { pieces_.clear(); }

  [[nodiscard]] bool is_empty() const { return pieces_.empty(); }
  [[nodiscard]] Verdict compare(const Region& region) const;

 private:
  using Pieces = std::map<Word, std::string>;

  void keep(Word start, Word end);
  void keep_sample(const Region& region, Word pieces, Word turn);
  [[nodiscard]] Pieces::const_iterator first_past(Word address) const;
  [[nodiscard]] bool can_read(const Region& region) const;

  bool is_programs_memory_;
  // By address. None overlaps another.
  Pieces pieces_;
  // Pieces that were forgotten, until the next renewal. Allocating full ones again would fault their pages in again.
  std::vector<Pieces::node_type> spare_;
};

bool has_snapshot_allowance();

}  // namespace clmimic::sim

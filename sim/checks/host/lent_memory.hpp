// The program's memory that a non-blocking transfer uses, and which the program may change or free at any time.
//
// All of a small region is looked at. Of a large one, only a sample is, unless the run is thorough: both ends, and
// evenly spread pieces that start at its halves, quarters and so on.
#pragma once

#include <optional>

#include "icd/region.hpp"

namespace clmimic::sim {

class LentMemory {
 public:
  enum class Presence : std::uint8_t { there, out_of_scope, unmapped };

  // On the thread that lends it. A region of up to `largest_whole` bytes is its own sample.
  LentMemory(const Region& region, Word largest_whole);

  [[nodiscard]] const Region& region() const { return region_; }
  // Memory that is there may still have been freed. The stack and the main heap need no system call.
  [[nodiscard]] Presence presence() const;

  // The rest is for memory that is there. A difference is an offset from the region's start.
  [[nodiscard]] Word sample_size() const;
  void save(char* sample) const;
  [[nodiscard]] std::optional<Word> first_difference(const char* sample) const;
  void restore(const char* sample) const;

  void fill_with_junk() const;
  [[nodiscard]] std::optional<Word> first_without_junk() const;

 private:
  template <typename Visitor>
  void for_each_piece(const Visitor& visit) const;

  Region region_;
  // Between the ends. Zero if the sample is all of it.
  Word pieces_;
  // Of the stack that has it, or zero.
  Word stack_top_ = 0;
};

// Whether these bytes, which can be read, start with what fill_with_junk leaves.
bool starts_with_junk(const Region& region);

}  // namespace clmimic::sim

// SVM lies elsewhere in each run, and data may point into it. Addresses are not input, so such pointers are turned
// into the recording's on the way to the trace, and back on the way out.
#pragma once

#include <map>
#include <span>

#include "icd/opencl.hpp"

namespace clmimic {

class SvmAddresses {
 public:
  void add(Word live, Word recorded, Word size);
  // Forgets the allocation at a live address, if there is one.
  void remove(Word live);

  [[nodiscard]] bool is_empty() const { return to_recorded_.empty(); }

  // Each changes every aligned word that points into an allocation, or just past it.
  void to_recorded(std::span<char> bytes) const { translate(to_recorded_, bytes); }
  void to_live(std::span<char> bytes) const { translate(to_live_, bytes); }

 private:
  struct Counterpart {
    Word start;
    Word size;
  };
  using Table = std::map<Word, Counterpart>;

  static void translate(const Table& table, std::span<char> bytes);

  Table to_recorded_;
  Table to_live_;
};

}  // namespace clmimic

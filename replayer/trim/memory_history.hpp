// Which entries decide the bytes of one allocation.
#pragma once

#include <map>

#include "replayer/trim/dependency_log.hpp"

namespace clmimic::trim {

class MemoryHistory {
 public:
  struct Source {
    Node node = 0;
    // The chosen launch wrote some of the bytes, and the host has not seen them yet.
    bool is_result = false;
  };

  // What the bytes of a region come from.
  Source read(DependencyLog& log, const Region& region);
  // All of the region's bytes now come from `source`.
  void replace(DependencyLog& log, const Region& region, Source source);
  // Some of them may still be as they were.
  void overlay(DependencyLog& log, const Region& region, Source source);
  void note_result_seen(const Region& region);

 private:
  struct Piece {
    Word end = 0;
    Source source;
  };
  using Pieces = std::map<Word, Piece>;

  Pieces::iterator first_to_reach(Word position);
  void split_at(Word position);
  void set(DependencyLog& log, Word start, Word end, Source source);

  Pieces pieces_;
};

}  // namespace clmimic::trim

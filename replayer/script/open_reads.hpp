// The latest reads that are not known to have ended, by their recorded destinations.
//
// The recorder takes bytes only when the program could look at them. So where a program sends two transfers through the
// same memory with no wait between, the bytes that it recorded for the first may be those of the second.
#pragma once

#include "replayer/script/svm_table.hpp"

namespace clmimic::script {

struct OpenRead {
  Region recorded;
  // Where its first byte goes here.
  Spot spot;
  bool is_overwritten = false;
};

class OpenReads {
 public:
  // Marks those that it overwrites. It is open for as long as the result is kept.
  std::shared_ptr<const OpenRead> add(const Region& recorded, Spot spot);
  // The place that stands for a recorded region, if all of it is to be filled by one read.
  [[nodiscard]] Spot source_of(const Region& recorded) const;

 private:
  std::deque<std::weak_ptr<OpenRead>> latest_;
};

}  // namespace clmimic::script

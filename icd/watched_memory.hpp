// Host memory that a device uses directly, and that therefore changes with no call: CL_MEM_USE_HOST_PTR, and SVM on
// a CPU. Changes are found by hashing. The recorder and the replayer must find the same ones, so both use this.
//
// Nothing here locks.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "icd/digest.hpp"
#include "icd/region.hpp"

namespace clmimic {

// Packed offsets into a region.
struct Range {
  Word offset = 0;
  Word size = 0;

  [[nodiscard]] Word end() const { return offset + size; }
  [[nodiscard]] bool overlaps(Range other) const { return offset < other.end() && other.offset < end(); }
  auto operator<=>(const Range&) const = default;
};

class WatchedMemory;

class Watch {
 public:
  Watch(WatchedMemory& all, const Region& region);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  [[nodiscard]] const Region& region() const { return region_; }

  // Looks again at the blocks that `range` touches, and returns those that have changed since the last look.
  // Blocks that are `busy` are passed over.
  std::vector<Range> look(Range range, const std::function<bool(Range)>& is_busy = {});

  // Ends blocks at a sub-buffer's edges, so that the device can work on one while the program fills the next.
  void divide_at(Range part);

 private:
  using Blocks = std::map<Word, Digest>;

  [[nodiscard]] Range range_of(Blocks::const_iterator block) const;

  WatchedMemory& all_;
  Region region_;
  // By offset. Each reaches to the next.
  Blocks blocks_;
};

class WatchedMemory {
 public:
  // Takes note of a change that a call accounts for, so that it is not found as one that the program made.
  void absorb(const Region& changed);

 private:
  friend class Watch;

  std::multimap<Word, Watch*> by_start_;
  Word longest_ = 0;
};

// The bytes of a range of a host region in one piece, using `scratch` if the region has gaps.
std::string_view packed_bytes(const Region& host, Range range, std::string& scratch);

}  // namespace clmimic

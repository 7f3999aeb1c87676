// Where work-items used or stored uninitialised values. The sum does not depend on which thread saw what.
#pragma once

#include <map>

#include "sim/engine/fault.hpp"

namespace clmimic::sim {

struct UnsetSighting {
  void add(const WorkItem& item) { first_item = count++ == 0 ? item : std::min(first_item, item); }
  void cover(std::int64_t from, std::int64_t to) {
    first = std::min(first, from);
    end = std::max(end, to);
  }

  WorkItem first_item{};
  std::uint64_t count = 0;
  // For a store: the offsets between which it wrote, unless it was to an image.
  bool is_in_image = false;
  std::int64_t first = INT64_MAX;
  std::int64_t end = INT64_MIN;
  // For a loop's test.
  bool has_ended_items = false;
};

class UnsetSightings {
 public:
  // `place` indexes ShadowedKernel::places. `object` is a store's allocation, or its image's argument.
  void add(std::uint32_t place, std::uint32_t object, const UnsetSighting& sighting);
  void absorb(const UnsetSightings& other);

  void conclude(const LaunchContext& context, LaunchResult& result) const;

 private:
  std::map<std::tuple<std::uint32_t, bool, std::uint32_t>, UnsetSighting> sightings_;
};

}  // namespace clmimic::sim

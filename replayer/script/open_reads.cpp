#include "replayer/script/open_reads.hpp"

namespace clmimic::script {
namespace {

constexpr std::size_t most_reads = 64;

// Tiles of one image lie among each other's rows. Each region's rows are taken to be in order.
bool share_bytes(const Region& one, const Region& other) {
  if (!one.overlaps(other) || (one.is_contiguous() && other.is_contiguous())) {
    return one.overlaps(other);
  }
  Word row = 0;
  Word other_row = 0;
  while (row < one.rows * one.slices && other_row < other.rows * other.slices) {
    const Word start = one.row_start(row);
    const Word other_start = other.row_start(other_row);
    if (start + one.row_size <= other_start) {
      ++row;
    } else if (other_start + other.row_size <= start) {
      ++other_row;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace

std::shared_ptr<const OpenRead> OpenReads::add(const Region& recorded, Spot spot) {
  std::erase_if(latest_, [&](const std::weak_ptr<OpenRead>& each) {
    const auto earlier = each.lock();
    return !earlier || (earlier->is_overwritten = share_bytes(earlier->recorded, recorded));
  });
  if (latest_.size() == most_reads) {
    latest_.pop_front();
  }
  auto read = std::make_shared<OpenRead>(OpenRead{recorded, std::move(spot)});
  latest_.push_back(read);
  return read;
}

Spot OpenReads::source_of(const Region& recorded) const {
  for (const std::weak_ptr<OpenRead>& each : latest_) {
    if (const auto read = each.lock(); read && read->recorded.is_contiguous() &&
                                       recorded.start >= read->recorded.start &&
                                       recorded.end() <= read->recorded.end()) {
      return {read->spot.block, read->spot.offset + (recorded.start - read->recorded.start)};
    }
  }
  return {};
}

}  // namespace clmimic::script

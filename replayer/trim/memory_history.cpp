#include "replayer/trim/memory_history.hpp"

namespace clmimic::trim {
namespace {

// Beyond these, pieces are merged. That only keeps more calls, and it bounds the time of a read and the memory.
constexpr std::size_t most_pieces_read = 16;
constexpr std::size_t most_pieces = 4096;

}  // namespace

MemoryHistory::Pieces::iterator MemoryHistory::first_to_reach(Word position) {
  const auto after = pieces_.upper_bound(position);
  return after != pieces_.begin() && std::prev(after)->second.end > position ? std::prev(after) : after;
}

MemoryHistory::Source MemoryHistory::read(DependencyLog& log, const Region& region) {
  const auto first = first_to_reach(region.start);
  auto last = first;
  Source source;
  std::size_t count = 0;
  for (; last != pieces_.end() && last->first < region.end(); ++last, ++count) {
    source = {last->second.source.node, source.is_result || last->second.source.is_result};
  }
  if (count <= 1) {
    return source;
  }
  std::vector<Node> nodes;
  std::transform(first, last, std::back_inserter(nodes), [](const auto& piece) { return piece.second.source.node; });
  source.node = log.join(std::move(nodes));
  if (count > most_pieces_read) {
    first->second = {std::prev(last)->second.end, source};
    pieces_.erase(std::next(first), last);
  }
  return source;
}

void MemoryHistory::split_at(Word position) {
  const auto piece = first_to_reach(position);
  if (piece != pieces_.end() && piece->first < position) {
    pieces_.emplace(position, piece->second);
    piece->second.end = position;
  }
}

void MemoryHistory::set(DependencyLog& log, Word start, Word end, Source source) {
  if (start >= end) {
    return;
  }
  if (const auto same = pieces_.find(start); same != pieces_.end() && same->second.end == end) {
    same->second.source = source;
    return;
  }
  if (pieces_.size() >= most_pieces) {
    read(log, Region::linear(0, UINT64_MAX));
  }
  split_at(start);
  split_at(end);
  pieces_.erase(pieces_.lower_bound(start), pieces_.lower_bound(end));
  pieces_.emplace(start, Piece{end, source});
}

void MemoryHistory::replace(DependencyLog& log, const Region& region, Source source) {
  region.is_contiguous() ? set(log, region.start, region.end(), source) : overlay(log, region, source);
}

void MemoryHistory::overlay(DependencyLog& log, const Region& region, Source source) {
  source.node = log.join({read(log, region).node, source.node});
  set(log, region.start, region.end(), source);
}

void MemoryHistory::note_result_seen(const Region& region) {
  const auto is_before_end = [&](auto piece) { return piece != pieces_.end() && piece->first < region.end(); };
  if (region.is_contiguous() && pieces_.size() < most_pieces) {
    split_at(region.start);
    split_at(region.end());
  }
  for (auto piece = first_to_reach(region.start); is_before_end(piece); ++piece) {
    piece->second.source.is_result = false;
  }
}

}  // namespace clmimic::trim

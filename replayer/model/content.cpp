#include "replayer/model/content.hpp"

namespace clmimic {
namespace {

std::size_t weight_of(const Piece& piece) {
  constexpr std::size_t bookkeeping = 320;
  return bookkeeping +
         (piece.origin->uploaded ? std::min<Word>(piece.origin->uploaded->stored.size(), piece.length) : 0);
}

void zero(std::span<char> bytes, Word position, Range range) {
  const Word first = std::max(range.offset, position);
  const Word last = std::min<Word>(range.end(), position + bytes.size());
  if (first < last) {
    std::memset(bytes.data() + (first - position), 0, last - first);
  }
}

}  // namespace

Piece Piece::clipped_to(Range range) const {
  const Word first = std::max(position, range.offset);
  return {first, std::min(end(), range.end()) - first, origin, offset + (first - position)};
}

std::shared_ptr<const Origin> Origin::from_host(Blob blob) {
  auto origin = std::make_shared<Origin>();
  origin->identity = blob.digest();
  origin->uploaded = std::move(blob);
  return origin;
}

std::shared_ptr<const Origin> Origin::from_device(const Digest& identity) {
  auto origin = std::make_shared<Origin>();
  origin->identity = identity;
  return origin;
}

bool Mask::hides_all_of(Range range) const {
  return std::ranges::any_of(
      exempt, [&](Range hidden) { return hidden.offset <= range.offset && range.end() <= hidden.end(); });
}

void Mask::apply(std::span<char> bytes, Word position) const {
  for (const Range range : exempt) {
    zero(bytes, position, range);
  }
  if (padding == nullptr) {
    return;
  }
  for (Word element = position - position % padding->stride; element < position + bytes.size();
       element += padding->stride) {
    for (const auto& [offset, length] : padding->holes) {
      zero(bytes, position, {element + offset, length});
    }
  }
}

Digest Mask::digest() const {
  Digest digest = digest_of(bytes_of_array<Range>(exempt));
  if (padding != nullptr) {
    for (const auto& [offset, length] : padding->holes) {
      digest = combine(digest, padding->stride, offset, length);
    }
  }
  return digest;
}

void Storage::read(const Region& region, Content& content) const {
  content.clear();
  region.for_each_run([&](Word position, Word packed, Word length) {
    auto entry = pieces_.upper_bound(position);
    if (entry != pieces_.begin() && std::prev(entry)->second.end() > position) {
      --entry;
    }
    for (; entry != pieces_.end() && entry->first < position + length; ++entry) {
      Piece piece = entry->second.clipped_to({position, length});
      piece.position = piece.position - position + packed;
      Piece* last = content.empty() ? nullptr : &content.back();
      if (last != nullptr && last->origin == piece.origin && last->end() == piece.position &&
          last->offset + last->length == piece.offset) {
        last->length += piece.length;
      } else {
        content.push_back(std::move(piece));
      }
    }
  });
}

void Storage::write(const Region& region, const Content& content) {
  region.for_each_run([&](Word position, Word, Word length) { erase({position, length}); });
  for (const Piece& piece : content) {
    region.for_each_run(piece.position, piece.length, [&](Word position, Word packed, Word length) {
      insert({position, length, piece.origin, piece.offset + (packed - piece.position)});
    });
  }
}

void Storage::write(const Region& region, std::shared_ptr<const Origin> origin) {
  // Most writes replace exactly what the last one wrote.
  if (const auto same = pieces_.find(region.start);
      region.is_contiguous() && same != pieces_.end() && same->second.length == region.size()) {
    weight_ -= weight_of(same->second);
    same->second = {region.start, region.size(), std::move(origin), 0};
    weight_ += weight_of(same->second);
    return;
  }
  write(region, Content{{0, region.size(), std::move(origin), 0}});
}

Range Storage::extent() const { return {0, pieces_.empty() ? 0 : pieces_.rbegin()->second.end()}; }

void Storage::erase(Range range) {
  auto entry = pieces_.upper_bound(range.offset);
  if (entry != pieces_.begin() && std::prev(entry)->second.end() > range.offset) {
    --entry;
  }
  while (entry != pieces_.end() && entry->first < range.end()) {
    const Piece cut = std::move(entry->second);
    weight_ -= weight_of(cut);
    entry = pieces_.erase(entry);
    if (cut.position < range.offset) {
      insert(cut.clipped_to({0, range.offset}));
    }
    if (cut.end() > range.end()) {
      insert(cut.clipped_to({range.end(), cut.end() - range.end()}));
    }
  }
}

void Storage::insert(Piece piece) {
  const std::size_t weight = weight_of(piece);
  const Word position = piece.position;
  weight_ += pieces_.emplace(position, std::move(piece)).second ? weight : 0;
}

}  // namespace clmimic

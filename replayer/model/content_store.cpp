#include "replayer/model/content_store.hpp"

#include <unistd.h>

#include "icd/report.hpp"

namespace clmimic {
namespace {

constexpr std::size_t max_recent_chunks = 8;
constexpr std::size_t max_partial_digests = 1U << 16U;

// Calls visit(range of positions) for each part of an uploaded piece that lies in one chunk.
template <typename Visitor>
void for_each_chunk(const Piece& piece, Visitor&& visit) {
  for (Word done = 0; done < piece.length;) {
    const Word length = std::min(piece.length - done, chunk_size - (piece.offset + done) % chunk_size);
    visit(Range{piece.position + done, length});
    done += length;
  }
}

}  // namespace

Digest ContentStore::store(std::string_view bytes) {
  const Digest name = digest_of(bytes);
  if (trace_.has_chunk(name) || spilled_.contains(name)) {
    return name;
  }
  if (spill_owner_ != getpid()) {
    spill_ = std::make_shared<File>(File::temporary());
    spill_owner_ = getpid();
    spill_size_ = 0;
  }
  // Only this file has no name, so anything else means that the program has put one of its own in its place.
  if (spill_->status().st_nlink != 0) {
    throw Failure("the program closed a file descriptor that the replayer was using");
  }
  spill_->write_at(spill_size_, {bytes});
  spilled_.emplace(name, Spilled{spill_, spill_size_});
  spill_size_ += bytes.size();
  return name;
}

void ContentStore::load(const Digest& name, std::span<char> into) const {
  const auto spilled = spilled_.find(name);
  if (spilled == spilled_.end() || !spilled->second.file->read_at(spilled->second.offset, into)) {
    trace_.load(name, into);
  }
}

const std::string& ContentStore::cached_chunk(const Blob& blob, Word index) {
  const auto name = clmimic::load<Digest>(blob.stored, index);
  if (const auto found = std::ranges::find(recent_chunks_, name, &std::pair<Digest, std::string>::first);
      found != recent_chunks_.end() && found->second.size() == std::min(chunk_size, blob.size - index * chunk_size)) {
    return found->second;
  }
  if (recent_chunks_.size() == max_recent_chunks) {
    recent_chunks_.pop_front();
  }
  return recent_chunks_.emplace_back(name, blob.read({index * chunk_size, chunk_size}, *this)).second;
}

std::string ContentStore::read(const Piece& piece, Range range) {
  const Blob& blob = *piece.origin->uploaded;
  const Piece part = piece.clipped_to(range);
  if (blob.is_inline() || blob.is_dropped()) {
    return blob.read({part.offset, part.length}, *this);
  }
  std::string bytes;
  for_each_chunk(part, [&](Range each) {
    const Word offset = part.offset + (each.offset - part.position);
    bytes.append(cached_chunk(blob, offset / chunk_size), offset % chunk_size, each.size);
  });
  return bytes;
}

Digest ContentStore::digest_of_upload(const Piece& piece, const Mask& mask) {
  const Blob& blob = *piece.origin->uploaded;
  if (blob.is_dropped() || (mask.is_empty() && piece.length == blob.size)) {
    return piece.origin->identity;
  }
  if (mask.is_empty() && blob.is_inline()) {
    return digest_of(std::string_view(blob.stored).substr(piece.offset, piece.length));
  }
  if (partial_digests_.size() == max_partial_digests) {
    partial_digests_.clear();
  }
  const Digest question = combine(piece.origin->identity, piece.position, piece.offset, piece.length, mask.digest());
  if (const auto known = partial_digests_.find(question); known != partial_digests_.end()) {
    return known->second;
  }
  Digest digest;
  for_each_chunk(piece, [&](Range each) {
    if (mask.is_empty() && each.size == chunk_size) {
      digest = combine(digest,
                       clmimic::load<Digest>(blob.stored, (piece.offset + each.offset - piece.position) / chunk_size));
      return;
    }
    std::string bytes = read(piece, each);
    mask.apply(bytes, each.offset);
    digest = combine(digest, digest_of(bytes));
  });
  return partial_digests_[question] = digest;
}

Digest ContentStore::digest(const Content& content, const Mask& mask) {
  Digest digest;
  for (const Piece& piece : content) {
    if (mask.hides_all_of({piece.position, piece.length})) {
      continue;
    }
    digest = piece.origin->uploaded
                 ? combine(digest, piece.position, piece.length, digest_of_upload(piece, mask))
                 : combine(digest, piece.position, piece.length, piece.origin->identity, piece.offset);
  }
  return digest;
}

Digest ContentStore::digest_without_uploads(const Content& content) {
  Digest digest;
  for (const Piece& piece : content) {
    digest = piece.origin->uploaded
                 ? combine(digest, piece.position, piece.length)
                 : combine(digest, piece.position, piece.length, piece.origin->identity, piece.offset);
  }
  return digest;
}

std::optional<Word> ContentStore::first_difference(const Piece& one, const Piece& other, const Mask& mask) {
  std::optional<Word> position;
  if (one.origin->identity == other.origin->identity && one.offset == other.offset) {
    return position;
  }
  for_each_chunk(one, [&](Range each) {
    if (position) {
      return;
    }
    std::string ones = read(one, each);
    std::string others = read(other, each);
    mask.apply(ones, each.offset);
    mask.apply(others, each.offset);
    if (ones != others) {
      position = each.offset + (std::ranges::mismatch(ones, others).in1 - ones.begin());
    }
  });
  return position;
}

}  // namespace clmimic

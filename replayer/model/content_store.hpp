// The bytes behind uploads, recorded or live, and how they are compared.
#pragma once

#include <deque>
#include <unordered_map>

#include "replayer/model/content.hpp"
#include "traces/trace.hpp"

namespace clmimic {

// A live upload costs only a hash where the trace has the same bytes. Other chunks go to a temporary file, because
// whether they matter is known only when something reads them.
class ContentStore final : public ChunkSink, public ChunkSource {
 public:
  explicit ContentStore(const Trace& trace) : trace_(trace) {}

  Digest store(std::string_view bytes) override;
  void load(const Digest& name, std::span<char> into) const override;

  // Equal for equal bytes outside the mask.
  Digest digest(const Content& content, const Mask& mask);
  // The same, except that uploaded bytes count only by where they are.
  static Digest digest_without_uploads(const Content& content);

  // Part of an uploaded piece, by position.
  std::string read(const Piece& piece, Range range);

  // The position of the first byte outside the mask in which two uploaded pieces of one place differ.
  std::optional<Word> first_difference(const Piece& one, const Piece& other, const Mask& mask);

 private:
  struct Spilled {
    std::shared_ptr<File> file;
    std::uint64_t offset;
  };

  Digest digest_of_upload(const Piece& piece, const Mask& mask);
  const std::string& cached_chunk(const Blob& blob, Word index);

  const Trace& trace_;

  std::unordered_map<Digest, Spilled, DigestHash> spilled_;
  std::shared_ptr<File> spill_;
  // A forked child shares the file, so it starts another.
  pid_t spill_owner_ = 0;
  std::uint64_t spill_size_ = 0;

  std::deque<std::pair<Digest, std::string>> recent_chunks_;
  std::unordered_map<Digest, Digest, DigestHash> partial_digests_;
};

}  // namespace clmimic

// Bulk data. A little is held in place; more is cut into chunks, which are stored once and named by their digests.
#pragma once

#include <span>
#include <string>

#include "icd/bytes.hpp"
#include "icd/digest.hpp"
#include "icd/watched_memory.hpp"

namespace clmimic {

constexpr Word max_inline_blob = 4096;
constexpr Word chunk_size = Word{512} << 10U;

class ChunkSink {
 public:
  virtual ~ChunkSink() = default;
  // Returns the name under which the bytes are kept.
  virtual Digest store(std::string_view bytes) = 0;
};

class ChunkSource {
 public:
  virtual ~ChunkSource() = default;
  // Throws a Failure if the chunk is missing, damaged or of another size.
  virtual void load(const Digest& name, std::span<char> into) const = 0;
};

struct Blob {
  Word size = 0;
  // The bytes themselves, or the digests of their chunks.
  std::string stored;

  static Blob of(const Region& host, Range range, ChunkSink& sink);
  static Blob of(const Region& host, ChunkSink& sink) { return of(host, {0, host.size()}, sink); }
  static Blob of(std::string_view bytes, ChunkSink& sink) { return of(Region::of(bytes), sink); }

  [[nodiscard]] bool is_inline() const { return size <= max_inline_blob; }
  // Only its size was kept, for privacy. It reads as zeros.
  [[nodiscard]] bool is_dropped() const { return size != 0 && stored.empty(); }
  [[nodiscard]] bool is_well_formed() const;
  [[nodiscard]] Digest digest() const { return digest_of(stored); }

  // Copies all of it to a host region, from a packed offset on.
  void copy_to(const Region& host, Word offset, const ChunkSource& source) const;
  [[nodiscard]] std::string read(Range range, const ChunkSource& source) const;
  [[nodiscard]] std::string read(const ChunkSource& source) const { return read({0, size}, source); }
};

// The opposite of packed_bytes.
void unpack_bytes(std::string_view bytes, const Region& host, Word offset);

}  // namespace clmimic

#include "traces/blob.hpp"

namespace clmimic {

void unpack_bytes(std::string_view bytes, const Region& host, Word offset) {
  host.for_each_run(offset, bytes.size(), [&](Word address, Word packed, Word length) {
    std::memcpy(from_word<void*>(address), bytes.data() + (packed - offset), length);
  });
}

Blob Blob::of(const Region& host, Range range, ChunkSink& sink) {
  Blob blob{range.size, {}};
  std::string scratch;
  if (blob.is_inline()) {
    blob.stored = packed_bytes(host, range, scratch);
    return blob;
  }
  for (Word offset = range.offset; offset < range.end(); offset += chunk_size) {
    const Digest name = sink.store(packed_bytes(host, {offset, std::min(chunk_size, range.end() - offset)}, scratch));
    blob.stored += bytes_of(name);
  }
  return blob;
}

bool Blob::is_well_formed() const {
  return is_dropped() || stored.size() == (is_inline() ? size : ((size - 1) / chunk_size + 1) * sizeof(Digest));
}

void Blob::copy_to(const Region& host, Word offset, const ChunkSource& source) const {
  if (is_dropped()) {
    host.for_each_run(offset, size, [](Word address, Word /*packed*/, Word length) {
      std::memset(from_word<void*>(address), 0, length);
    });
    return;
  }
  if (is_inline()) {
    unpack_bytes(stored, host, offset);
    return;
  }
  for (Word first = 0; first < size; first += chunk_size) {
    const Word length = std::min(chunk_size, size - first);
    if (host.is_contiguous()) {
      source.load(load<Digest>(stored, first / chunk_size), {from_word<char*>(host.start + offset + first), length});
    } else {
      unpack_bytes(read({first, length}, source), host, offset + first);
    }
  }
}

std::string Blob::read(Range range, const ChunkSource& source) const {
  if (range.offset >= size) {
    return {};
  }
  if (is_dropped()) {
    return std::string(std::min(range.size, size - range.offset), '\0');
  }
  if (is_inline()) {
    return stored.substr(range.offset, range.size);
  }
  const Word lead = range.offset % chunk_size;
  std::string bytes;
  for (Word first = range.offset - lead; first < std::min(range.end(), size); first += chunk_size) {
    const Word length = std::min(chunk_size, size - first);
    bytes.resize(bytes.size() + length);
    source.load(load<Digest>(stored, first / chunk_size), std::span(bytes).last(length));
  }
  bytes.resize(std::min<Word>(bytes.size(), lead + range.size));
  return bytes.erase(0, lead);
}

}  // namespace clmimic

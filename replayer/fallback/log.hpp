// Entries in order, compressed into a temporary file. Short programs never fill the first block, and need no file.
#pragma once

#include "replayer/fallback/entries.hpp"
#include "replayer/model/content_store.hpp"

namespace clmimic::fallback {

class Log {
 public:
  using Visitor = std::function<void(std::uint64_t number, Entry& entry)>;

  explicit Log(ContentStore& store);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  // Returns its number.
  std::uint64_t add(const Entry& entry);
  [[nodiscard]] std::uint64_t size() const { return size_; }

  void read_forwards(const Visitor& visit) const;
  void read_backwards(const Visitor& visit) const;

 private:
  struct Encoder;
  struct Block {
    Digest name;
    std::size_t stored_size;
    std::size_t size;
  };

  void seal_block();
  // One past the last is the block that is being filled.
  [[nodiscard]] std::vector<Entry> entries_of(std::size_t block) const;

  ContentStore& store_;
  std::unique_ptr<Encoder> encoder_;
  std::vector<Block> blocks_;
  std::uint64_t size_ = 0;
};

}  // namespace clmimic::fallback

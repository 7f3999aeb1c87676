// Which block each recorded SVM address lies in.
#pragma once

#include <map>

#include "replayer/script/draft.hpp"

namespace clmimic::script {

// A place in a block that is kept for as long as this is.
struct Spot {
  BlockRef block;
  Word offset = 0;

  explicit operator bool() const { return block != nullptr; }
  [[nodiscard]] Address address() const { return {block->id, offset}; }
  // Whether this many bytes from here on may be read and written.
  [[nodiscard]] bool holds(Word size) const {
    return block && !block->is_gone && offset <= block->size && size <= block->size - offset;
  }
};

class SvmTable {
 public:
  void add(Word start, BlockRef block, ObjectId context);
  // The latest allocations to be freed keep their addresses, so that a use of one is issued as such.
  void free(Word start);
  void free_all_of(ObjectId context);

  // The end of an allocation counts as in it.
  [[nodiscard]] Spot find(Word address) const;
  [[nodiscard]] std::vector<BlockRef> blocks() const;
  // The words among some bytes that point into SVM which has not been freed.
  [[nodiscard]] std::vector<Patch> pointers_in(std::string_view bytes) const;
  [[nodiscard]] std::vector<Patch> pointers_in(const Blob& blob, Range part, const ChunkSource& source) const;

 private:
  struct Entry {
    BlockRef block;
    ObjectId context;
  };

  void add_pointers(std::string_view bytes, Word offset, std::vector<Patch>& patches) const;

  std::map<Word, Entry> by_start_;
  std::deque<Word> freed_;
};

}  // namespace clmimic::script

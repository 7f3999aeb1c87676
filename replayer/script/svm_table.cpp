#include "replayer/script/svm_table.hpp"

namespace clmimic::script {
namespace {

constexpr std::size_t most_freed_allocations = 64;

}  // namespace

void SvmTable::add(Word start, BlockRef block, ObjectId context) {
  if (const Spot earlier = find(start); earlier && earlier.offset < earlier.block->size) {
    by_start_.erase(start - earlier.offset);
  }
  by_start_.erase(by_start_.lower_bound(start), by_start_.lower_bound(std::max(start, start + block->size)));
  by_start_[start] = {std::move(block), context};
}

void SvmTable::free(Word start) {
  const auto found = by_start_.find(start);
  if (found == by_start_.end() || std::exchange(found->second.block->is_gone, true)) {
    return;
  }
  freed_.push_back(start);
  if (freed_.size() > most_freed_allocations) {
    if (const auto oldest = by_start_.find(freed_.front());
        oldest != by_start_.end() && oldest->second.block->is_gone) {
      by_start_.erase(oldest);
    }
    freed_.pop_front();
  }
}

void SvmTable::free_all_of(ObjectId context) {
  std::erase_if(by_start_, [&](const auto& entry) {
    entry.second.block->is_gone |= entry.second.context == context;
    return entry.second.context == context;
  });
}

Spot SvmTable::find(Word address) const {
  const auto after = by_start_.upper_bound(address);
  if (after == by_start_.begin()) {
    return {};
  }
  const auto& [start, entry] = *std::prev(after);
  return address - start <= entry.block->size ? Spot{entry.block, address - start} : Spot{};
}

std::vector<BlockRef> SvmTable::blocks() const {
  std::vector<BlockRef> all;
  all.reserve(by_start_.size());
  for (const auto& [start, entry] : by_start_) {
    all.push_back(entry.block);
  }
  return all;
}

void SvmTable::add_pointers(std::string_view bytes, Word offset, std::vector<Patch>& patches) const {
  if (by_start_.empty()) {
    return;
  }
  const Word lowest = by_start_.begin()->first;
  const Word span = by_start_.rbegin()->first - lowest + by_start_.rbegin()->second.block->size;
  for (const Word word : words_in(bytes)) {
    if (const Spot target = word - lowest <= span ? find(word) : Spot{}; target.holds(0)) {
      patches.push_back({offset, target.address()});
    }
    offset += sizeof(Word);
  }
}

std::vector<Patch> SvmTable::pointers_in(std::string_view bytes) const {
  std::vector<Patch> patches;
  add_pointers(bytes, 0, patches);
  return patches;
}

std::vector<Patch> SvmTable::pointers_in(const Blob& blob, Range part, const ChunkSource& source) const {
  std::vector<Patch> patches;
  for (Word offset = 0; !by_start_.empty() && !blob.is_dropped() && offset < part.size; offset += chunk_size) {
    add_pointers(blob.read({part.offset + offset, std::min(chunk_size, part.size - offset)}, source), offset, patches);
  }
  return patches;
}

}  // namespace clmimic::script

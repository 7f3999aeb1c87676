#include "replayer/model/svm_addresses.hpp"

#include <cstring>

namespace clmimic {

void SvmAddresses::add(Word live, Word recorded, Word size) {
  remove(live);
  to_recorded_[live] = {recorded, size};
  to_live_[recorded] = {live, size};
}

void SvmAddresses::remove(Word live) {
  if (const auto removed = to_recorded_.extract(live)) {
    const auto back = to_live_.find(removed.mapped().start);
    if (back != to_live_.end() && back->second.start == live) {
      to_live_.erase(back);
    }
  }
}

void SvmAddresses::translate(const Table& table, std::span<char> bytes) {
  if (table.empty()) {
    return;
  }
  const Word lowest = table.begin()->first;
  const Word span = table.rbegin()->first + table.rbegin()->second.size - lowest;
  for (std::size_t offset = 0; offset + sizeof(Word) <= bytes.size(); offset += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &bytes[offset], sizeof(word));
    if (word < lowest || word - lowest > span) {
      continue;
    }
    const auto& [start, counterpart] = *std::prev(table.upper_bound(word));
    if (word - start <= counterpart.size) {
      word = counterpart.start + (word - start);
      std::memcpy(&bytes[offset], &word, sizeof(word));
    }
  }
}

}  // namespace clmimic

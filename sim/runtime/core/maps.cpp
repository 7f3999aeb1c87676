#include "sim/runtime/core/maps.hpp"

#include <utility>

#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {

void Maps::add(Mapping mapping) {
  const StateLock lock;
  const Word pointer = mapping.on_host.start;
  const Mapping& added = mappings_.emplace(pointer, std::move(mapping))->second;
  if (added.is_for_writing) {
    for_writing_.add(added.on_device, &added);
  }
}

// Of several maps with one pointer, the program may have meant any. Ending one for writing refuses no later map.
Maps::ByPointer::const_iterator Maps::choose(const void* pointer) const {
  const auto [first, last] = mappings_.equal_range(to_word(pointer));
  const auto best = std::ranges::max_element(first, last, {}, [](const ByPointer::value_type& entry) {
    return std::pair(!entry.second.was_unmapped, entry.second.is_for_writing);
  });
  return best == last ? mappings_.end() : best;
}

std::optional<Mapping> Maps::find(const void* pointer) const {
  const StateLock lock;
  const auto chosen = choose(pointer);
  return chosen == mappings_.end() ? std::nullopt : std::optional(chosen->second);
}

void Maps::remove(const void* pointer) {
  // Freeing a block takes the lock.
  std::shared_ptr<HostBlock> unwanted;
  const StateLock lock;
  const auto chosen = choose(pointer);
  if (chosen == mappings_.end()) {
    return;
  }
  unwanted = std::exchange(spare_, chosen->second.staging);
  for_writing_.remove_if(chosen->second.on_device, [&](const Mapping* other) { return other == &chosen->second; });
  mappings_.erase(chosen);
  for (auto [other, last] = mappings_.equal_range(to_word(pointer)); other != last; ++other) {
    other->second.was_unmapped = true;
  }
}

std::vector<Mapping> Maps::list() const {
  const StateLock lock;
  std::vector<Mapping> all;
  all.reserve(mappings_.size());
  for (const auto& [pointer, mapping] : mappings_) {
    all.push_back(mapping);
  }
  return all;
}

std::optional<CallStack> Maps::find_for_writing(const Region& on_device) {
  const StateLock lock;
  std::optional<CallStack> found;
  for_writing_.for_each_over(on_device, [&](const Mapping* mapping) {
    if (!found && share_bytes(mapping->on_device, on_device)) {
      found = mapping->mapped_at;
    }
  });
  return found;
}

std::shared_ptr<HostBlock> Maps::staging_for(std::size_t size, std::size_t alignment) {
  StateLock lock;
  // An unmap that has yet to run still has its share.
  if (spare_.use_count() == 1 && spare_->capacity() >= size) {
    return std::exchange(spare_, nullptr);
  }
  lock.unlock();
  return std::make_shared<HostBlock>(size, HostBlock::Contents::any, alignment);
}

}  // namespace clmimic::sim

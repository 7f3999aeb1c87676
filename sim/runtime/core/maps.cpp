#include "sim/runtime/core/maps.hpp"

#include <utility>

#include "sim/runtime/core/regions.hpp"
#include "sim/runtime/core/state_lock.hpp"

namespace clmimic::sim {

void Maps::add(Mapping mapping) {
  const StateLock lock;
  mappings_.push_back(std::move(mapping));
}

// Of several maps with one pointer, the program may have meant any. Ending one for writing refuses no later map.
std::vector<Mapping>::const_iterator Maps::choose(const void* pointer) const {
  const auto has_pointer = [&](const Mapping& mapping) { return mapping.on_host.start == to_word(pointer); };
  const auto best = std::ranges::max_element(mappings_, {}, [&](const Mapping& mapping) {
    return std::tuple(has_pointer(mapping), !mapping.was_unmapped, mapping.is_for_writing);
  });
  return best != mappings_.end() && has_pointer(*best) ? best : mappings_.end();
}

std::optional<Mapping> Maps::find(const void* pointer) const {
  const StateLock lock;
  const auto chosen = choose(pointer);
  return chosen == mappings_.end() ? std::nullopt : std::optional(*chosen);
}

void Maps::remove(const void* pointer) {
  // Freeing a block takes the lock.
  std::shared_ptr<HostBlock> unwanted;
  const StateLock lock;
  const auto chosen = choose(pointer);
  if (chosen == mappings_.end()) {
    return;
  }
  unwanted = std::exchange(spare_, chosen->staging);
  mappings_.erase(chosen);
  for (Mapping& other : mappings_) {
    other.was_unmapped |= other.on_host.start == to_word(pointer);
  }
}

std::vector<Mapping> Maps::list() const {
  const StateLock lock;
  return mappings_;
}

std::optional<CallStack> Maps::find_for_writing(const Region& on_device) const {
  const StateLock lock;
  const auto found = std::ranges::find_if(mappings_, [&](const Mapping& mapping) {
    return mapping.is_for_writing && share_bytes(mapping.on_device, on_device);
  });
  return found == mappings_.end() ? std::nullopt : std::optional(found->mapped_at);
}

std::shared_ptr<HostBlock> Maps::staging_for(std::size_t size) {
  StateLock lock;
  // An unmap that has yet to run still has its share.
  if (spare_.use_count() == 1 && spare_->capacity() >= size) {
    return std::exchange(spare_, nullptr);
  }
  lock.unlock();
  return std::make_shared<HostBlock>(size, HostBlock::Contents::any);
}

}  // namespace clmimic::sim

#include "sim/checks/host/open_maps.hpp"

#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

const Memory* parent_of(const Memory* object) { return object == nullptr ? nullptr : object->parent(); }

bool covers(const Region& outer, const Region& inner) {
  return outer.is_contiguous() && outer.start <= inner.start && inner.end() <= outer.end();
}

}  // namespace

bool OpenMaps::Map::is(const Memory* other_object, const Mapping& other) const {
  return object == other_object && on_host == other.on_host && is_for_writing == other.is_for_writing;
}

std::optional<CallStack> OpenMaps::open(const Memory* object, const Mapping& mapping, bool knows_all) {
  const bool is_programs_memory = object != nullptr && object->used_memory() != nullptr;
  Map opened{object,
             parent_of(object),
             parent_of(parent_of(object)),
             object == nullptr ? WeakRef<Memory>() : *object,
             mapping.on_device,
             mapping.on_host,
             mapping.is_for_writing,
             mapping.mapped_at,
             Snapshot(is_programs_memory)};
  std::optional<CallStack> rival;
  bool must_stay = mapping.is_only_for_reading && knows_all;
  const std::lock_guard lock(mutex_);
  drop_maps_of_dead();
  for (Map& other : maps_) {
    if (!share_bytes(other.on_device, mapping.on_device)) {
      continue;
    }
    must_stay = must_stay && !other.is_for_writing;
    if (mapping.is_for_writing) {
      other.contents.clear();
      const bool are_relatives = object != nullptr && other.object != nullptr && other.object != object;
      rival = other.is_for_writing && are_relatives ? other.mapped_at : rival;
    }
  }
  if (must_stay) {
    opened.contents.renew(mapping.on_host);
  }
  maps_.push_back(std::move(opened));
  update_idleness();
  return rival;
}

std::optional<StrayWrite> OpenMaps::compare_before_unmap(const Memory* object, const Mapping& mapping) {
  const std::lock_guard lock(mutex_);
  for (Map& map : maps_) {
    if (map.is(object, mapping) && !map.contents.is_empty()) {
      const Snapshot::Verdict verdict = map.contents.compare(map.on_host);
      map.contents.clear();
      if (verdict.kind == Snapshot::Verdict::Kind::changed) {
        return StrayWrite{verdict.address - map.on_host.start, map.mapped_at, CallStack::unknown, false};
      }
    }
  }
  return std::nullopt;
}

bool OpenMaps::close(const Memory* object, const Mapping& mapping, CallStack unmapped_at, bool knows_all) {
  const std::lock_guard lock(mutex_);
  const std::size_t count = maps_.size();
  if (object == nullptr) {
    // The specification does not count the maps of SVM.
    std::erase_if(maps_,
                  [&](const Map& map) { return map.object == nullptr && map.on_host.start == mapping.on_host.start; });
  } else if (const auto ended = std::ranges::find_if(maps_, [&](const Map& map) { return map.is(object, mapping); });
             ended != maps_.end()) {
    maps_.erase(ended);
  }
  // A HostView looks after the program's own memory.
  if (maps_.empty() && knows_all && object != nullptr && object->used_memory() == nullptr) {
    last_ = {mapping.on_host, mapping.mapped_at, unmapped_at, mapping.is_copy(), mapping.staging, Snapshot()};
    // Keeping all of every large upload would cost more than even a thorough run may.
    last_.contents.renew(mapping.on_host, false);
  }
  update_idleness();
  return maps_.size() != count;
}

std::optional<StrayWrite> OpenMaps::compare_unmapped() {
  const std::lock_guard lock(mutex_);
  if (last_.contents.is_empty()) {
    return std::nullopt;
  }
  const std::shared_ptr<HostBlock> staging = last_.staging.lock();
  const Snapshot::Verdict verdict =
      last_.is_staged && !staging ? Snapshot::Verdict() : last_.contents.compare(last_.on_host);
  last_.contents.clear();
  update_idleness();
  if (verdict.kind != Snapshot::Verdict::Kind::changed) {
    return std::nullopt;
  }
  return StrayWrite{verdict.address - last_.on_host.start, last_.mapped_at, last_.unmapped_at, true};
}

// A map of any part of an object makes all of it mapped, and whatever it was made from. Other objects count if they
// have any of the mapped bytes. SVM is mapped byte by byte.
std::vector<MapConflict> OpenMaps::conflicts_with(const Memory* object, const Region& bytes, bool writes) {
  std::vector<MapConflict> conflicts;
  const std::lock_guard lock(mutex_);
  drop_maps_of_dead();
  for (Map& map : maps_) {
    if (!writes && !map.is_for_writing) {
      continue;
    }
    const bool is_mapped = object != nullptr && map.object != nullptr &&
                           (object == map.object || object == map.parent || object == map.grandparent ||
                            share_bytes(Region::linear(to_word(object->data()), object->size()), map.on_device));
    if (is_mapped || share_bytes(bytes, map.on_device)) {
      map.contents.clear();
      conflicts.push_back({map.on_device, map.is_for_writing, map.mapped_at, object == map.object,
                           is_mapped || covers(map.on_device, bytes)});
    }
  }
  return conflicts;
}

void OpenMaps::forget_contents() {
  const std::lock_guard lock(mutex_);
  last_.contents.clear();
  for (Map& map : maps_) {
    map.contents.clear();
  }
  update_idleness();
}

void OpenMaps::drop_maps_of_dead() {
  std::erase_if(maps_, [](const Map& map) { return map.object != nullptr && !map.life.is_alive(); });
}

}  // namespace clmimic::sim

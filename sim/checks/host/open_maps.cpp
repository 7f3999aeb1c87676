#include "sim/checks/host/open_maps.hpp"

#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

const Region everywhere = Region::linear(0, UINT64_MAX);

const Memory* parent_of(const Memory* object) { return object == nullptr ? nullptr : object->parent(); }

bool covers(const Region& outer, const Region& inner) {
  return outer.is_contiguous() && outer.start <= inner.start && inner.end() <= outer.end();
}

}  // namespace

bool OpenMaps::Map::is(const Memory* other_object, const Mapping& other) const {
  return object == other_object && on_host == other.on_host && is_for_writing == other.is_for_writing;
}

// The living maps near these bytes that would be at odds with a use of their own bytes.
template <typename Visitor>
void OpenMaps::for_each_rival(const Region& on_device, bool writes, const Visitor& visit) {
  drop_maps_of_dead();
  const auto visit_living = [&](Map& map) {
    if (!map.is_dead()) {
      visit(map);
    }
  };
  writing_.for_each_over(on_device, visit_living);
  if (writes) {
    reading_.for_each_over(on_device, visit_living);
  }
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
             MapContents()};
  std::optional<CallStack> rival;
  bool must_stay = mapping.is_only_for_reading && knows_all;
  const std::lock_guard lock(mutex_);
  for_each_rival(mapping.on_device, mapping.is_for_writing, [&](Map& other) {
    if (!share_bytes(other.on_device, mapping.on_device)) {
      return;
    }
    must_stay = must_stay && !other.is_for_writing;
    if (mapping.is_for_writing) {
      other.contents.clear();
      const bool are_relatives = object != nullptr && other.object != nullptr && other.object != object;
      rival = other.is_for_writing && are_relatives ? other.mapped_at : rival;
    }
  });
  if (must_stay) {
    opened.contents.keep(mapping.on_host, is_programs_memory);
  }
  maps_like(mapping).add(mapping.on_device, std::move(opened));
  update_idleness();
  return rival;
}

std::optional<StrayWrite> OpenMaps::compare_before_unmap(const Memory* object, const Mapping& mapping) {
  const std::lock_guard lock(mutex_);
  std::optional<StrayWrite> write;
  reading_.for_each_over(mapping.on_device, [&](Map& map) {
    if (!write && map.is(object, mapping)) {
      const Snapshot::Verdict verdict = map.contents.compare();
      if (verdict.kind == Snapshot::Verdict::Kind::changed) {
        write = StrayWrite{verdict.address - map.on_host.start, map.mapped_at, CallStack::unknown, false};
      }
    }
  });
  return write;
}

bool OpenMaps::close(const Memory* object, const Mapping& mapping, CallStack unmapped_at, bool knows_all) {
  const std::lock_guard lock(mutex_);
  const std::size_t before = count();
  if (object == nullptr) {
    // The specification does not count the maps of SVM.
    const auto is_ended = [&](const Map& map) {
      return map.object == nullptr && map.on_host.start == mapping.on_host.start;
    };
    reading_.remove_if(mapping.on_device, is_ended);
    writing_.remove_if(mapping.on_device, is_ended);
  } else {
    bool has_ended = false;
    maps_like(mapping).remove_if(mapping.on_device, [&](const Map& map) {
      return !map.is_dead() && map.is(object, mapping) && !std::exchange(has_ended, true);
    });
  }
  // A HostView looks after the program's own memory.
  if (count() == 0 && knows_all && object != nullptr && object->used_memory() == nullptr) {
    last_ = {mapping.on_host, mapping.mapped_at, unmapped_at, mapping.is_copy(), mapping.staging, Snapshot()};
    // Keeping all of every large upload would cost more than even a thorough run may.
    last_.contents.renew(mapping.on_host, false);
  }
  update_idleness();
  return count() != before;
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
  const Region whole = object == nullptr ? bytes : Region::linear(to_word(object->data()), object->size());
  const Word start = std::min(whole.start, bytes.start);
  for_each_rival(Region::linear(start, std::max(whole.end(), bytes.end()) - start), writes, [&](Map& map) {
    const bool is_mapped = object != nullptr && map.object != nullptr &&
                           (object == map.object || object == map.parent || object == map.grandparent ||
                            share_bytes(whole, map.on_device));
    if (is_mapped || share_bytes(bytes, map.on_device)) {
      map.contents.clear();
      conflicts.push_back({map.on_device, map.is_for_writing, map.mapped_at, object == map.object,
                           is_mapped || covers(map.on_device, bytes)});
    }
  });
  return conflicts;
}

void OpenMaps::forget_contents() {
  const std::lock_guard lock(mutex_);
  last_.contents.clear();
  reading_.for_each_over(everywhere, [](Map& map) { map.contents.clear(); });
  update_idleness();
}

// Many maps are swept more rarely, so that a use costs the same however many there are.
void OpenMaps::drop_maps_of_dead() {
  constexpr std::size_t maps_per_use = 4;
  if (++uses_since_sweep_ * maps_per_use >= count()) {
    uses_since_sweep_ = 0;
    const auto is_dead = [](const Map& map) { return map.is_dead(); };
    reading_.remove_if(everywhere, is_dead);
    writing_.remove_if(everywhere, is_dead);
  }
}

}  // namespace clmimic::sim

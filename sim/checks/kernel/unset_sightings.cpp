#include "sim/checks/kernel/unset_sightings.hpp"

#include "icd/report.hpp"
#include "sim/checks/kernel/launch_shadows.hpp"

namespace clmimic::sim {
namespace {

struct Wording {
  std::string_view title;
  std::string_view verb;
};

Wording wording_of(UnsetUse use) {
  switch (use) {
    case UnsetUse::branch:
    case UnsetUse::loop_exit:
      return {"branch on an uninitialised value", "branched on"};
    case UnsetUse::address:
      return {"uninitialised value used in an address", "took an address that depends on"};
    case UnsetUse::coordinate:
      return {"uninitialised value used in an image's coordinates", "took coordinates that depend on"};
    case UnsetUse::printed:
      return {"uninitialised value printed", "printed"};
    default:
      return {"uninitialised value reaches the host", "stored"};
  }
}

KernelFinding describe(const UnsetPlace& place, const UnsetSighting& sighting, const KernelCode& code,
                       std::string_view target) {
  const Site& site = code.sites[place.site];
  const auto [title, verb] = wording_of(place.use);
  const WorkItem& item = sighting.first_item;
  std::string detail =
      fmt::format("work-item ({}, {}, {}) {} an uninitialised value{}", item.x, item.y, item.z, verb, place.origins);
  if (!target.empty()) {
    detail += fmt::format(" in '{}'", printable(target));
  }
  if (sighting.count > 1) {
    detail += fmt::format("; {} more like it", fmt::group_digits(sighting.count - 1));
  }
  if (sighting.has_ended_items) {
    detail += "; the work-items that it kept in the loop were stopped";
  }
  return {.check = Check::uninitialised,
          .title = std::string(title),
          .file = code.files[site.file],
          .line = site.line,
          .column = site.column,
          .detail = std::move(detail)};
}

UnsetStore describe_store(const UnsetPlace& place, std::uint32_t object, const UnsetSighting& sighting,
                          const LaunchContext& context) {
  const KernelCode& code = context.code;
  std::optional<std::uint32_t> argument;
  UnsetStore store;
  if (sighting.is_in_image) {
    const auto& image = std::get<ImageView>(context.launch.arguments[object]);
    argument = object;
    store.memory = image.shadow;
    std::tie(store.first, store.end) = bounds_of(image);
  } else {
    const MappedObject& memory = context.memory[object];
    argument = object < code.objects.size() ? std::optional(code.objects[object].index) : std::nullopt;
    store = {memory.shadow, memory.data + sighting.first, memory.data + sighting.end, {}};
  }
  const bool has_name = argument && *argument < code.argument_names.size();
  store.finding = describe(place, sighting, code, has_name ? code.argument_names[*argument] : "");
  store.finding.argument = argument;
  return store;
}

}  // namespace

void UnsetSightings::add(std::uint32_t place, std::uint32_t object, const UnsetSighting& sighting) {
  const auto [known, is_new] = sightings_.try_emplace({place, sighting.is_in_image, object}, sighting);
  if (!is_new) {
    UnsetSighting& sum = known->second;
    sum.first_item = std::min(sum.first_item, sighting.first_item);
    sum.count += sighting.count;
    sum.cover(sighting.first, sighting.end);
    sum.has_ended_items |= sighting.has_ended_items;
  }
}

void UnsetSightings::absorb(const UnsetSightings& other) {
  for (const auto& [key, sighting] : other.sightings_) {
    add(std::get<0>(key), std::get<2>(key), sighting);
  }
}

void UnsetSightings::conclude(const LaunchContext& context, LaunchResult& result) const {
  for (const auto& [key, sighting] : sightings_) {
    const UnsetPlace& place = context.memory.shadows()->kernel().places[std::get<0>(key)];
    if (place.use == UnsetUse::store) {
      result.unset_stores.push_back(describe_store(place, std::get<2>(key), sighting, context));
    } else {
      result.findings.push_back(describe(place, sighting, context.code, ""));
    }
  }
}

}  // namespace clmimic::sim

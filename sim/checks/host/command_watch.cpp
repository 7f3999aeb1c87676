#include "sim/checks/host/command_watch.hpp"

#include "icd/call_table.hpp"
#include "icd/host_memory.hpp"
#include "icd/report.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/vendor_reactions.hpp"
#include "sim/runtime/core/findings.hpp"

namespace clmimic::sim {
namespace {

using UseKind = MemoryUse::Kind;

HostPlace creation_of(const MemoryUse& use) {
  return use.object != nullptr ? creation_of(*use.object) : creation_of(*use.svm);
}

// As in "the buffer 'in' (64 bytes)".
std::string description_of(const MemoryUse& use) {
  return fmt::format("the {}{} ({})", use.object != nullptr ? noun_for(*use.object) : "SVM allocation",
                     use.argument.empty() ? "" : fmt::format(" '{}'", printable(use.argument)),
                     counted(use.object != nullptr ? use.object->size() : use.svm->size, "byte"));
}

// The command's own place comes last.
void report_use(Finding finding, const MemoryUse& use, CommandOrigin origin, std::string_view kernel) {
  finding.kernel = printable(kernel);
  finding.host_places.insert(finding.host_places.begin(), creation_of(use));
  finding.host_places.push_back(
      {kernel.empty() ? fmt::format("{} called", call_that_enqueues(origin.type)) : "launched", origin.enqueued_at});
  report_finding(finding);
}

Finding describe(const StrayWrite& write, const MemoryUse& use) {
  Finding finding{
      .check = Check::maps,
      .title = write.is_after_unmap ? "write through a pointer that was unmapped" : "write through a read-only map",
      .details = {fmt::format("the program changed {}, at offset {} of the map", description_of(use), write.offset)},
      .host_places = {{"mapped", write.mapped_at}}};
  if (write.is_after_unmap) {
    finding.host_places.push_back({"unmapped", write.unmapped_at});
  } else {
    finding.details.emplace_back("a driver need not copy back a map that lacks CL_MAP_WRITE");
  }
  return finding;
}

Finding describe(const Snapshot::Verdict& verdict, const MemoryUse& use) {
  if (verdict.kind == Snapshot::Verdict::Kind::unreadable) {
    return {.check = Check::host_pointer,
            .title = "CL_MEM_USE_HOST_PTR memory freed while its object is in use",
            .details = {fmt::format("the memory under {} is gone, so the command fails", description_of(use))},
            .vendors = "a real driver would use the freed memory, and may crash"};
  }
  const bool is_svm = use.object == nullptr || use.object->storage().svm() != nullptr;
  return {
      .check = Check::host_pointer,
      .title = fmt::format("{} changed without a map", is_svm ? "coarse-grained SVM" : "CL_MEM_USE_HOST_PTR memory"),
      .details = {fmt::format("the program changed{} the memory under {}, at offset {}", is_svm ? "" : ", or freed,",
                              description_of(use), verdict.address),
                  "a device may have its own copy, which only a map for writing and its unmap, or a write, update"}};
}

// Fine-grained SVM needs no map, so one forbids nothing.
bool has_rules_for_maps(const Location& mapped) {
  return is_enabled(Check::maps) && (mapped.memory || (mapped.svm->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0);
}

OpenMaps& ensure_maps(MemoryWatch& watch) {
  OpenMaps* maps = watch.maps;
  if (maps != nullptr) {
    return *maps;
  }
  auto made = std::make_unique<OpenMaps>();
  return watch.maps.compare_exchange_strong(maps, made.get()) ? *made.release() : *maps;
}

}  // namespace

MemoryWatch::~MemoryWatch() {
  if (const std::shared_ptr<HostView>& either = view ? view : unwatched_view) {
    either->close();
  }
  delete maps.load();
}

MemoryUse MemoryUse::of(const Memory& memory, UseKind kind) {
  if (const SvmAllocation* svm = memory.storage().svm(); svm != nullptr && !is_image_type(memory.type())) {
    return {&memory, nullptr, of(*svm, kind).bytes, kind};
  }
  const Word start = to_word(memory.data());
  return {&memory, nullptr,
          is_image_type(memory.type()) ? static_cast<const Image&>(memory).whole().moved_to(start)
                                       : Region::linear(start, memory.backed_size()),
          kind};
}

MemoryUse MemoryUse::of(const SvmAllocation& svm, UseKind kind) {
  return {nullptr, &svm, Region::linear(to_word(svm.device_data()), svm.size), kind};
}

Result<std::vector<MapConflict>> CommandWatch::begin(const MemoryUse& use) {
  TRY(check_contents(use));
  const MemoryWatch& watch = watch_of(use.object, use.svm);
  if (watch.view) {
    open_use(*watch.view, use);
  }
  OpenMaps* maps = busy_maps(watch);
  return maps == nullptr ? std::vector<MapConflict>()
                         : maps->conflicts_with(use.object, use.bytes, use.kind != UseKind::read);
}

Status CommandWatch::begin_and_report(const MemoryUse& use) {
  for (const MapConflict& conflict : TRY(begin(use))) {
    report_conflict(use, conflict, use.kind != UseKind::read);
  }
  return {};
}

Status CommandWatch::begin_native(const Buffer& buffer) {
  const MemoryUse use = MemoryUse::of(buffer, UseKind::read_and_write);
  for (const MapConflict& conflict : TRY(begin(use))) {
    if (conflict.is_for_writing && conflict.is_total) {
      report_conflict(use, conflict, false);
    }
  }
  return {};
}

void CommandWatch::report_conflict(const MemoryUse& use, const MapConflict& conflict, bool writes) const {
  const std::string_view purpose = conflict.is_for_writing ? "writing" : "reading";
  report_use({.check = Check::maps,
              .title = fmt::format("{} memory that is mapped for {}", writes ? "write to" : "read of", purpose),
              .details = {fmt::format("{} {} mapped for {} when the command runs; unmap it first", description_of(use),
                                      conflict.is_of_same_object ? "is" : "shares its memory with an object that is",
                                      purpose)},
              .host_places = {{"mapped", conflict.mapped_at}}},
             use, origin_, kernel_);
}

// A change to bytes that are now overwritten does no harm, and is how a write from the host pointer itself works.
Status CommandWatch::check_contents(const MemoryUse& use) const {
  const MemoryWatch& watch = watch_of(use.object, use.svm);
  if (watch.is_freed) {
    report_use({.check = Check::released,
                .title = "use of SVM that was freed",
                .details = {fmt::format("the memory of {} was freed before the command ran", description_of(use))},
                .host_places = {{"freed", watch.freed_at}}},
               use, origin_, kernel_);
  }
  OpenMaps* maps = busy_maps(watch);
  if (const std::optional<StrayWrite> write = maps == nullptr ? std::nullopt : maps->compare_unmapped()) {
    report_use(describe(*write, use), use, origin_, kernel_);
  }
  const Snapshot::Verdict verdict =
      watch.view ? watch.view->compare(use.bytes, use.kind == UseKind::overwrite) : Snapshot::Verdict();
  if (verdict.kind != Snapshot::Verdict::Kind::same) {
    report_use(describe(verdict, use), use, origin_, kernel_);
  }
  return verdict.kind == Snapshot::Verdict::Kind::unreadable ? Status(CL_OUT_OF_RESOURCES) : Status();
}

void CommandWatch::open_use(HostView& view, const MemoryUse& use) {
  const bool is_change = use.kind == UseKind::overwrite || (use.kind == UseKind::read_and_write && view.is_shared());
  open_uses_.push_back({&view, use.bytes, is_change});
  if (is_change) {
    view.begin_change(use.bytes);
  }
}

// A transfer touches every byte anyway, but a launch may take far less time than comparing its argument does.
bool CommandWatch::is_slight(const Region& bytes) const {
  constexpr Word bytes_per_item = 64;
  constexpr Word fixed_cost = Word{64} << 10U;
  if (range_ == nullptr) {
    return bytes.size() < fixed_cost;
  }
  const auto [width, height, depth] = range_->global_size;
  return width * height * depth < (bytes.size() + fixed_cost) / bytes_per_item;
}

// With no room for a snapshot, there is only less to compare.
void CommandWatch::end_uses() {
  for (const OpenUse& use : open_uses_) {
    try {
      use.view->end_use(use.bytes, use.is_change, is_slight(use.bytes));
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
}

void CommandWatch::begin_reaching(const MemoryUse& use) {
  const MemoryWatch& watch = watch_of(use.object, use.svm);
  // Other memory may have been changed for a write that has yet to be enqueued.
  if (use.svm != nullptr && !watch.is_freed) {
    std::ignore = check_contents(use);
  }
  if (watch.view) {
    open_use(*watch.view, use);
  }
  if (OpenMaps* maps = busy_maps(watch)) {
    maps->forget_contents();
  }
}

Status CommandWatch::begin_map(const Location& mapped, const Mapping& mapping, bool keeps_contents) const {
  const MemoryUse use{mapped.memory.get(), mapped.svm.get(), mapping.on_device,
                      keeps_contents ? UseKind::read : UseKind::overwrite};
  const MemoryWatch& watch = watch_of(use.object, use.svm);
  TRY(is_idle(watch) ? Status() : check_contents(use));
  if (watch.view) {
    watch.view->begin_change(mapping.on_device);
  }
  return {};
}

void CommandWatch::end_map(const Location& mapped, const Mapping& mapping, bool is_watched) const {
  if (!has_rules_for_maps(mapped)) {
    return;
  }
  const Memory* object = mapped.memory.get();
  MemoryWatch& watch = watch_of(object, mapped.svm.get());
  // The maps of SVM can't be counted, since one unmap may end several.
  if (!is_watched && object != nullptr && busy_maps(watch) == nullptr) {
    ++watch.unwatched_maps;
  } else if (const std::optional<CallStack> rival =
                 ensure_maps(watch).open(object, mapping, watch.unwatched_maps == 0)) {
    report_overlapping_maps(*object, *rival, origin_.enqueued_at);
  }
}

Status CommandWatch::check_copy_back(const Location& owner, const Mapping& mapping) const {
  const MemoryUse use = MemoryUse::of(owner, UseKind::overwrite);
  const Region& source = mapping.on_host;
  if (!watch_of(use.object, use.svm).view || use.svm != nullptr ||
      is_still_mapped(source.start, source.end() - source.start)) {
    return {};
  }
  report_use(describe(Snapshot::Verdict{Snapshot::Verdict::Kind::unreadable}, use), use, origin_, kernel_);
  return Status(CL_OUT_OF_RESOURCES);
}

void CommandWatch::end_unmap(const Location& owner, const Mapping& mapping) const {
  MemoryWatch& watch = watch_of(owner.memory.get(), owner.svm.get());
  if (watch.view) {
    watch.view->end_use(mapping.on_device, true);
  }
  // Of several maps with one pointer, the program may have meant any, so one that is watched ends first.
  const bool knows_all = watch.unwatched_maps == 0;
  OpenMaps* maps = busy_maps(watch);
  const bool was_watched = maps != nullptr && maps->close(owner.memory.get(), mapping, origin_.enqueued_at, knows_all);
  if (!was_watched && !knows_all && owner.memory) {
    --watch.unwatched_maps;
  }
}

void check_before_unmap(const Location& owner, const Mapping& mapping) {
  if (!mapping.is_only_for_reading) {
    return;
  }
  const MemoryUse use = MemoryUse::of(owner, UseKind::read);
  OpenMaps* maps = busy_maps(watch_of(use.object, use.svm));
  if (const auto write = maps == nullptr ? std::nullopt : maps->compare_before_unmap(use.object, mapping)) {
    report_use(
        describe(*write, use), use,
        {owner.memory ? cl_command_type{CL_COMMAND_UNMAP_MEM_OBJECT} : CL_COMMAND_SVM_UNMAP, current_call_stack()}, {});
  }
}

void report_overlapping_maps(const Memory& object, CallStack first, CallStack second) {
  report_finding({.check = Check::maps,
                  .title = "overlapping maps for writing",
                  .details = {fmt::format("bytes of {} are already mapped for writing",
                                          description_of(MemoryUse::of(object, UseKind::read)))},
                  .host_places = {creation_of(object), {"mapped", first}, {"mapped again", second}},
                  .vendors = reactions_to_rule(Rule::maps_for_writing_apart, CallId::clEnqueueMapBuffer) +
                             "; the specification calls for CL_INVALID_OPERATION"});
}

}  // namespace clmimic::sim

// The host's end of reads, writes and maps.
//
// A transfer gets a block of its own, so that reusing the recorded addresses orders nothing. Only a read into memory
// that a device uses directly has to go there.

#include "replayer/script/commands.hpp"

namespace clmimic::script {
namespace {

// For an image that is not known, whose transfer is bound to fail: the largest pixels that there are.
class CautiousCatalogue final : public MemoryCatalogue {
 public:
  explicit CautiousCatalogue(const Model& model) : model_(model) {}

  [[nodiscard]] MemoryLayout layout_of(Word memory) const override {
    MemoryLayout layout = model_.layout_of(memory);
    layout.image.pixel_size = layout.image.pixel_size == 0 ? 4 * sizeof(float) : layout.image.pixel_size;
    return layout;
  }
  [[nodiscard]] Word svm_allocation_at(Word address) const override { return model_.svm_allocation_at(address); }

 private:
  const Model& model_;
};

bool lies_within(const Region& part, const Region& whole) {
  return part.start >= whole.start && part.start <= whole.end() &&
         checked_end(part.moved_to(0)) <= whole.end() - part.start;
}

}  // namespace

void Commands::place_transfer(Plan& plan) {
  const Call& call = plan.recorded.call;
  const CallSpec& spec = call.spec();
  const Transfer transfer = describe_transfer(call, CautiousCatalogue(stage_.model));
  if (call.has("image")) {
    checked_end(Region::linear(0, load<Word>(call.bytes("region"))));
  }
  if (is_map(call.id())) {
    begin_map(plan, transfer);
    return;
  }
  // A pointer to SVM that has been freed stays as it is.
  const auto host_parameter = [&](ParameterName svm_name) {
    const std::uint8_t index = std::min({spec.index_of("ptr"), spec.index_of(svm_name), spec.index_of("svm_ptr")});
    return call.value_at(index) != 0 && plan.issue.operands[index].kind == Operand::Kind::number ? index : no_parameter;
  };
  if (const std::uint8_t source = transfer.from.is_host() ? host_parameter("src_ptr") : no_parameter;
      source != no_parameter) {
    place_upload(plan, source, transfer.from.region);
  }
  if (const std::uint8_t target = transfer.to.is_host() ? host_parameter("dst_ptr") : no_parameter;
      target != no_parameter) {
    place_download(plan, target, transfer.to.region, transfer.from);
  }
}

void Commands::place_upload(Plan& plan, std::uint8_t parameter, const Region& recorded) {
  const Region region = recorded.moved_to(recorded.start - plan.recorded.call.arguments[parameter]);
  const Word size = checked_end(region);
  // Behind a user event, the recorder can't get between a read and the write that passes its bytes on.
  const bool is_gated = plan.command != nullptr && plan.command->gates.any_closed();
  if (const Spot relay = is_gated ? open_reads_.source_of(Region::linear(recorded.start - region.start, size)) : Spot{};
      relay.holds(size)) {
    plan.issue.operands[parameter] = address(relay.address());
    plan.keep(relay.block);
    return;
  }
  const BlockRef block = allocate_for(stage_, plan.recorded.call, size);
  const Data* upload = plan.recorded.find(Purpose::upload);
  if (upload != nullptr) {
    put(stage_, {block->id, region}, upload->blob);
  }
  plan.issue.lacks_input = upload == nullptr;
  plan.issue.operands[parameter] = address({block->id, 0});
  plan.keep(block);
}

void Commands::place_download(Plan& plan, std::uint8_t parameter, const Region& recorded, const Place& source) {
  const Word pointer = plan.recorded.call.arguments[parameter];
  const Word lead = recorded.start - pointer;
  const Word size = checked_end(recorded.moved_to(lead));
  Spot spot = plan.command != nullptr ? lent_.claim(Region::linear(pointer, size)) : Spot{};
  if (!spot) {
    spot.block = allocate_for(stage_, plan.recorded.call, size);
  }
  ++spot.block->changes;
  plan.issue.operands[parameter] = address(spot.address());
  plan.fills_host_memory = true;
  plan.keep(spot.block);
  if (plan.command == nullptr) {
    return;
  }
  const auto read = open_reads_.add(recorded, {spot.block, spot.offset + lead});
  plan.when_ended.emplace_back([read](bool /*succeeded*/) {});
  if (const auto due = due_result(plan, plan.recorded.find(Purpose::download), source)) {
    due->read = read;
    expect(plan, due, spot.block, {spot.block->id, recorded.moved_to(spot.offset + lead)});
  }
}

void Commands::begin_map(Plan& plan, const Transfer& transfer) {
  const Call& call = plan.recorded.call;
  if (plan.command == nullptr || !plan.command->mapping) {
    return;
  }
  const auto map = std::make_shared<OpenMap>();
  const Region& device = transfer.from.region;
  map->recorded = plan.command->mapping;
  map->span.region = {0, device.row_size, device.rows, device.slices, device.row_size, device.row_size * device.rows};
  const Word size = checked_end(map->span.region);
  bool is_sound = false;
  if (const Memory* memory = stage_.model.objects.find<Memory>(transfer.from.object)) {
    map->block = stage_.draft.new_block(size);
    plan.issue.block = map->block->id;
    is_sound = memory->references != 0 && lies_within(device, memory->layout.whole) &&
               (memory->layout.image.type != 0) == call.has("image");
    if (call.has("image")) {
      map->span.pitches =
          memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? Span::Pitches::mapped_layers : Span::Pitches::mapped;
    }
    map->block->is_gone = !is_sound;
  } else if (const Spot spot = stage_.svm.find(call.value("svm_ptr")); spot.holds(size)) {
    map->block = spot.block;
    map->span.region.start = spot.offset;
    is_sound = true;
  } else {
    return;
  }
  map->span.block = map->block->id;
  maps_[map->recorded.get()] = map;

  const Data* download = plan.recorded.find(Purpose::download);
  const auto allocation = stage_.model.allocation_of(transfer.from.object);
  map->loan = is_sound ? lent_.loan_of(allocation.get()) : nullptr;
  if (map->loan) {
    ++map->loan->maps;
    map->loan->note(device, download == nullptr ? nullptr : &download->blob);
  }
  // A map for writing alone promises nothing that the program could use.
  const Word flags = call.value("map_flags");
  const bool is_read = flags == 0 || (flags & CL_MAP_READ) != 0;
  plan.when_ended.emplace_back(
      [this, map, due = due_result(plan, is_read ? download : nullptr, transfer.from)](bool succeeded) {
        map->has_ended = succeeded;
        if (!succeeded || map->block->is_gone) {
          return;
        }
        if (due && due->expect.blob.size == map->span.region.size() &&
            (!map->is_unmapped || map->unmap_gates.any_closed())) {
          due->expect.at = map->span;
          stage_.draft.add(std::move(due->expect));
        }
        if (map->late_upload && map->unmap_gates.any_closed()) {
          put(stage_, map->span, *map->late_upload);
        }
      });
}

std::shared_ptr<OpenMap> Commands::map_to_end(const Plan& plan) const {
  const Call& call = plan.recorded.call;
  if (plan.command != nullptr) {
    const auto found = maps_.find(plan.command->mapping.get());
    return found == maps_.end() ? nullptr : found->second;
  }
  const Word pointer = call.value("mapped_ptr") + call.value("svm_ptr");
  const auto found = std::ranges::find_if(maps_, [&](const auto& entry) { return entry.first->pointer == pointer; });
  return found == maps_.end() ? nullptr : found->second;
}

void Commands::end_map(Plan& plan) {
  const Call& call = plan.recorded.call;
  const std::shared_ptr<OpenMap> map = map_to_end(plan);
  if (call.value("mapped_ptr") != 0) {
    const BlockRef block = map ? map->block : stage_.draft.allocate(1);
    operand(plan.issue, Role::host_memory) = address({block->id, 0});
    plan.when_ended.emplace_back([block](bool /*succeeded*/) {});
  }
  if (!map) {
    return;
  }
  const Data* upload = map->recorded->is_writable ? plan.recorded.find(Purpose::upload) : nullptr;
  // Even an unmap that failed may succeed here, and take the memory away.
  const bool can_be_written = !std::exchange(map->is_unmapped, true) && !map->block->is_gone;
  if (upload != nullptr && can_be_written && map->has_ended) {
    put(stage_, map->span, upload->blob);
    ++map->block->changes;
  } else if (upload != nullptr && can_be_written && plan.command != nullptr && plan.command->gates.any_closed()) {
    map->late_upload = upload->blob;
    map->unmap_gates = plan.command->gates;
  }
  if (plan.command == nullptr) {
    return;
  }
  if (map->loan) {
    --map->loan->maps;
    if (upload != nullptr) {
      map->loan->note(map->recorded->device, &upload->blob);
    }
  }
  maps_.erase(map->recorded.get());
}

void Commands::end_maps_of(const Memory& memory) {
  for (const auto& mapping : memory.mappings) {
    if (const auto map = maps_.extract(mapping.get())) {
      map.mapped()->block->is_gone = true;
    }
  }
}

}  // namespace clmimic::script

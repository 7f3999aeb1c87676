#include "replayer/inspect/transfer_finder.hpp"

#include "traces/call_text.hpp"

namespace clmimic::inspect {
namespace {

// For each allocation. The oldest go first.
constexpr std::size_t max_remembered = 1024;
// How far beyond the last wanted call to look for the launch that gives an upload its type.
constexpr Serial max_calls_for_type = 100'000;

// The one type of all the region's typed bytes, if it has whole elements of one.
values::Type type_in(const Allocation& allocation, const Region& region) {
  values::Type type;
  for (const values::Run& run :
       values::runs_of(allocation, Region::linear(region.start, region.end() - region.start))) {
    if (!run.type->is_known()) {
      continue;
    }
    if ((type && *type != *run.type) || run.lead % run.type->size != run.range.offset % run.type->size) {
      return nullptr;
    }
    type = run.type;
  }
  return type;
}

// The memory object or the SVM allocation at the device's end of a transfer.
Word object_in(const Model& model, const Call& call, const Data& data) {
  if (call.has("mem_list")) {
    return load<Word>(call.bytes("mem_list"), std::min<Word>(data.object, UINT32_MAX));
  }
  if (is_unmap(call.id())) {
    return call.has("memobj") ? call.value("memobj") : model.svm_allocation_at(call.value("svm_ptr"));
  }
  const Transfer transfer = describe_transfer(call, model);
  return transfer.from.is_device() ? transfer.from.object : transfer.to.object;
}

template <typename Element>
void remember(std::vector<Element>& list, Element element) {
  if (list.size() == max_remembered) {
    list.erase(list.begin(), list.begin() + max_remembered / 4);
  }
  list.push_back(std::move(element));
}

}  // namespace

TransferFinder::TransferFinder(const Trace& trace, std::uint32_t process, const Filter& filter,
                               std::uint64_t earlier_launches, std::function<bool(Found)> on_found)
    : process_(process),
      filter_(filter),
      earlier_launches_(earlier_launches),
      on_found_(std::move(on_found)),
      knowledge_(trace, Exemptions("", "")),
      follower_(knowledge_, process),
      provenance_(follower_) {}

bool TransferFinder::step() {
  const auto is_final = [](const auto& weak) { return weak.expired() || weak.lock()->type; };
  while (!awaiting_type_.empty() && is_final(awaiting_type_.back())) {
    awaiting_type_.pop_back();
  }
  if (can_find_more()) {
    last_wanted_ = reached_;
  } else if (awaiting_type_.empty() || reached_ - last_wanted_ > max_calls_for_type) {
    return false;
  }
  return follower_.step(*this);
}

bool TransferFinder::can_find_more() const {
  if (has_enough_ || (has_passed_launch_ && results_.empty())) {
    return false;
  }
  // An upload in the range may be for a launch after it.
  return reached_ <= filter_.last || filter_.kernel;
}

void TransferFinder::on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& /*code*/) {
  names_.add(recorded);
  reached_ = recorded.serial;
  add_watched(recorded, Purpose::host_change);
}

void TransferFinder::on_object(const RecordedCall& recorded, const Made& made) {
  if (const Data* upload = made.object->kind == ObjectKind::memory ? recorded.find(Purpose::upload) : nullptr) {
    const auto& memory = static_cast<const Memory&>(*made.object);
    add(recorded, *upload, made.handle, memory.allocation, memory.layout.whole, &memory);
  }
}

void TransferFinder::on_enqueue(const RecordedCall& recorded, const Command& command) {
  const Model& model = follower_.model;
  if (command.kernel && filter_.kernel) {
    claim_for_launch(command);
  }
  add_watched(recorded, Purpose::host_result);
  const std::vector<Access>& accesses = command.accesses;
  const std::size_t first_replaced = std::ranges::find(accesses, Access::Use::replace, &Access::use) - accesses.begin();
  for (const Data& data : recorded.data) {
    const Word index = data.object + (data.purpose == Purpose::upload ? first_replaced : 0);
    if ((data.purpose == Purpose::upload || data.purpose == Purpose::download) && index < accesses.size()) {
      const Word object = object_in(model, recorded.call, data);
      add(recorded, data, object, accesses[index].allocation, accesses[index].region,
          model.objects.find<Memory>(object));
    }
  }
  for (const Access& access : accesses) {
    if (access.use == Access::Use::replace && access.region.size() >= access.allocation->size && !command.mapping) {
      results_.erase(access.allocation.get());
    }
  }
}

void TransferFinder::on_execution(const Command& command) {
  for (const Access& access : command.accesses) {
    const auto found = command.kernel ? tracked_.find(access.allocation.get()) : tracked_.end();
    if (found == tracked_.end()) {
      continue;
    }
    std::erase_if(found->second.untyped, [&](const std::weak_ptr<FoundTransfer>& weak) {
      const Found transfer = weak.lock();
      if (transfer && !transfer->region.overlaps(access.region)) {
        return false;
      }
      if (const values::Type type = transfer ? type_in(*access.allocation, transfer->region) : nullptr) {
        transfer->type = type;
      }
      return true;
    });
  }
}

void TransferFinder::add_watched(const RecordedCall& recorded, Purpose purpose) {
  const Model& model = follower_.model;
  for (const Data& data : recorded.data) {
    if (const auto allocation = data.purpose == purpose ? model.allocation_of(data.object) : nullptr) {
      add(recorded, data, data.object, allocation, Region::linear(data.offset, data.blob.size),
          model.objects.find<Memory>(data.object));
    }
  }
}

void TransferFinder::add(const RecordedCall& recorded, const Data& data, Word object,
                         const std::shared_ptr<Allocation>& allocation, const Region& region, const Memory* memory) {
  const bool is_upload = goes_to_device(data);
  if (has_enough_ || data.blob.size == 0 || !filter_.passes_place(process_, recorded) ||
      !filter_.passes_outcome(recorded) ||
      (filter_.kernel ? !is_upload && !results_.contains(allocation.get()) : recorded.inherited)) {
    return;
  }
  auto found = std::make_shared<FoundTransfer>();
  const NamedObject* named = recorded.call.returned == object && recorded.call.spec().kind == CallKind::create
                                 ? names_.find_made(object)
                                 : names_.find(object);
  const bool is_regular = region.row_size != 0 && region.rows != 0 && region.slices != 0 &&
                          data.blob.size % region.row_size == 0 &&
                          data.blob.size / region.row_size % region.rows == 0 &&
                          data.blob.size / region.row_size / region.rows == region.slices;
  *found = {recorded.serial,
            recorded.call.id(),
            is_upload,
            named != nullptr ? object_label(*named) : fmt::format("{}#{:x}", memory != nullptr ? "mem" : "svm", object),
            is_regular ? region : Region::linear(region.start, data.blob.size),
            memory != nullptr ? memory->layout.whole.start : 0,
            data.blob,
            nullptr};
  if (memory != nullptr && is_image_type(memory->type)) {
    found->type = values::pixel_type(memory->format);
  } else {
    found->type = type_in(*allocation, found->region);
    if (data.purpose != Purpose::download || !found->type) {
      remember<std::weak_ptr<FoundTransfer>>(tracked(allocation).untyped, found);
    }
  }
  if (!filter_.kernel || !is_upload) {
    hand_over(std::move(found));
    return;
  }
  std::vector<Found>& unclaimed = tracked(allocation).unclaimed;
  std::erase_if(unclaimed, [&](const Found& older) {
    const Region& newer = found->region;
    return older->region == newer ||
           (newer.is_contiguous() && newer.start <= older->region.start && older->region.end() <= newer.end());
  });
  remember(unclaimed, std::move(found));
}

void TransferFinder::claim_for_launch(const Command& command) {
  const bool is_wanted = command.kernel->name == filter_.kernel && names_.launch_number() != 0 &&
                         (filter_.launch == 0 || filter_.launch == earlier_launches_ + names_.launch_number());
  has_passed_launch_ = has_passed_launch_ || (is_wanted && filter_.launch != 0);
  for (const Access& access : command.accesses) {
    if (access.writes() && !is_wanted) {
      results_.erase(access.allocation.get());
    } else if (access.writes()) {
      results_[access.allocation.get()] = access.allocation;
    }
    if (!is_wanted) {
      continue;
    }
    std::erase_if(tracked(access.allocation).unclaimed, [&](const Found& upload) {
      if (upload->region.overlaps(access.region)) {
        hand_over(upload);
      }
      return upload->region.overlaps(access.region);
    });
  }
}

void TransferFinder::hand_over(Found found) {
  if (!found->type) {
    awaiting_type_.push_back(found);
  }
  has_enough_ = has_enough_ || !on_found_(std::move(found));
}

// A weak pointer keeps its allocation's address from being used again.
TransferFinder::Tracked& TransferFinder::tracked(const std::shared_ptr<Allocation>& allocation) {
  if (tracked_.size() >= sweep_at_) {
    std::erase_if(tracked_, [](const auto& entry) { return entry.second.allocation.expired(); });
    std::erase_if(results_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * tracked_.size() + 64;
  }
  Tracked& entry = tracked_[allocation.get()];
  entry.allocation = allocation;
  return entry;
}

}  // namespace clmimic::inspect

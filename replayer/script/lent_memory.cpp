#include "replayer/script/lent_memory.hpp"

namespace clmimic::script {
namespace {

// Whether a driver shares the memory depends on its alignment, up to this.
constexpr Word page_size = 4096;
// Changes that lie closer together are put as one.
constexpr Word least_gap = 64;

// The recorder finds changes a block at a time. The rest of a block holds the recorded device's results, which must not
// replace the new device's, so only the parts that differ from what was there count.
std::vector<Range> changed_parts(const Storage& before, const Data& change, const Trace& trace) {
  std::vector<Range> parts;
  Content content;
  for (Word first = 0; first < change.blob.size; first += chunk_size) {
    const std::string now = change.blob.read({first, chunk_size}, trace);
    std::string was(now.size(), '\0');
    std::ranges::transform(now, was.begin(), [](char byte) { return static_cast<char>(~byte); });
    before.read(Region::linear(change.offset + first, now.size()), content);
    for (const Piece& piece : content) {
      if (piece.origin->uploaded) {
        const std::string known = piece.origin->uploaded->read({piece.offset, piece.length}, trace);
        was.replace(piece.position, known.size(), known);
      }
    }
    for (Word index = 0; index < now.size(); ++index) {
      if (now[index] == was[index]) {
        continue;
      }
      if (parts.empty() || first + index > parts.back().end() + least_gap) {
        parts.push_back({first + index, 0});
      }
      parts.back().size = first + index + 1 - parts.back().offset;
    }
  }
  return parts;
}

}  // namespace

void put(Stage& stage, const Span& to, const Blob& blob, Range part) {
  if (part.size == to.region.size() && part.size != 0) {
    stage.draft.add(Put{to, blob, part.offset, stage.svm.pointers_in(blob, part, stage.trace)});
  }
}

void Loan::note(const Region& part, const Blob* blob) {
  const bool is_known = blob != nullptr && blob->size == part.size();
  recorded.write(part, is_known ? Origin::from_host(*blob) : Origin::from_device({}));
}

std::shared_ptr<LentMemory::Stretch> LentMemory::stretch_around(Word start, Word size) const {
  const auto after = stretches_.upper_bound(start);
  const auto stretch = after == stretches_.begin() ? nullptr : std::prev(after)->second.lock();
  const bool holds_it =
      stretch && start - stretch->start <= stretch->size && size <= stretch->size - (start - stretch->start);
  return holds_it ? stretch : nullptr;
}

BlockRef LentMemory::provide(const RecordedCall& recorded, Issue& issue) {
  const Call& call = recorded.call;
  const MemoryLayout layout = created_layout(call, nullptr);
  unbound_ = {};
  if (call.has("image_format") && layout.image.pixel_size == 0 && (call.succeeded() || call.value("host_ptr") != 0)) {
    throw Obstacle("the image's format is not in the core specification");
  }
  const Word start = call.value("host_ptr");
  if (start == 0) {
    return nullptr;
  }
  const Region shape = initial_host_region(call, layout).moved_to(0);
  checked_end({0, layout.image.extent[0], layout.image.pixel_size, 1, 0, 0});
  const Word size = checked_end(shape);
  // Drivers may take the padding after an image's last row too.
  const Word padded_size =
      std::max({size, checked_end({0, shape.row_pitch, shape.rows, shape.slices, shape.row_pitch, shape.slice_pitch}),
                checked_end({0, shape.slice_pitch, shape.slices, 1, shape.slice_pitch, 0})});
  const bool is_lent = (call.value("flags") & CL_MEM_USE_HOST_PTR) != 0;
  if (const Spot svm = stage_.svm.find(start); is_lent && svm.holds(size)) {
    operand(issue, Role::host_memory) = address(svm.address());
    return svm.block;
  }

  std::shared_ptr<Stretch> stretch = is_lent ? stretch_around(start, size) : nullptr;
  if (!stretch || !Spot{stretch->spot.block, stretch->spot.offset + start - stretch->start}.holds(padded_size)) {
    const Word lead = is_lent ? start % page_size : 0;
    const BlockRef block = allocate_for(stage_, call, lead + padded_size, is_lent ? page_size : Draft::usual_alignment);
    stretch = std::make_shared<Stretch>(Stretch{start, {block, lead}, size, {}});
  }
  const Spot spot{stretch->spot.block, stretch->spot.offset + start - stretch->start};
  operand(issue, Role::host_memory) = address(spot.address());
  const Data* upload = recorded.find(Purpose::upload);
  issue.lacks_input = upload == nullptr;
  if (upload != nullptr) {
    put(stage_, {spot.block->id, shape.moved_to(spot.offset)}, upload->blob);
    ++spot.block->changes;
  }
  if (is_lent) {
    unbound_ = {{}, std::make_shared<Loan>(Loan{spot.block, shape.moved_to(spot.offset), {}}), stretch};
    unbound_.loan->note(Region::linear(0, shape.size()), upload == nullptr ? nullptr : &upload->blob);
  }
  return spot.block;
}

void LentMemory::bind(const Memory& memory) {
  Entry entry = std::exchange(unbound_, {});
  if (!entry.loan) {
    return;
  }
  entry.allocation = memory.allocation;
  std::erase_if(entry.stretch->loans, [](const auto& loan) { return loan.expired(); });
  entry.stretch->loans.push_back(entry.loan);
  stretches_[entry.stretch->start] = entry.stretch;
  allocations_[&memory] = memory.allocation.get();
  entries_[memory.allocation.get()] = std::move(entry);
}

void LentMemory::add_svm(const RecordedCall& recorded, const BlockRef& block) {
  const Data* contents = recorded.find(Purpose::download);
  auto loan = std::make_shared<Loan>(Loan{block, Region::linear(0, block->size), {}});
  loan->note(loan->region, contents == nullptr ? nullptr : &contents->blob);
  const ObjectId context = stage_.names.use(recorded.call.value("context"));
  // Another thread may free the same address while the call is in progress.
  stage_.later.emplace(recorded.finished_before, [this, loan, context, start = recorded.call.returned] {
    stage_.svm.add(start, loan->block, context);
    // The model does not say when SVM goes.
    if (entries_.size() >= sweep_at_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.allocation.expired(); });
      sweep_at_ = 2 * entries_.size() + 1;
    }
    if (const auto allocation = stage_.model.allocation_of(start)) {
      entries_[allocation.get()] = {allocation, loan, nullptr};
    }
  });
}

void LentMemory::forget(const Object& object) {
  const auto entry = allocations_.extract(&object);
  const auto found = entry ? entries_.find(entry.mapped()) : entries_.end();
  if (found == entries_.end() || !found->second.stretch) {
    return;
  }
  const Word start = found->second.stretch->start;
  entries_.erase(found);
  if (const auto stretch = stretches_.find(start); stretch != stretches_.end() && stretch->second.expired()) {
    stretches_.erase(stretch);
  }
}

std::shared_ptr<Loan> LentMemory::loan_of(const Allocation* allocation) const {
  const auto found = entries_.find(allocation);
  return found == entries_.end() || found->second.allocation.expired() ? nullptr : found->second.loan;
}

Spot LentMemory::claim(const Region& recorded) {
  const Word size = checked_end(recorded.moved_to(0));
  if (const Spot svm = stage_.svm.find(recorded.start); svm.holds(size)) {
    if (const auto loan = loan_of(stage_.model.allocation_of(recorded.start - svm.offset).get())) {
      loan->note(Region::linear(svm.offset, size), nullptr);
    }
    return svm;
  }
  const auto stretch = stretch_around(recorded.start, size);
  if (!stretch) {
    return {};
  }
  for (const auto& each : stretch->loans) {
    if (const auto loan = each.lock()) {
      loan->recorded = {};
    }
  }
  return {stretch->spot.block, stretch->spot.offset + recorded.start - stretch->start};
}

void LentMemory::put_changes(const RecordedCall& recorded) {
  for (const Data& data : recorded.data) {
    if (data.purpose != Purpose::host_change) {
      continue;
    }
    const auto loan = loan_of(stage_.model.allocation_of(data.object).get());
    if (loan && !loan->block->is_gone && data.offset <= loan->region.size() &&
        data.blob.size <= loan->region.size() - data.offset) {
      put_change(*loan, data);
    }
  }
}

void LentMemory::put_change(Loan& loan, const Data& change) {
  for (Range part : changed_parts(loan.recorded, change, stage_.trace)) {
    // Whole words, so that no pointer is cut.
    const Word end = std::min((part.end() + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word), change.blob.size);
    part.offset -= part.offset % sizeof(Word);
    loan.region.for_each_run(change.offset + part.offset, end - part.offset, [&](Word place, Word packed, Word length) {
      put(stage_, {loan.block->id, Region::linear(place, length)}, change.blob, {packed - change.offset, length});
    });
  }
  ++loan.block->changes;
  loan.note(Region::linear(change.offset, change.blob.size), &change.blob);
}

}  // namespace clmimic::script

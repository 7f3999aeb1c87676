// What commands are expected to leave on the host.

#include "replayer/script/commands.hpp"
#include "replayer/values/provenance.hpp"

namespace clmimic::script {

std::shared_ptr<DueResult> Commands::due_result(const Plan& plan, const Data* data, const Place& source) {
  const RecordedCall& recorded = plan.recorded;
  const bool has_failed = recorded.completion && recorded.completion->status < CL_COMPLETE;
  // A forked process's parent answers for the calls that it inherited.
  if (plan.command == nullptr || data == nullptr || data->blob.is_dropped() || data->blob.size == 0 || has_failed ||
      recorded.inherited) {
    return nullptr;
  }
  auto due = std::make_shared<DueResult>();
  due->memory = source.kind == Place::Kind::memory ? stage_.names.find(source.object) : nullptr;
  due->expect = {.at = {},
                 .blob = data->blob,
                 .patches = stage_.svm.pointers_in(data->blob, {0, data->blob.size}, stage_.trace),
                 .serial = recorded.serial,
                 .call = recorded.call.id(),
                 .memory = due->memory ? due->memory->id : ObjectId{},
                 .origin = source.region};
  if (!due->expect.patches.empty()) {
    due->pointed_to = stage_.svm.blocks();
  }
  if (stage_.options.describes_results && source.is_device()) {
    due->allocation = stage_.model.allocation_of(source.object);
    undescribed_.emplace(recorded.serial, due);
  }
  return due;
}

void Commands::describe_results(const Command& command) {
  while (const auto entry = undescribed_.extract(command.recorded->serial)) {
    DueResult& due = *entry.mapped();
    if (const auto allocation = std::exchange(due.allocation, nullptr);
        allocation && due.expect.origin.size() == due.expect.blob.size) {
      due.expect.runs = values::runs_of(*allocation, due.expect.origin);
    }
  }
}

void Commands::expect(Plan& plan, const std::shared_ptr<DueResult>& due, const BlockRef& block, const Span& span) {
  if (!due || due->expect.blob.size != span.region.size()) {
    return;
  }
  due->expect.at = span;
  plan.when_ended.emplace_back([this, due, block, changes = block->changes](bool succeeded) {
    if (succeeded && !block->is_gone && block->changes == changes && !(due->read && due->read->is_overwritten)) {
      stage_.draft.add(std::move(due->expect));
    }
  });
}

void Commands::watch_lent_memory(Plan& plan) {
  for (const Access& access : plan.command->accesses) {
    // The program may release the object first, and the memory must stay.
    if (const auto loan = lent_.loan_of(access.allocation.get())) {
      const Word writes = access.writes() ? 1 : 0;
      loan->writers += writes;
      loan->block->changes += writes;
      plan.when_ended.emplace_back([loan, writes](bool /*succeeded*/) { loan->writers -= writes; });
    }
  }
  for (const Data& data : plan.recorded.data) {
    const bool is_result = data.purpose == Purpose::host_result;
    const auto loan = is_result ? lent_.loan_of(stage_.model.allocation_of(data.object).get()) : nullptr;
    if (!loan || data.offset > loan->region.size() || data.blob.size > loan->region.size() - data.offset) {
      continue;
    }
    const Region part = Region::linear(data.offset, data.blob.size);
    loan->note(part, &data.blob);
    if (!plan.command->queue->is_on_cpu) {
      continue;
    }
    const auto memory = stage_.model.objects.share<Memory>(data.object);
    const auto due = due_result(plan, &data, {memory ? Place::Kind::memory : Place::Kind::svm, data.object, part});
    plan.when_ended.emplace_back([this, due, loan, changes = loan->block->changes, object = std::weak_ptr(memory),
                                  queue = std::weak_ptr(plan.command->queue)](bool succeeded) {
      const auto held = object.lock();
      if (succeeded && due && loan->block->changes == changes && (held != nullptr) == (due->memory != nullptr)) {
        read_back(*due, *loan, queue.lock(), held.get());
      }
    });
  }
}

// The recorded device left its result in the host's memory, but another may keep a copy of its own. So the result is
// read, where that can change nothing of the program's order or break any rule.
void Commands::read_back(DueResult& due, const Loan& loan, const std::shared_ptr<Queue>& queue, const Memory* memory) {
  if (!queue || queue->references == 0 || !stage_.order.is_idle(queue.get()) || loan.writers != 0 || loan.maps != 0 ||
      loan.block->is_gone) {
    return;
  }
  const Region& part = due.expect.origin;
  const Region whole = memory != nullptr ? memory->layout.whole : loan.region;
  const bool is_image = memory != nullptr && memory->layout.image.type != 0;
  const bool is_hidden = memory != nullptr && (memory->references == 0 ||
                                               (memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0);
  const bool fits = is_image ? whole.is_contiguous() && part.start == whole.start && part.size() == whole.size()
                             : part.start >= whole.start && part.end() <= whole.end();
  if (is_hidden || !fits) {
    return;
  }
  Draft& draft = stage_.draft;
  const BlockRef block = draft.allocate(part.size());
  const Operand on = object(stage_.names.id_of(queue.get()));
  const Operand into = address({block->id, 0});
  const Serial current = std::exchange(draft.serial, due.expect.serial);
  if (memory == nullptr) {
    draft.add_call(CallId::clEnqueueSVMMemcpy,
                   {on, number(CL_TRUE), into, address({loan.block->id, part.start}), number(part.size())});
  } else if (is_image) {
    draft.add_call(CallId::clEnqueueReadImage,
                   {on, object(due.expect.memory), number(CL_TRUE), bytes(bytes_of(Triple{})),
                    bytes(bytes_of(memory->layout.image.extent)), number(0), number(0), into});
  } else {
    draft.add_call(CallId::clEnqueueReadBuffer, {on, object(due.expect.memory), number(CL_TRUE),
                                                 number(part.start - whole.start), number(part.size()), into});
  }
  draft.serial = current;
  due.expect.at = {block->id, Region::linear(0, part.size())};
  draft.add(std::move(due.expect));
}

}  // namespace clmimic::script

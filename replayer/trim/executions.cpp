// Dependencies: what commands need of memory.
//
// A command has two entries, because a user event may hold it back: its call, and its execution, which needs the call.

#include "replayer/trim/dependencies.hpp"

namespace clmimic::trim {
namespace {

using Use = Access::Use;

bool is_barrier(CallId id) {
  return id == CallId::clEnqueueBarrier || id == CallId::clEnqueueBarrierWithWaitList ||
         id == CallId::clEnqueueWaitForEvents || id == CallId::clEnqueueMarker ||
         id == CallId::clEnqueueMarkerWithWaitList;
}

bool may_use_program_variables(const Command& command) {
  const Build* build = command.kernel ? command.kernel->build.get() : nullptr;
  return build != nullptr && build->analysis && build->analysis->has_global_variables();
}

}  // namespace

void Dependencies::on_enqueue(const RecordedCall& recorded, const Command& command) {
  const Call& call = recorded.call;
  const Facts* queue = objects_.find(command.queue.get());
  entry_.part = is_barrier(call.id()) ? Part::barrier : Part::command;
  entry_.subject = queue != nullptr ? queue->made : 0;
  entry_.is_blocking = call.value("blocking") != 0;
  entry_.has_event = command.event != nullptr;
  entry_.is_in_order = command.queue->order.in_order;
  entry_.is_gated = command.gates.any_closed() || command.gates.failure() != CL_COMPLETE;
  if (is_unmap(call.id()) && command.mapping) {
    entry_.needs.push_back(maps_[command.mapping]);
  }
  if (std::ranges::any_of(command.accesses, [](const Access& access) { return !access.is_direct; })) {
    std::ranges::for_each(model_.svm, [&](const auto& allocation) { need_pointer(allocation.first); });
  }
  append_call(recorded);

  if (command.event) {
    objects_[command.event] = {node_, node_, entry_.subject, {}};
  }
  if (is_map(call.id())) {
    maps_[command.mapping] = node_;
  }
  enqueued_ = {node_, is_wanted(recorded)};
  if (command.gates.any_closed()) {
    gated_[recorded.serial] = enqueued_;
    apply_host_changes(node_);
  }
  for (std::size_t index = 1; index < 3 && goal_.failed_allocation; ++index) {
    if (Facts* memory =
            call.spec().slots[index].object == ObjectKind::memory ? facts_of(call.arguments[index]) : nullptr) {
      memory->related = memory->related != 0 ? memory->related : node_;
    }
  }
}

void Dependencies::apply_host_changes(Node writer) {
  for (const HostChange& change : host_changes_) {
    contents_[change.allocation].replace(log_, change.region, {writer});
  }
  host_changes_.clear();
}

bool Dependencies::need_contents(const Command& command) {
  bool meets_result = false;
  for (const Access& access : command.accesses) {
    // What a kernel leaves in the host's own memory is recorded whole.
    const bool is_unseen = access.use == Use::store && command.recorded->results.empty();
    if (is_unseen || access.use == Use::replace || access.use == Use::discard) {
      continue;
    }
    MemoryHistory& history = contents_[access.allocation];
    const MemoryHistory::Source source = history.read(log_, access.region);
    entry_.needs.push_back(source.node);
    meets_result |= source.is_result && (access.use == Use::read_back || access.use == Use::copy_from);
    if (source.is_result && access.use == Use::read_back) {
      history.note_result_seen(access.region);
    }
  }
  return meets_result;
}

void Dependencies::note_writes(const Command& command, MemoryHistory::Source source) {
  for (const Access& access : command.accesses) {
    if (!access.writes()) {
      continue;
    }
    MemoryHistory& history = contents_[access.allocation];
    const bool is_covered = access.covered.offset == 0 && access.covered.size >= access.region.size();
    if (access.use == Use::store && !is_covered) {
      history.overlay(log_, access.region, source);
    } else {
      history.replace(log_, access.region, source);
    }
  }
}

void Dependencies::on_execution(const Command& command) {
  const Serial serial = command.recorded->serial;
  const auto released = gated_.empty() ? decltype(gated_)::node_type() : gated_.extract(serial);
  const Enqueued enqueued = released ? released.mapped() : enqueued_;
  entry_.reset(Part::execution, serial);
  entry_.needs.push_back(enqueued.node);
  const bool meets_result = need_contents(command);
  Facts* program = may_use_program_variables(command) ? objects_.find(command.kernel->parent.get()) : nullptr;
  if (program != nullptr) {
    entry_.needs.push_back(program->related);
  }

  const Node node = log_.append(entry_);
  if (enqueued.is_wanted || (meets_result && command.download)) {
    log_.require(node);
  }
  if (program != nullptr) {
    program->related = node;
  }
  apply_host_changes(node);
  note_writes(command, {node, goal_.watched_launch == serial || meets_result});
  if (goal_.failed_allocation && command.arguments) {
    for (const Argument& argument : command.arguments->by_index) {
      if (Facts* memory = objects_.find(argument.object.lock().get())) {
        memory->related = memory->related != 0 ? memory->related : node;
      }
    }
  }
}

}  // namespace clmimic::trim

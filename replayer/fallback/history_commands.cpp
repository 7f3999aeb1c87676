// History: commands.

#include "replayer/fallback/history.hpp"

namespace clmimic::fallback {
namespace {

using Use = Access::Use;

bool works_on_the_device(const Command& command) {
  return command.kernel || (!command.upload && !command.download && !command.native && !command.accesses.empty());
}

Touch touch_of(const Access& access) {
  Touch touch{.allocation = to_word(access.allocation.get()),
              .region = access.region,
              .reads = access.use != Use::store && access.use != Use::replace,
              .writes = access.writes(),
              .replaced = {}};
  const Word size = access.region.size();
  if (access.use == Use::replace) {
    touch.replaced = {0, size};
  } else if (access.use == Use::store && access.covered.offset < size) {
    touch.replaced = {access.covered.offset, std::min(access.covered.size, size - access.covered.offset)};
  }
  return touch;
}

bool may_have_variables(const Kernel& kernel) {
  return kernel.build && kernel.build->analysis ? kernel.build->analysis->has_global_variables()
                                                : static_cast<const Program&>(*kernel.parent).has_source;
}

}  // namespace

void History::note_bytes(const Allocation& allocation, const Region& region, const Blob& blob) {
  auto& entry = std::get<KnownBytes>(bytes_);
  entry.allocation = to_word(&allocation);
  entry.region = region;
  entry.blob = blob;
  entry.parts.assign(1, {0, blob.size});
  log.add(bytes_);
}

// Where the memory has the program's own uploads, those stand: junk may differ from the recording's.
void History::note_seen(const Access& access, const Region& region, const Blob& blob) {
  auto& entry = std::get<KnownBytes>(bytes_);
  entry.parts.clear();
  access.allocation->storage.read(region, content_);
  Word position = 0;
  const auto add_part_up_to = [&](Word end) {
    if (end = std::min(end, blob.size); position < end) {
      entry.parts.push_back({position, end - position});
    }
  };
  for (const Piece& piece : content_) {
    if (piece.origin->uploaded) {
      add_part_up_to(piece.position);
      position = piece.end();
    }
  }
  add_part_up_to(region.size());
  content_.clear();
  if (!entry.parts.empty()) {
    entry.allocation = to_word(access.allocation.get());
    entry.region = region;
    entry.blob = blob;
    log.add(bytes_);
  }
}

void History::note_waiting_callback(const Call& call) {
  callbacks[call.value("event")].push_back({current_call_stack(),
                                            call.value("command_exec_callback_type"),
                                            {call.value("pfn_notify"), call.value("user_data")}});
}

void History::note_callback_due(Word event) {
  HandleRecord& record = *record_of(event);
  record.was_lent = true;
  ++record.callbacks_under_way;
}

void History::note_waiting(const Call& call, Command& command) {
  command.number = ++commands_held_;
  WaitingCommand& held = waiting[command.number];
  held.stack = current_call_stack();
  held.call.assign(call);
  held.queue = command.queue;
  held.event = command.event;
  held.arguments = command.arguments;
  held.mapping = command.mapping;
  if (command.native) {
    held.native = *command.native;
  }
  for (const Word handle : held.call.handles()) {
    if (Object* object = model.objects.find(handle)) {
      held.keeps_alive.push_back(object->shared_from_this());
    }
  }
  for (const Argument& argument : command.arguments ? std::span(command.arguments->by_index) : std::span<Argument>()) {
    if (argument.kind == Argument::Kind::memory || argument.kind == Argument::Kind::object) {
      held.keeps_alive.push_back(argument.object.lock());
    }
  }
  if (command.event) {
    begin_record(*command.event, held.stack);
  }
}

void History::note_work(const Command& command) {
  auto& work = std::get<DeviceWork>(work_);
  work.call.drop_wait_list();
  work.touches.clear();
  std::ranges::transform(command.accesses, std::back_inserter(work.touches), touch_of);
  if (!command.kernel) {
    work.arguments.clear();
  } else {
    save_arguments(*command.arguments, work.arguments);
    if (may_have_variables(*command.kernel)) {
      work.touches.push_back({to_word(command.kernel->parent.get()), Region::linear(0, 1), true, true, {}});
    }
  }
  log.add(work_);
}

void History::note_results(const Command& command, const Outcome& outcome) {
  for (const Data& result : outcome.results) {
    if (result.object >= command.accesses.size()) {
      continue;
    }
    const Access& access = command.accesses[result.object];
    if (result.purpose == Purpose::host_result && outcome.was_on_cpu && access.allocation->watch) {
      note_seen(access, Region::linear(result.offset, result.blob.size), result.blob);
    } else if (result.purpose == Purpose::download && command.download && access.use != Use::discard) {
      note_seen(access, access.region, result.blob);
    }
  }
  if (outcome.lacks_results && !command.mapping && !command.accesses.empty()) {
    const Access& source = command.accesses.front();
    log.add(OwedRead{to_word(source.allocation.get()), source.region, *command.download,
                     digest_of_host(*command.download)});
  }
}

Word History::owner_of_map(const StoredCall& call) const {
  if (const auto after = svm.upper_bound(call.value("svm_ptr")); call.value("svm_ptr") != 0 && after != svm.begin()) {
    return std::prev(after)->first;
  }
  return call.value("buffer") + call.value("image") + call.value("memobj");
}

void History::note_map(const Command& command) {
  const auto& work = std::get<DeviceWork>(work_);
  const Word owner = owner_of_map(work.call);
  if (command.download) {
    const Word allocation = command.accesses.empty() ? 0 : to_word(command.accesses.front().allocation.get());
    maps[owner].push_back({work.stack, work.call, command.queue, command.mapping, allocation});
  } else if (const auto open = maps.find(owner); open != maps.end()) {
    const auto newest_first = std::views::reverse(open->second);
    if (const auto ended = std::ranges::find(newest_first, command.mapping, &OpenMap::mapping);
        ended != newest_first.end()) {
      const std::shared_ptr<Queue> destroyed_afterwards = ended->queue;
      open->second.erase(std::prev(ended.base()));
    }
  }
}

void History::note_run(const Call& call, const Command& command, const Outcome& outcome,
                       std::span<const std::shared_ptr<const Origin>> uploads, cl_int status) {
  auto& work = std::get<DeviceWork>(work_);
  const auto held = waiting.extract(command.number);
  const bool frees_svm = command.id == CallId::clEnqueueSVMFree && !command.host_work;
  if (held) {
    work.stack = held.mapped().stack;
    work.call = held.mapped().call;
  } else if (works_on_the_device(command) || command.mapping || frees_svm) {
    work.stack = current_call_stack();
    work.call.assign(call);
  } else if (command.event) {
    work.stack = current_call_stack();
  }
  if (command.event) {
    (held ? *record_of(command.event->handle) : begin_record(*command.event, work.stack)).status = status;
    callbacks.erase(command.event->handle);
  }
  for (const std::optional<cl_ulong>& time : outcome.times) {
    note_time(time.value_or(0));
  }
  if (command.mapping) {
    note_map(command);
  } else if (frees_svm) {
    std::ranges::for_each(words_in(work.call.bytes("svm_pointers")), [&](Word address) { end_svm(address); });
  }
  if (command.gates.failure() < 0 || command.is_doomed) {
    return;
  }
  if (works_on_the_device(command)) {
    note_work(command);
  }
  for (const Access& access : command.accesses) {
    if (access.use == Use::replace && !uploads.empty()) {
      note_bytes(*access.allocation, access.region, *uploads.front()->uploaded);
      uploads = uploads.subspan(1);
    }
  }
  note_results(command, outcome);
}

}  // namespace clmimic::fallback

#include "replayer/recorded/follower.hpp"

#include "traces/limits.hpp"

namespace clmimic {
namespace {

// The access that a recorded result belongs to, or one past the last if there is none.
Word access_for(const Model& model, const Command& command, const Data& data) {
  if (data.purpose != Purpose::host_result) {
    return data.object;
  }
  const auto allocation = model.allocation_of(data.object);
  const auto holds_it = [&](const Access& access) {
    return access.allocation == allocation && access.region.start <= data.offset &&
           data.offset + data.blob.size <= access.region.end();
  };
  return std::ranges::find_if(command.accesses, holds_it) - command.accesses.begin();
}

std::shared_ptr<Outcome> make_outcome(const Model& model, Command& command, RecordedCall& recorded) {
  auto outcome = std::make_shared<Outcome>();
  outcome->serial = recorded.serial;
  outcome->call = command.id;
  outcome->was_on_cpu = command.queue->is_on_cpu;
  bool has_download = false;
  for (Data& data : recorded.data) {
    has_download = has_download || data.purpose == Purpose::download || data.purpose == Purpose::overwritten;
    if (data.purpose == Purpose::upload) {
      command.recorded_uploads.push_back(std::move(data));
    } else if (data.purpose == Purpose::download || data.purpose == Purpose::host_result) {
      data.object = access_for(model, command, data);
      outcome->results.push_back(std::move(data));
    }
  }
  if (recorded.completion) {
    outcome->status = std::min(recorded.completion->status, CL_COMPLETE);
    std::copy_n(recorded.completion->times.begin(), std::min(recorded.completion->times.size(), profiling_points),
                outcome->times.begin());
  }
  outcome->lacks_results = command.download && !has_download && outcome->status == CL_COMPLETE;
  return outcome;
}

// The memory object may have been released while a user event held its command back, but then the command has it.
void apply_host_changes(const Model& model, RecordedCall& recorded) {
  for (Data& data : recorded.data) {
    if (const auto allocation = data.purpose == Purpose::host_change ? model.allocation_of(data.object) : nullptr) {
      const Region changed = Region::linear(data.offset, data.blob.size);
      allocation->storage.write(changed, Origin::from_host(std::move(data.blob)));
    }
  }
}

// Notes which commands of other threads this one came after, and must again.
void order_among_threads(const Command& command) {
  Outcome& outcome = *command.recorded;
  for (const Access& access : command.accesses) {
    std::vector<Allocation::User>& users = access.allocation->users;
    std::erase_if(users, [&](const Allocation::User& user) {
      if (user.thread != outcome.thread && (user.wrote || access.writes())) {
        outcome.follows.push_back(user.command);
      }
      return access.writes() || (user.thread == outcome.thread && !user.wrote) || user.command.expired();
    });
    users.push_back({outcome.thread, access.writes(), command.recorded});
  }
}

}  // namespace

bool Follower::step(FollowerListener& listener) {
  RecordedCall* recorded = reader.next();
  if (recorded == nullptr) {
    return false;
  }
  while (!postponed_.empty() && postponed_.begin()->first <= recorded->serial) {
    postponed_.extract(postponed_.begin()).mapped()();
  }
  // Another of the parent's threads was in it at the fork, and that thread is not in the child.
  if (recorded->inherited && !recorded->finished) {
    return true;
  }

  const Call& call = recorded->call;
  const CallKind kind = call.spec().kind;
  plausibility_.check_call(*recorded);
  if (kind == CallKind::query) {
    learn_from_query(*recorded);
  }
  load_code(*recorded);
  const Digest key = key_of(model, call, code_);
  if (observer != nullptr) {
    observer->on_call(*recorded, key, code_);
  }
  listener.on_call(*recorded, key, code_);

  apply_host_changes(model, *recorded);
  if (kind == CallKind::command) {
    enqueue(*recorded, key, listener);
  } else if (kind == CallKind::create) {
    create(*recorded, key, listener);
  } else if (kind != CallKind::query) {
    apply(model, call, key, code_);
  }
  if (call.id() == CallId::clSetUserEventStatus) {
    while (auto command = model.take_ungated()) {
      plausibility_.count_searches(std::exchange(model.gated_passed_over, 0));
      execute(*command, recorded->thread, listener);
    }
    plausibility_.count_searches(std::exchange(model.gated_passed_over, 0));
  }
  return true;
}

void Follower::load_code(const RecordedCall& recorded) {
  code_.pieces.clear();
  code_.headers.clear();
  const CallKind kind = recorded.call.spec().kind;
  for (const Data& data : recorded.data) {
    if (data.purpose == Purpose::header) {
      code_.headers.push_back({data.name, data.blob.read(model.knowledge.trace), data.inclusions});
    } else if (data.purpose == Purpose::kernel_name) {
      code_.pieces.push_back(data.name);
    } else if (data.purpose >= Purpose::source && kind == CallKind::create) {
      code_.pieces.push_back(data.blob.read(model.knowledge.trace));
    }
  }
}

// Platforms and root devices are known by the order in which they first appear, and binaries by who made them.
void Follower::learn_from_query(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  limits::require(std::max(call.bytes("platforms").size(), call.bytes("devices").size()) / sizeof(Word),
                  limits::platforms_or_devices, "platforms or devices in one answer");
  for (Word index = 0; const Word handle : words_in(call.bytes("platforms"))) {
    auto platform = std::make_shared<Platform>();
    platform->identity = platform_identity(index++);
    model.objects.add(handle, std::move(platform));
  }
  for (const Word handle : words_in(call.bytes("devices"))) {
    const auto platform = model.objects.share<Platform>(call.value("platform"));
    if (platform && model.objects.find(handle) == nullptr) {
      auto device = std::make_shared<Device>();
      device->identity = root_device_identity(platform->identity, platform->devices_seen++);
      device->parent = platform;
      model.objects.add(handle, std::move(device));
    }
  }
  if (call.id() == CallId::clGetDeviceInfo && call.value("param_name") == CL_DEVICE_TYPE) {
    if (Device* device = model.objects.find<Device>(call.value("device"))) {
      device->is_cpu |= (load<cl_device_type>(call.bytes(Role::array_out)) & CL_DEVICE_TYPE_CPU) != 0;
    }
  }
  for (const Data& binary : recorded.data) {
    if (const Program* program = model.objects.find<Program>(call.value("program"));
        program != nullptr && program->build && binary.purpose == Purpose::binary) {
      model.knowledge.programs.add_binary(digest_of(binary.blob.read(model.knowledge.trace)), program->build);
    }
  }
}

void Follower::add_object(const RecordedCall& recorded, Made made) {
  const bool overlapped_others = recorded.finished_before > recorded.serial + 1;
  const Object* holder = overlapped_others ? model.objects.find(made.handle) : nullptr;
  if (holder != nullptr && holder->references != 0) {
    postponed_.emplace(recorded.finished_before, [this, made] { model.objects.add(made.handle, made.object); });
  } else {
    model.objects.add(made.handle, std::move(made.object));
  }
}

void Follower::create(RecordedCall& recorded, const Digest& key, FollowerListener& listener) {
  const Call& call = recorded.call;
  if (call.id() == CallId::clSVMAlloc) {
    postponed_.emplace(recorded.finished_before, [this, key, arguments = call.arguments, address = call.returned] {
      Call allocation(CallId::clSVMAlloc, arguments);
      allocation.returned = address;
      apply(model, allocation, key, {});
    });
    return;
  }
  for (Made& made : make_objects(model, call, key, code_)) {
    Plausibility::check_object(recorded, *made.object);
    if (const Data* upload = made.object->kind == ObjectKind::memory ? recorded.find(Purpose::upload) : nullptr) {
      const auto& memory = static_cast<const Memory&>(*made.object);
      memory.allocation->storage.write(Region::linear(0, upload->blob.size), Origin::from_host(upload->blob));
    }
    if (observer != nullptr) {
      observer->on_object(recorded, made);
    }
    listener.on_object(recorded, made);
    add_object(recorded, std::move(made));
  }
}

void Follower::enqueue(RecordedCall& recorded, const Digest& key, FollowerListener& listener) {
  const Call& call = recorded.call;

  // A launch that crashed is followed too, so that only the same input crashes again.
  if (recorded.finished ? !call.succeeded() : !is_launch(call.id())) {
    return;
  }
  Command command = make_command(model, call, key);
  plausibility_.check_command(recorded, command);
  if (observer != nullptr) {
    observer->on_enqueue(recorded, command);
  }
  listener.on_enqueue(recorded, command);
  command.recorded = make_outcome(model, command, recorded);
  if (command.event) {
    command.event->is_recorded = true;
    if (const auto handle = load<Word>(call.bytes(Role::event_out)); handle != 0) {
      add_object(recorded, {handle, command.event});
    }
  }
  if (command.gates.any_closed()) {
    model.gated.push_back(std::move(command));
  } else {
    execute(command, recorded.thread, listener);
  }
}

void Follower::execute(Command& command, std::uint32_t thread, FollowerListener& listener) {
  Outcome& outcome = *command.recorded;
  Execution execution = examine(model, command);
  outcome.key = execution.key;
  outcome.thread = thread;
  outcome.buried = std::move(execution.buried);
  outcome.is_final = !command.event;
  if (command.event) {
    command.event->outcome = command.recorded;
  }
  if (command.mapping && command.download) {
    command.mapping->was_filled = std::ranges::count(outcome.results, Purpose::download, &Data::purpose) != 0;
  }
  order_among_threads(command);
  if (observer != nullptr) {
    observer->on_execution(command);
  }
  listener.on_execution(command);

  // A map that the program never saw filled can't have been written through.
  const bool uploads_count = !command.mapping || command.mapping->was_filled;
  const auto replaced = std::ranges::find(command.accesses, Access::Use::replace, &Access::use);
  for (Data& upload : command.recorded_uploads) {
    const auto access = replaced + static_cast<std::ptrdiff_t>(uploads_.size());
    if (uploads_count && access != command.accesses.end() && access->region.size() == upload.blob.size) {
      uploads_.push_back(Origin::from_host(std::move(upload.blob)));
    }
  }
  commit(model, command, outcome.key, uploads_);
  uploads_.clear();
  for (const Data& result : outcome.results) {
    if (result.purpose == Purpose::host_result && result.object < command.accesses.size()) {
      outcome.buried_after.push_back(buried_in(command.accesses[result.object], result.object));
    }
  }
}

}  // namespace clmimic

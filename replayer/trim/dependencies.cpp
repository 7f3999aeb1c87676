// Dependencies: what calls need of objects. executions.cpp has what commands need of memory.

#include "replayer/trim/dependencies.hpp"

#include "traces/build_report.hpp"

namespace clmimic::trim {
namespace {

constexpr std::size_t most_released_handles = 1U << 16U;

bool is_accepted_command(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  return call.spec().kind == CallKind::command && (recorded.finished ? call.succeeded() : is_launch(call.id()));
}

bool shows_completion(const Call& call) {
  return call.id() == CallId::clGetEventProfilingInfo ||
         (call.id() == CallId::clGetEventInfo && call.value("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS &&
          load<cl_int>(call.bytes(Role::array_out)) == CL_COMPLETE);
}

}  // namespace

Dependencies::Facts* Dependencies::facts_of(Word handle) { return objects_.find(model_.objects.find(handle)); }

Node Dependencies::made(Word handle) {
  if (const Facts* facts = facts_of(handle)) {
    return facts->made;
  }
  const auto stale = released_.find(handle);
  return stale == released_.end() ? 0 : stale->second;
}

void Dependencies::need_object(Word handle) {
  const Facts* facts = facts_of(handle);
  if (const Node node = facts != nullptr ? facts->state : made(handle); node != 0) {
    entry_.needs.push_back(node);
  }
}

void Dependencies::need_pointer(Word address) {
  if (const auto allocation = svm_.empty() ? svm_.end() : svm_.find(model_.svm_allocation_at(address));
      allocation != svm_.end()) {
    entry_.needs.push_back(allocation->second);
  }
}

void Dependencies::need_parameters(const Call& call) {
  for (std::size_t index = 0; const Parameter& parameter : call.spec().parameters()) {
    const Word value = call.arguments[index];
    const std::string_view bytes = call.bytes_at(index++);
    if (parameter.role == Role::handle) {
      need_object(value);
    } else if (parameter.role == Role::host_memory || parameter.role == Role::svm_pointer) {
      need_pointer(value);
    } else if (parameter.role == Role::handles ||
               (parameter.role == Role::kernel_value && bytes.size() == sizeof(Word))) {
      std::ranges::for_each(words_in(bytes), [&](Word handle) { need_object(handle); });
    }
    if (parameter.role == Role::svm_pointers || parameter.role == Role::kernel_value) {
      std::ranges::for_each(words_in(bytes), [&](Word address) { need_pointer(address); });
    }
  }
  if (call.spec().made == ObjectKind::memory) {
    need_object(parent_memory(call));
  }
}

void Dependencies::need_arguments(Word kernel) {
  if (const Facts* facts = facts_of(kernel)) {
    entry_.needs.insert(entry_.needs.end(), facts->arguments.begin(), facts->arguments.end());
  }
}

void Dependencies::need_code(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.id() == CallId::clCreateProgramWithBinary) {
    for (const Data& binary : recorded.data) {
      const auto maker = binaries_.find(binary.blob.digest());
      entry_.needs.push_back(maker == binaries_.end() ? 0 : maker->second);
    }
  } else if (call.id() == CallId::clCreateKernel) {
    if (const auto* firsts = first_kernels_.find(model_.objects.find(call.value("program")))) {
      const auto first = firsts->find(call.bytes("kernel_name"));
      entry_.needs.push_back(first == firsts->end() ? 0 : first->second);
    }
  }
}

// A driver that allocates lazily takes the memory at an object's first command.
void Dependencies::need_living_memory() {
  objects_.for_each_living([&](const Object& object, const Facts& facts) {
    if (object.kind == ObjectKind::memory) {
      entry_.needs.insert(entry_.needs.end(), {facts.made, facts.related});
    }
  });
  std::ranges::for_each(model_.svm, [&](const auto& allocation) { need_pointer(allocation.first); });
}

void Dependencies::list_awaited(const Call& call) {
  const auto add = [&](Word event) {
    const Facts* facts = facts_of(event);
    entry_.awaited.push_back(facts != nullptr ? Awaited{facts->made, facts->related} : Awaited{made(event), 0});
  };
  std::ranges::for_each(words_in(call.bytes(Role::wait_list)), add);
  if (entry_.part == Part::wait && entry_.awaited.empty()) {
    add(call.arguments[0]);
  }
}

// The recorder's own queries describe the devices and the kernels to the tools that read the trace.
void Dependencies::choose_query_part(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const bool is_log = call.id() == CallId::clGetProgramBuildInfo && call.value("param_name") == CL_PROGRAM_BUILD_LOG;
  if (recorded.by_recorder || is_log || call.id() == CallId::clGetPlatformIDs) {
    const Facts* subject = facts_of(call.arguments[0]);
    entry_.part = Part::companion;
    entry_.subject = subject != nullptr ? subject->state : 0;
  } else if (call.succeeded() && shows_completion(call)) {
    entry_.part = Part::wait;
  }
}

void Dependencies::choose_part(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const CallSpec& spec = call.spec();
  const auto set = [&](Part part, Node subject) {
    entry_.part = subject != 0 ? part : Part::plain;
    entry_.subject = subject;
  };
  if (spec.kind == CallKind::query || recorded.by_recorder) {
    choose_query_part(recorded);
  } else if (!recorded.finished || !call.succeeded()) {
    // Only a goal keeps it.
  } else if (spec.kind == CallKind::retain || spec.kind == CallKind::release ||
             call.id() == CallId::clSetUserEventStatus) {
    set(Part::companion, made(call.arguments[0]));
  } else if (call.id() == CallId::clSVMFree) {
    const auto allocation = svm_.find(call.value("svm_pointer"));
    set(Part::companion, allocation == svm_.end() ? 0 : allocation->second);
  } else if (spec.made == ObjectKind::queue || call.id() == CallId::clCreateUserEvent) {
    set(spec.made == ObjectKind::queue ? Part::queue : Part::user_event, made(call.arguments[0]));
  } else if (call.id() == CallId::clFlush || call.id() == CallId::clFinish) {
    set(call.id() == CallId::clFlush ? Part::flush : Part::finish, made(call.arguments[0]));
  } else if (call.id() == CallId::clWaitForEvents ||
             (call.id() == CallId::clSetEventCallback && recorded.callback_status)) {
    entry_.part = Part::wait;
  }
}

bool Dependencies::is_wanted(const RecordedCall& recorded) const {
  const bool is_listed_launch =
      is_launch(recorded.call.id()) && recorded.serial - goal_.launches.offset < goal_.launches.size;
  const bool is_in_stretch = recorded.serial - goal_.stretch.offset < goal_.stretch.size && !recorded.by_recorder &&
                             (recorded.call.spec().kind != CallKind::query || !recorded.call.succeeded());
  // A queue may be kept only for its part in ordering, and must find its device there.
  return goal_.calls.contains(recorded.serial) || is_listed_launch || is_in_stretch ||
         (recorded.call.has("out_devices") && recorded.call.succeeded());
}

void Dependencies::on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& /*code*/) {
  const Call& call = recorded.call;
  objects_.sweep_if_due();
  contents_.sweep_if_due();
  maps_.sweep_if_due();
  first_kernels_.sweep_if_due();

  entry_.reset(Part::plain, recorded.serial);
  choose_part(recorded);
  const bool is_goal = is_wanted(recorded);
  if (call.spec().kind == CallKind::query && entry_.part == Part::plain && !is_goal && recorded.data.empty()) {
    return;
  }
  need_parameters(call);
  need_code(recorded);
  list_awaited(call);
  if (is_launch(call.id())) {
    need_arguments(call.value("kernel"));
  } else if (call.spec().made == ObjectKind::context) {
    entry_.needs.push_back(first_context_);
  }
  // What a call that failed waited for may be why.
  if (is_goal && has_gone_wrong(recorded) && !is_accepted_command(recorded)) {
    std::ranges::transform(entry_.awaited, std::back_inserter(entry_.needs), &Awaited::event);
  }
  if (goal_.failed_allocation == recorded.serial) {
    need_living_memory();
  }
  host_changes_.clear();
  for (const Data& data : recorded.data) {
    if (auto allocation = data.purpose == Purpose::host_change ? model_.allocation_of(data.object) : nullptr) {
      need_object(data.object);
      need_pointer(data.object);
      host_changes_.push_back({std::move(allocation), Region::linear(data.offset, data.blob.size)});
    }
  }
  if (!is_accepted_command(recorded)) {
    append_call(recorded);
    apply_host_changes(node_);
    note_effects(recorded);
    note_binaries(recorded);
  }
}

void Dependencies::append_call(const RecordedCall& recorded) {
  node_ = log_.append(entry_);
  if (is_wanted(recorded)) {
    log_.require(node_);
  }
}

void Dependencies::note_effects(const RecordedCall& recorded) {
  // No device takes as many.
  constexpr Word most_arguments = 1U << 16U;
  const Call& call = recorded.call;
  if (call.id() == CallId::clSVMAlloc && call.returned != 0) {
    svm_[call.returned] = node_;
  }
  Facts* subject = call.spec().slots[0].role == Role::handle ? facts_of(call.arguments[0]) : nullptr;
  if (subject == nullptr || (!call.succeeded() && !is_build(call))) {
    return;
  }
  if (call.spec().kind == CallKind::release) {
    if (released_.size() == most_released_handles) {
      released_.clear();
    }
    released_[call.arguments[0]] = subject->made;
  } else if (call.has("arg_value") && call.value("arg_index") < most_arguments) {
    subject->arguments.resize(std::max<std::size_t>(subject->arguments.size(), call.value("arg_index") + 1));
    subject->arguments[call.value("arg_index")] = node_;
  } else if (call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram ||
             call.id() == CallId::clSetProgramSpecializationConstant || call.id() == CallId::clSetKernelExecInfo ||
             call.id() == CallId::clSetCommandQueueProperty) {
    subject->state = node_;
  }
}

void Dependencies::note_binaries(const RecordedCall& recorded) {
  for (const Data& data : recorded.data) {
    if (data.purpose != Purpose::binary) {
      continue;
    }
    if (recorded.call.id() == CallId::clGetProgramInfo) {
      binaries_.try_emplace(data.blob.digest(), node_);
    } else if (!binaries_.contains(data.blob.digest())) {
      foreign_binaries.emplace_back(node_, data.blob.digest());
    }
  }
}

void Dependencies::on_object(const RecordedCall& recorded, const Made& made) {
  Facts facts{node_, node_, 0, {}};
  if (const Facts* original = facts_of(recorded.call.value("source_kernel"))) {
    facts.arguments = original->arguments;
  }
  objects_[made.object] = std::move(facts);
  if (made.object->kind == ObjectKind::kernel) {
    first_kernels_[made.object->parent].try_emplace(static_cast<const Kernel&>(*made.object).name, node_);
  } else if (made.object->kind == ObjectKind::context && first_context_ == 0) {
    first_context_ = node_;
  }
}

}  // namespace clmimic::trim

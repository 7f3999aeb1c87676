// History: objects. history_commands.cpp has the rest.

#include "replayer/fallback/history.hpp"

#include "icd/report.hpp"
#include "icd/takeover.hpp"
#include "replayer/recorded/answer.hpp"

namespace clmimic::fallback {
namespace {

// Only addresses are reserved, and fewer where a limit on those leaves no room.
constexpr std::size_t most_handles = std::size_t{1} << 24U;
constexpr std::size_t fewest_handles = std::size_t{1} << 16U;

void describe_memory(const Call& call, const Memory& memory, Creation& entry) {
  entry.is_on_host = memory.host.has_value();
  if (!memory.parent && !memory.is_in_svm) {
    const Region host = initial_host_region(call, memory.layout);
    entry.allocation = to_word(memory.allocation.get());
    entry.host_size = host.end() - host.start;
  }
}

bool changes_its_object(const Call& call) {
  if (call.id() == CallId::clBuildProgram || call.id() == CallId::clCompileProgram) {
    return call.succeeded() || call.status == CL_BUILD_PROGRAM_FAILURE || call.status == CL_COMPILE_PROGRAM_FAILURE;
  }
  return call.succeeded() &&
         (call.id() == CallId::clSetCommandQueueProperty || call.id() == CallId::clSetDefaultDeviceCommandQueue);
}

}  // namespace

History::History(Model& of_model) : model(of_model), log(of_model.knowledge.contents) {
  for (std::size_t count = most_handles; !room_; count /= 4) {
    try {
      room_size_ = count * handle_size;
      room_ = std::make_unique<Mapping>(room_size_);
    } catch (const SystemFailure&) {
      if (count <= fewest_handles) {
        throw;
      }
    }
  }
}

Word History::new_handle(const cl_icd_dispatch& table) {
  if (handles.size() * handle_size == room_size_) {
    throw Failure(fmt::format("the program has more than {} at once", counted(handles.size(), "object")));
  }
  const Word handle = to_word(room_->data()) + handles.size() * handle_size;
  *from_word<const cl_icd_dispatch**>(handle) = &table;
  handles.push_back({.handle = handle});
  return handle;
}

HandleRecord* History::record_of(Word handle) {
  const Word offset = handle - to_word(room_->data());
  return offset % handle_size == 0 && offset / handle_size < handles.size() ? &handles[offset / handle_size] : nullptr;
}

HandleRecord& History::begin_record(Object& object, CallStack stack) {
  HandleRecord& record = *record_of(object.handle);
  record = {.handle = object.handle, .object = &object, .kind = object.kind, .made_at = stack, .creation = log.size()};
  if (object.kind == ObjectKind::memory) {
    record.type = static_cast<const Memory&>(object).type;
  } else if (object.kind == ObjectKind::event) {
    record.type = static_cast<const Event&>(object).type;
  }
  return record;
}

void History::note_objects(const Call& call, const Code& code, std::span<const Made> made) {
  Creation entry{.stack = current_call_stack(), .call = StoredCall(call), .made = {}, .code = {}};
  for (const Made& each : made) {
    Object& object = *each.object;
    begin_record(object, entry.stack);
    entry.made.push_back(object.handle);
    if (object.kind == ObjectKind::kernel) {
      entry.call = StoredCall(Call(CallId::clCreateKernel, {object.parent->handle}));
      entry.call.set_bytes("kernel_name", static_cast<const Kernel&>(object).name);
      log.add(entry);
      entry.made.clear();
    } else if (object.kind == ObjectKind::program) {
      const auto& program = static_cast<const Program&>(object);
      entry.code = call.has("binaries") ? code.pieces : std::vector{program.text};
      entry.allocation = to_word(&object);
    } else if (object.kind == ObjectKind::memory) {
      describe_memory(call, static_cast<const Memory&>(object), entry);
    }
  }
  if (!entry.made.empty() && call.spec().made != ObjectKind::event) {
    log.add(std::move(entry));
  }
}

void History::note_svm(const Call& call, Word recorded_address) {
  const std::shared_ptr<Allocation> allocation = model.allocation_of(call.returned);
  const std::uint64_t creation =
      log.add(SvmCreation{current_call_stack(), call.value("context"), call.value("flags"), allocation->size,
                          call.value("alignment"), call.returned, recorded_address, to_word(allocation.get())});
  svm[call.returned] = {allocation, call.value("context"), creation};
}

void History::end_svm(Word address) {
  if (const auto ended = svm.extract(address)) {
    log.add(SvmDestruction{address});
    const auto unended = maps.extract(address);
  }
}

void History::note_change(const Call& call, const Code& code) {
  Change entry{current_call_stack(), StoredCall(call), call.status, code.headers, {}, {}};
  if (const Program* program = model.objects.find<Program>(call.value("program"));
      program != nullptr && !code.headers.empty()) {
    entry.embedded = embedded_headers(model, call);
    entry.source = program->text;
  }
  log.add(std::move(entry));
}

void History::note_query(const Call& call) {
  if (call.value("param_value") == 0 || call.value("param_value_size") < sizeof(Word) ||
      objects_in_answer(call) == ObjectKind::none) {
    return;
  }
  if (HandleRecord* record = record_of(load<Word>({from_word<const char*>(call.value("param_value")), sizeof(Word)}))) {
    record->was_lent = true;
  }
}

void History::note_call(const Call& call, const Code& code) {
  if (changes_its_object(call)) {
    note_change(call, code);
  } else if (!call.succeeded()) {
    return;
  } else if (call.spec().kind == CallKind::query) {
    note_query(call);
  } else if (call.spec().kind == CallKind::release) {
    HandleRecord* record = record_of(call.arguments[0]);
    if (record != nullptr && record->object != nullptr && record->object->references == 1) {
      record->released_at = current_call_stack();
    }
  } else if (call.id() == CallId::clSetUserEventStatus) {
    callbacks.erase(call.value("event"));
  } else if (call.id() == CallId::clSVMFree) {
    end_svm(call.value("svm_pointer"));
  }
}

void History::note_destruction(const Object& object) {
  HandleRecord& record = *record_of(object.handle);
  if (record.object != &object) {
    return;
  }
  record.object = nullptr;
  if (object.kind == ObjectKind::event) {
    callbacks.erase(object.handle);
    return;
  }
  for (auto next = svm.begin(); object.kind == ObjectKind::context && next != svm.end();) {
    if (const auto& [address, allocation] = *next++; allocation.context == object.handle) {
      end_svm(address);
    }
  }
  log.add(Destruction{object.handle});
  // These may be the last to hold their queues, whose destruction comes here too.
  const auto unended = maps.extract(object.handle);
}

}  // namespace clmimic::fallback

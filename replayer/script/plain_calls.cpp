#include "replayer/script/plain_calls.hpp"

#include "replayer/values/provenance.hpp"

namespace clmimic::script {

void PlainCalls::write(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  switch (call.spec().kind) {
    case CallKind::query:
      return write_query(recorded);
    case CallKind::create:
      return write_creation(recorded);
    case CallKind::release:
      return write_release(recorded);
    case CallKind::interop:
      return refuse_unrecorded(call);
    default:
      return write_other(recorded);
  }
}

void PlainCalls::write_query(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (stage_.options.issues_telling_queries && !recorded.by_recorder && call.succeeded() &&
      call.id() == CallId::clGetProgramBuildInfo && call.value("param_name") == CL_PROGRAM_BUILD_LOG) {
    if (const NameRef program = stage_.names.find(call.value("program")); program && !program->make) {
      constexpr Word room = Word{1} << 16U;
      draft_.add_call(call.id(), {object(program->id), object(stage_.names.use(call.value("device"))),
                                  number(CL_PROGRAM_BUILD_LOG), number(room), output(room)});
    }
  }
}

void PlainCalls::write_creation(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (call.id() == CallId::clCreateContextFromType) {
    return make_context_later(recorded);
  }
  if (call.id() == CallId::clCreateKernelsInProgram && call.succeeded() && recorded.finished) {
    return make_kernels_by_name(recorded);
  }
  const bool only_counts = call.spec().result == ResultKind::status && call.value(Role::array_out) == 0;
  if (only_counts && call.succeeded()) {
    return;
  }
  Issue issue = translate(stage_, recorded);
  const BlockRef host = call.has("host_ptr") ? lent_.provide(recorded, issue) : nullptr;
  if (call.id() == CallId::clSVMAlloc && call.returned != 0) {
    const BlockRef block = draft_.new_block(call.value("size"));
    issue.block = block->id;
    lent_.add_svm(recorded, block);
  }
  draft_.add(std::move(issue));
}

// Another driver may list them in another order.
void PlainCalls::make_kernels_by_name(const RecordedCall& recorded) {
  const std::vector<ObjectId> kernels = stage_.names.new_ids();
  for (const Data& name : recorded.data) {
    if (name.purpose == Purpose::kernel_name && name.object < kernels.size()) {
      Issue issue = draft_.added_call(CallId::clCreateKernel,
                                      {object(stage_.names.use(recorded.call.value("program"))), bytes(name.name)});
      issue.made = {kernels[name.object]};
      draft_.add(std::move(issue));
    }
  }
}

// The type may pick other devices elsewhere, and which it picked here is in the calls that follow.
void PlainCalls::make_context_later(const RecordedCall& recorded) {
  const NameRef name = stage_.names.new_name();
  if (!name) {
    return;
  }
  const Call& call = recorded.call;
  Issue issue = draft_.added_call(CallId::clCreateContext, {translate(stage_, recorded).operands.front()});
  issue.is_added = false;
  issue.status = CL_SUCCESS;
  issue.made = {name->id};
  const Word platform = find_property(call.bytes(Role::properties), CL_CONTEXT_PLATFORM).value_or(0);
  name->make = [this, issue, platform, context = call.returned, type = call.value("device_type")]() mutable {
    std::vector<ObjectId> devices;
    for (const Word device : stage_.names.devices_of_context(context, platform, type)) {
      devices.push_back(stage_.names.use(device));
    }
    operand(issue, Role::count) = number(devices.size());
    operand(issue, Role::handles) = objects(devices);
    draft_.add(std::move(issue));
  };
}

void PlainCalls::write_release(const RecordedCall& recorded) {
  const Object* released = stage_.model.objects.find(recorded.call.arguments[0]);
  const bool is_held =
      released != nullptr && released->references != 0 && released->kind == recorded.call.spec().slots[0].object;
  // The model keeps what a failed release left, and here it might go.
  if (is_held && !recorded.call.succeeded()) {
    return;
  }
  if (is_held && released->kind == ObjectKind::memory && released->references == 1) {
    commands_.end_maps_of(static_cast<const Memory&>(*released));
  }
  draft_.add(translate(stage_, recorded));
}

void PlainCalls::write_other(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const bool only_asks = call.spec().result == ResultKind::pointer || call.has("host_timestamp");
  const bool frees_unknown = call.id() == CallId::clSVMFree && !stage_.svm.find(call.value("svm_pointer"));
  const bool has_no_driver = call.id() == CallId::clUnloadCompiler;
  if (recorded.by_recorder || only_asks || frees_unknown || has_no_driver || call.has("pfn_notify")) {
    return;
  }
  Issue issue = translate(stage_, recorded);
  if (stage_.options.describes_results && call.has("arg_index") && call.succeeded()) {
    const Kernel* kernel = stage_.model.objects.find<Kernel>(call.value("kernel"));
    issue.parameter = kernel == nullptr ? nullptr : values::parameter_of(*kernel, call.value("arg_index"));
  }
  if (call.id() == CallId::clSetKernelArgSVMPointer && call.value("arg_value") != 0 &&
      !stage_.svm.find(call.value("arg_value"))) {
    throw Obstacle("its pointer lies in no SVM allocation, so the trace lacks what it points to");
  }
  draft_.add(std::move(issue));
  if (call.id() == CallId::clSVMFree) {
    stage_.svm.free(call.value("svm_pointer"));
  }
}

void PlainCalls::refuse_unrecorded(const Call& call) {
  const bool is_extension = call.id() == CallId::extension_function;
  const std::string_view name = is_extension ? call.bytes("name") : call.spec().name;
  if (!name.starts_with("clGet")) {
    throw Obstacle(is_extension ? fmt::format("the recorder could not record {}", printable(name))
                                : "the trace lacks the data of the graphics API");
  }
}

}  // namespace clmimic::script

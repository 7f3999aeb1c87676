#include "replayer/rerun/driver_calls.hpp"

#include "icd/dispatch.hpp"
#include "icd/transfers.hpp"
#include "replayer/script/stage.hpp"

namespace clmimic::rerun {
namespace {

void fill_svm(Word context, Word start, Word size, char filler) {
  const auto device = load<Word>(ask_driver(CallId::clGetContextInfo, {context, CL_CONTEXT_DEVICES}));
  const Word queue = call_driver(CallId::clCreateCommandQueue, context, device, 0).returned;
  call_driver(CallId::clEnqueueSVMMemFill, queue, start, &filler, 1, size);
  call_driver(CallId::clFinish, queue);
  release(ObjectKind::queue, queue);
}

}  // namespace

Answer call_driver(CallId id, Arguments arguments) {
  const CallSpec& spec = spec_of(id);
  const Word handle = dispatching_handle(id, arguments);
  if (handle == 0) {
    const bool lacks_list = spec.slots[0].role != Role::handle;
    return {lacks_list ? CL_INVALID_VALUE : invalid_object_error(spec.slots[0].object)};
  }
  const cl_icd_dispatch& table = *dispatch_table_of(handle);
  if (entry_of(table, id) == nullptr) {
    return {CL_INVALID_OPERATION};
  }
  cl_int status = CL_SUCCESS;
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter) {
    arguments[errcode] = to_word(&status);
  }
  const Word result = invoke(table, id, arguments);
  return spec.result == ResultKind::status ? Answer{static_cast<cl_int>(result)} : Answer{status, result};
}

std::string ask_driver(CallId id, std::initializer_list<Word> subject) {
  Arguments arguments{};
  std::ranges::copy(subject, arguments.begin());
  std::size_t size = 0;
  arguments[subject.size() + 2] = to_word(&size);
  if (call_driver(id, arguments).status != CL_SUCCESS) {
    return {};
  }
  std::string answer(size, '\0');
  arguments[subject.size()] = size;
  arguments[subject.size() + 1] = to_word(answer.data());
  return call_driver(id, arguments).status == CL_SUCCESS ? answer : "";
}

void release(ObjectKind kind, Word handle) {
  const auto releases_it = [&](const CallSpec& spec) {
    return spec.kind == CallKind::release && spec.slots[0].object == kind;
  };
  if (const auto spec = std::ranges::find_if(all_calls(), releases_it); spec != all_calls().end()) {
    call_driver(spec->id, handle);
  }
}

Answer call_with_filled_memory(CallId id, Arguments arguments, char filler) {
  Call call(id, arguments);
  std::string contents;
  if (call.has("host_ptr") && call.value("host_ptr") == 0) {
    capture_inputs(call);
    if (parent_memory(call) == 0) {
      contents.assign(script::checked_end(created_layout(call, nullptr).whole), filler);
      arguments[call.spec().index_of("host_ptr")] = to_word(contents.data());
      arguments[call.spec().index_of("flags")] |= CL_MEM_COPY_HOST_PTR;
    }
  }
  const Answer answer = call_driver(id, arguments);
  if (id == CallId::clSVMAlloc && answer.returned != 0) {
    fill_svm(call.value("context"), answer.returned, call.value("size"), filler);
  }
  return answer;
}

}  // namespace clmimic::rerun

#include "sim/runtime/calls/facts.hpp"

#include "icd/call.hpp"
#include "icd/outcome.hpp"
#include "sim/runtime/api/interception.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/object.hpp"
#include "sim/runtime/core/reactions.hpp"

namespace clmimic::sim {
namespace {

Word ask_for_handle(CallId query_call, Word handle, cl_uint query) {
  return load<Word>(ask(query_call, handle, query).value_or(""));
}

// That of the call's queue, or else the program's first.
Word device_in(const Call& call, ObjectKind kind, Word handle) {
  if (call.has("command_queue")) {
    return ask_for_handle(CallId::clGetCommandQueueInfo, call.value("command_queue"), CL_QUEUE_DEVICE);
  }
  const Word program =
      kind == ObjectKind::kernel ? ask_for_handle(CallId::clGetKernelInfo, handle, CL_KERNEL_PROGRAM) : handle;
  return ask_for_handle(CallId::clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::optional<std::string> ask_about(const Call& call, std::size_t index, const Fact& fact) {
  const CallSpec& query_call = fact.query_call();
  const ObjectKind given = call.spec().slots[index].object;
  const ObjectKind asked = query_call.slots[0].object;
  Word handle = call.arguments[index];
  if (given != asked) {
    handle = given == ObjectKind::queue ? ask_for_handle(CallId::clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE)
                                        : ask_for_handle(CallId::clGetKernelInfo, handle, CL_KERNEL_PROGRAM);
  }
  const bool needs_device = query_call.slots[1].object == ObjectKind::device;
  return ask(query_call.id, handle, fact.query, needs_device ? device_in(call, asked, handle) : 0);
}

bool holds_for_bytes(const Comparison& comparison, std::string_view bytes) {
  if (comparison.text) {
    return comparison.holds_for(bytes.substr(0, bytes.find('\0')));
  }
  const std::size_t element = comparison.fact.element.value_or(0);
  return element * sizeof(Word) < bytes.size() && comparison.holds_for(load<Word>(bytes, element));
}

bool holds_for_call(const Comparison& comparison, const CallSpec& spec, const Arguments& arguments) {
  const Fact& fact = comparison.fact;
  const std::uint8_t index = fact.place_in(spec);
  if (index == no_parameter) {
    return false;
  }
  if (fact.query == 0 && !fact.element && !comparison.text) {
    return comparison.holds_for(arguments[index]);
  }
  Call call(spec.id, arguments);
  if (fact.query != 0) {
    const std::optional<std::string> answer = ask_about(call, index, fact);
    return answer && holds_for_bytes(comparison, *answer);
  }
  capture_inputs(call);
  return holds_for_bytes(comparison, call.bytes_at(index));
}

}  // namespace

std::optional<std::string> ask(CallId query_call, Word handle, cl_uint query, Word device) {
  // Some profiles crash on a bad handle.
  const auto object = Ref<Object>::adopt(retain_by_handle(from_word<const void*>(handle), ~0U));
  if (!object) {
    return std::nullopt;
  }
  const CurrentCall current(query_call);
  CallNotes notes(query_call);
  notes.is_own_query = true;

  const CallSpec& spec = spec_of(query_call);
  std::size_t size = 0;
  Arguments arguments{handle, device};
  arguments[spec.index_of("param_name")] = query;
  arguments[spec.index_of(Role::count_out)] = to_word(&size);
  if (attempt(answering_entries(), spec, arguments).status != CL_SUCCESS) {
    return std::nullopt;
  }
  std::string answer(size, '\0');
  arguments[spec.index_of(Role::capacity)] = size;
  arguments[spec.index_of(Role::array_out)] = to_word(answer.data());
  const bool is_answered = size == 0 || attempt(answering_entries(), spec, arguments).status == CL_SUCCESS;
  return is_answered ? std::optional(std::move(answer)) : std::nullopt;
}

bool holds(const Condition& condition, const CallSpec& spec, const Arguments& arguments) {
  return std::ranges::all_of(condition.comparisons,
                             [&](const Comparison& comparison) { return holds_for_call(comparison, spec, arguments); });
}

}  // namespace clmimic::sim

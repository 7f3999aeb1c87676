#include "icd/faults/failed_commands.hpp"

#include <memory>

#include "icd/between_tests.hpp"
#include "icd/call.hpp"

namespace clmimic {
namespace {

// By queue, under the FaultLock. An entry stays until the program is told, or its handle is given out again.
auto& untold_errors = *new std::map<Word, cl_int>;

// The next test may have the same queue.
const AtEndOfTest forget_untold_errors([] {
  const FaultLock lock;
  untold_errors.clear();
});

cl_int tell_of_queue(Word queue) {
  const FaultLock lock;
  const auto told = untold_errors.extract(queue);
  return told ? told.mapped() : CL_SUCCESS;
}

// The driver must keep track of maps and allocations, whatever the program is told.
bool can_do_nothing(const CallSpec& spec) {
  return spec.name.find("Map") == std::string_view::npos && spec.name.find("Unmap") == std::string_view::npos &&
         spec.id != CallId::clEnqueueSVMFree;
}

struct FailingCallback {
  void (*function)(cl_event, cl_int, void*);
  void* user_data;
  cl_int error;

  static void call(cl_event event, cl_int /*status*/, void* own_data) {
    const std::unique_ptr<FailingCallback> callback(static_cast<FailingCallback*>(own_data));
    callback->function(event, callback->error, callback->user_data);
  }
};

CallOutcome set_failing_callback(const Call& call, cl_int error, const Proceed& proceed) {
  auto* callback = new FailingCallback{from_word<decltype(FailingCallback::function)>(call.value("pfn_notify")),
                                       from_word<void*>(call.value("user_data")), error};
  Arguments arguments = call.arguments;
  arguments[call.spec().index_of("pfn_notify")] = to_word(&FailingCallback::call);
  arguments[call.spec().index_of("user_data")] = to_word(callback);
  const CallOutcome outcome = proceed(arguments);
  if (outcome.status != CL_SUCCESS) {
    delete callback;
  }
  return outcome;
}

}  // namespace

cl_int FailedCommands::error_of_event(Word event) const {
  const FaultLock lock;
  const auto found = events_.find(event);
  return found == events_.end() ? CL_SUCCESS : found->second.error;
}

cl_int FailedCommands::tell_of_event(Word event) {
  const FaultLock lock;
  const auto found = events_.find(event);
  if (found == events_.end()) {
    return CL_SUCCESS;
  }
  untold_errors.erase(std::exchange(found->second.queue, 0));
  return found->second.error;
}

void FailedCommands::forget(Word handle) {
  const FaultLock lock;
  events_.erase(handle);
  untold_errors.erase(handle);
}

cl_int FailedCommands::take_error_for_blocking(const CallSpec& spec, const Arguments& arguments) {
  Call call(spec.id, arguments);
  capture_inputs(call);
  cl_int error = tell_of_queue(call.value("command_queue"));
  for (const Word event : words_in(call.bytes(Role::wait_list))) {
    error = tell_of_event(event) == CL_SUCCESS ? error : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return error;
}

CallOutcome FailedCommands::enqueue(const Call& call, cl_int error, const Proceed& proceed) {
  const Word queue = call.value("command_queue");
  for (const Word event : words_in(call.bytes(Role::wait_list))) {
    error = error == CL_SUCCESS ? error_of_event(event) : error;
  }
  if (const FaultLock lock; error == CL_SUCCESS && untold_errors.contains(queue)) {
    error = untold_errors[queue];
  }

  is_command_doomed = error != CL_SUCCESS && can_do_nothing(call.spec());
  const CallOutcome outcome = proceed(call.arguments);
  is_command_doomed = false;
  if (outcome.status != CL_SUCCESS) {
    return outcome;
  }

  const Word event = call.value(Role::event_out) == 0 ? 0 : *from_word<const Word*>(call.value(Role::event_out));
  forget(event);
  if (error != CL_SUCCESS) {
    const FaultLock lock;
    untold_errors.emplace(queue, error);
    if (event != 0) {
      events_[event] = {queue, error};
    }
    is_watching_ = true;
  }
  return outcome;
}

CallOutcome FailedCommands::ask_about_event(const Call& call, const Proceed& proceed) {
  const Word event = call.value("event");
  const cl_int error = error_of_event(event);
  if (error != CL_SUCCESS && call.id() == CallId::clGetEventProfilingInfo) {
    return {CL_PROFILING_INFO_NOT_AVAILABLE};
  }
  if (error != CL_SUCCESS && call.value("pfn_notify") != 0) {
    // The callback is all that such a program has to go by.
    tell_of_event(event);
    return set_failing_callback(call, error, proceed);
  }
  const CallOutcome outcome = proceed(call.arguments);
  auto* status = from_word<cl_int*>(call.value(Role::array_out));
  if (error != CL_SUCCESS && outcome.status == CL_SUCCESS && status != nullptr &&
      from_word<cl_uint>(call.value("param_name")) == CL_EVENT_COMMAND_EXECUTION_STATUS && *status == CL_COMPLETE) {
    *status = tell_of_event(event);
  }
  return outcome;
}

CallOutcome FailedCommands::follow(const CallSpec& spec, const Arguments& arguments, cl_int error,
                                   const Proceed& proceed) {
  Call call(spec.id, arguments);
  if (call.spec().index_of(Role::wait_list) != no_parameter) {
    capture_inputs(call);
  }
  if (spec.kind == CallKind::command) {
    return enqueue(call, error, proceed);
  }
  if (spec.slots[0].object == ObjectKind::event && spec.slots[0].role == Role::handle) {
    return ask_about_event(call, proceed);
  }

  CallOutcome outcome = proceed(arguments);
  if (outcome.status != CL_SUCCESS) {
    return outcome;
  }
  if (spec.id == CallId::clFinish) {
    outcome.status = tell_of_queue(call.value("command_queue"));
  } else if (spec.id == CallId::clWaitForEvents) {
    for (const Word event : words_in(call.bytes(Role::wait_list))) {
      outcome.status =
          tell_of_event(event) == CL_SUCCESS ? outcome.status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
  } else if (spec.result == ResultKind::object) {
    forget(outcome.made);
  }
  return outcome;
}

}  // namespace clmimic

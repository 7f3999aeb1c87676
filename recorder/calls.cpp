#include "recorder/calls.hpp"

#include "recorder/callbacks.hpp"
#include "recorder/commands.hpp"
#include "recorder/completions.hpp"
#include "recorder/extensions.hpp"
#include "recorder/programs.hpp"
#include "recorder/snapshots.hpp"

namespace clmimic {
namespace {

bool asks_for_reference_count(Word query) {
  return query == CL_EVENT_REFERENCE_COUNT || query == CL_QUEUE_REFERENCE_COUNT || query == CL_MEM_REFERENCE_COUNT ||
         query == CL_CONTEXT_REFERENCE_COUNT || query == CL_KERNEL_REFERENCE_COUNT;
}

void hide_own_reference(Call& call) {
  const std::uint8_t answer = call.spec().index_of(Role::array_out);
  if (call.bytes_at(answer).size() == sizeof(cl_uint) && is_pending_event(call.value("event"))) {
    const cl_uint references = load<cl_uint>(call.bytes_at(answer)) - 1;
    std::memcpy(from_word<void*>(call.arguments[answer]), &references, sizeof(references));
    call.clear_bytes(answer);
    call.append_bytes(answer, bytes_of(references));
  }
}

void record_query(Invocation& invocation) {
  Call& call = invocation.call;
  const Word query = call.value("param_name");
  // An event that only the recorder still holds would count as a reference to its queue and its buffers.
  if (asks_for_reference_count(query)) {
    collect_finished();
  }
  invocation.run();
  switch (call.id()) {
    case CallId::clGetDeviceInfo:
      hide_serial_number(call);
      break;
    case CallId::clGetEventInfo:
      if (query == CL_EVENT_REFERENCE_COUNT) {
        hide_own_reference(call);
      } else if (query == CL_EVENT_COMMAND_EXECUTION_STATUS && load<cl_int>(call.bytes("param_value")) <= CL_RUNNING) {
        collect_finished();
      }
      break;
    case CallId::clGetEventProfilingInfo:
      if (call.succeeded()) {
        collect_finished();
      }
      break;
    case CallId::clGetProgramInfo:
      if (query == CL_PROGRAM_BINARIES && !call.bytes("param_value").empty()) {
        record_binaries(invocation);
      }
      break;
    default:
      break;
  }
}

void record_creation(Invocation& invocation) {
  const Call& call = invocation.call;
  switch (call.spec().made) {
    case ObjectKind::queue:
      record_queue_change(invocation);
      break;
    case ObjectKind::memory:
      record_memory_creation(invocation);
      break;
    case ObjectKind::program:
      call.id() == CallId::clLinkProgram ? record_build(invocation) : record_program_creation(invocation);
      break;
    case ObjectKind::kernel:
      record_kernel_creation(invocation);
      break;
    case ObjectKind::event:
      record_user_event_creation(invocation);
      break;
    default:
      invocation.run();
  }
  if (call.spec().made == ObjectKind::context && call.returned != 0) {
    snapshot_context(invocation.driver, call.returned);
  }
  for (const Word device : words_in(call.bytes("out_devices"))) {
    snapshot_device(invocation.driver, device);
  }
}

void record_by_kind(Invocation& invocation) {
  const CallSpec& spec = invocation.call.spec();
  switch (spec.kind) {
    case CallKind::query:
      record_query(invocation);
      break;
    case CallKind::create:
      record_creation(invocation);
      break;
    case CallKind::command:
      record_command(invocation);
      break;
    case CallKind::interop:
      Recording::get().sink.note(Topic::unrecorded, fmt::format("graphics interop ({})", spec.name));
      [[fallthrough]];
    default:
      invocation.run();
  }
}

// Only calls with more to record than their arguments and results appear here.
void record(Invocation& invocation) {
  const Call& call = invocation.call;
  switch (call.id()) {
    case CallId::clSetKernelArg:
    case CallId::clSetKernelArgSVMPointer:
    case CallId::clSetKernelExecInfo:
      record_kernel_argument(invocation);
      break;
    case CallId::clFinish:
    case CallId::clWaitForEvents: {
      const Drained drained{call.value("command_queue"), next_arrival()};
      invocation.run();
      collect_finished(call.succeeded() ? drained : Drained{});
      break;
    }
    case CallId::clRetainMemObject:
      track_memory_reference(call.value("memobj"), 1);
      invocation.run();
      break;
    case CallId::clReleaseMemObject:
    case CallId::clSVMFree:
      // The last moment at which memory that a finished command wrote is sure to be there.
      collect_finished();
      call.has("memobj") ? track_memory_reference(call.value("memobj"), -1) : track_svm_free(call.value("svm_pointer"));
      invocation.run();
      break;
    case CallId::clReleaseCommandQueue:
    case CallId::clReleaseContext:
      // Some drivers finish a queue's work when it is released.
      invocation.run();
      collect_finished();
      break;
    case CallId::clBuildProgram:
    case CallId::clCompileProgram:
      record_build(invocation);
      break;
    case CallId::clCreateKernelsInProgram:
      record_kernel_creation(invocation);
      break;
    case CallId::clSVMAlloc:
      record_svm_allocation(invocation);
      break;
    case CallId::clSetCommandQueueProperty:
      record_queue_change(invocation);
      break;
    case CallId::clSetUserEventStatus:
      record_user_event_status(invocation);
      break;
    case CallId::clSetEventCallback:
      invocation.run();
      invocation.more_follows = call.succeeded();
      break;
    case CallId::clEnqueueNativeKernel:
      record_native_kernel(invocation);
      break;
    default:
      record_by_kind(invocation);
  }
}

void adopt_new_objects(const Invocation& invocation) {
  const Call& call = invocation.call;
  if (!call.succeeded()) {
    return;
  }
  if (call.spec().result == ResultKind::object) {
    invocation.driver.adopt(call.returned);
  } else if (call.spec().kind == CallKind::create) {
    std::ranges::for_each(words_in(call.bytes(Role::array_out)), [&](Word object) { invocation.driver.adopt(object); });
  }
  invocation.driver.adopt(load<Word>(call.bytes(Role::event_out)));
}

}  // namespace

Word record_call(CallId id, const Arguments& arguments) {
  Driver& driver = Driver::of(id, arguments);
  TraceSink& sink = Recording::get().sink;
  if (this_thread_state().inside_driver || !sink.is_recording()) {
    return driver.call(id, arguments);
  }
  // First, so that devices always appear in the order of the whole list.
  if (id == CallId::clGetDeviceIDs && arguments[0] != 0) {
    snapshot_devices(driver, arguments[0]);
  }

  Invocation invocation(driver, id, arguments);
  try {
    intercept_callback(invocation);
    record(invocation);
    adopt_new_objects(invocation);
  } catch (const std::exception& failure) {
    sink.stop(failure);
    if (!invocation.has_run()) {
      return driver.call(id, arguments);
    }
  }
  const Word result = invocation.finish();
  if (id == CallId::clGetExtensionFunctionAddressForPlatform) {
    return to_word(intercept_extension_function(driver, invocation.call.bytes("func_name"), from_word<void*>(result)));
  }
  return result;
}

}  // namespace clmimic

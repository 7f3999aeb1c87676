#include "replayer/rerun/faults.hpp"

#include "icd/report.hpp"
#include "replayer/script/step.hpp"

namespace clmimic::rerun {

bool tells_of_fault(CallId call, cl_int status) {
  const CallSpec& spec = spec_of(call);
  const bool waits = spec.kind == CallKind::routine || spec.index_of("blocking") != no_parameter;
  return script::is_vendor_error(status) || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
         (waits && (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE));
}

std::optional<Serial> first_spoilt_call(const Trace& trace, std::uint32_t process) {
  Serial sound_before = 0;
  try {
    CallReader reader(trace, process);
    while (const RecordedCall* recorded = reader.next()) {
      const Call& call = recorded->call;
      // That one also comes of a user event that the program set to an error.
      if (tells_of_fault(call.id(), call.status) && call.status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
        return sound_before;
      }
      const bool is_blocking_read = call.value("blocking") != 0 && recorded->find(Purpose::download) != nullptr;
      if (call.succeeded() && (call.id() == CallId::clFinish || is_blocking_read)) {
        sound_before = recorded->serial + 1;
      }
    }
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the rerun comes to the same place, and says so then
  }
  return std::nullopt;
}

}  // namespace clmimic::rerun

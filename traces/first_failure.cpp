#include "traces/first_failure.hpp"

#include "icd/transfers.hpp"
#include "traces/build_report.hpp"

namespace clmimic {
namespace {

using Kind = FirstFailure::Kind;

constexpr std::size_t max_attempts = 256;
constexpr std::size_t max_explanation = 4096;
// Khronos gives out no error code below this. NVIDIA's -9999 is one of the vendors' own.
constexpr cl_int lowest_standard_error = -2000;

bool waits(const Call& call) {
  return call.id() == CallId::clFinish || call.id() == CallId::clWaitForEvents || call.value("blocking") != 0;
}

bool is_lack_of_resources(cl_int status) {
  return status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY || status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

bool reports_fault(const RecordedCall& recorded, cl_int error, const ObjectNames& names) {
  const Call& call = recorded.call;
  if (call.succeeded()) {
    return call.id() == CallId::clGetEventInfo || call.id() == CallId::clSetEventCallback;
  }
  // A build that NVIDIA's assembler rejects has such a code too, and so has a query that a driver does not know.
  if (error < lowest_standard_error) {
    return call.spec().kind != CallKind::query ? !is_build(call) : call.has("event");
  }
  if (!waits(call) && call.id() != CallId::clFlush) {
    return false;
  }
  const NamedObject* queue = names.find(call.value("command_queue"));
  const bool is_queue_alive = queue != nullptr && queue->kind == ObjectKind::queue && queue->references != 0;
  return error == CL_OUT_OF_RESOURCES || error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
         error == CL_DEVICE_NOT_AVAILABLE || (error == CL_INVALID_COMMAND_QUEUE && is_queue_alive);
}

Kind kind_of(const RecordedCall& recorded, cl_int error, const ObjectNames& names) {
  if (!recorded.finished) {
    return Kind::never_returned;
  }
  if (recorded.call.succeeded() && recorded.completion) {
    return Kind::failed_later;
  }
  return reports_fault(recorded, error, names) ? Kind::fault : Kind::refused;
}

// `passed_over` and `unanswered` may yet change, with what the program does next.
FailureRank rank_of(const Call& call, Kind kind, cl_int error) {
  const bool is_refusal = kind == Kind::refused || (kind == Kind::failed_later && is_build(call));
  if (!is_refusal) {
    return FailureRank::grave;
  }
  if (call.spec().kind == CallKind::query) {
    return FailureRank::query;
  }
  if (call.spec().kind == CallKind::release || call.spec().kind == CallKind::retain) {
    return FailureRank::minor;
  }
  const bool is_allocation =
      is_lack_of_resources(error) || error == CL_INVALID_BUFFER_SIZE || error == CL_INVALID_IMAGE_SIZE;
  return is_allocation || is_build(call) || call.spec().kind == CallKind::command ? FailureRank::passed_over
                                                                                  : FailureRank::unanswered;
}

std::string kernel_name(const Call& call, const ObjectNames& names) {
  const KnownKernel* kernel = names.find_kernel(call.value("kernel"));
  return std::string(kernel != nullptr ? kernel->name : call.bytes("kernel_name"));
}

bool may_be_due_to_launches(const Call& call, const FirstFailure& failure) {
  return failure.kind == Kind::refused ? failure.status == CL_OUT_OF_RESOURCES
                                       : failure.kind == Kind::fault || !is_build(call);
}

void keep_if_first(std::optional<FirstFailure>& best, FirstFailure other, FailureRank rank) {
  other.rank = rank;
  if (!best || rank > best->rank || (rank == best->rank && other.serial < best->serial)) {
    best = std::move(other);
  }
}

}  // namespace

cl_int error_of(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (!call.succeeded() || !recorded.finished) {
    return call.status;
  }
  switch (call.id()) {
    case CallId::clSVMAlloc:
      return call.returned == 0 ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
    case CallId::clSetEventCallback:
      return std::min(recorded.callback_status.value_or(CL_COMPLETE), CL_COMPLETE);
    case CallId::clGetEventInfo:
      return call.value("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS
                 ? std::min(load<cl_int>(call.bytes(Role::array_out)), CL_COMPLETE)
                 : CL_SUCCESS;
    default:
      return recorded.completion ? std::min(recorded.completion->status, CL_COMPLETE) : CL_SUCCESS;
  }
}

bool has_gone_wrong(const RecordedCall& recorded) {
  return !recorded.finished || !recorded.notifications.empty() || error_of(recorded) != CL_SUCCESS;
}

void FailureFinder::add(const Trace& trace, std::uint32_t process, const RecordedCall& recorded,
                        const ObjectNames& names) {
  const Call& call = recorded.call;
  in_flight_.add(recorded, names);
  const cl_int error = error_of(recorded);
  if (error == CL_SUCCESS && recorded.finished) {
    add_success(recorded, names);
  } else {
    FirstFailure failure;
    failure.process = process;
    failure.serial = recorded.serial;
    failure.call = call.id();
    failure.kind = kind_of(recorded, error, names);
    failure.rank = rank_of(call, failure.kind, error);
    failure.status = error;
    failure.kernel = {recorded.serial, call.id(), kernel_name(call, names), names.launch_number()};
    if (FirstFailure* kept = place_for(failure)) {
      *kept = std::move(failure);
      kept->in_flight = may_be_due_to_launches(call, *kept) ? in_flight_.now() : InFlight{};
      if (is_build(call)) {
        kept->explanation = read_build_report(trace, process, recorded).log.substr(0, max_explanation);
      } else if (!recorded.notifications.empty()) {
        kept->explanation = recorded.notifications.front().text.substr(0, max_explanation);
      }
    }
  }
  if (const auto grave = recorded.notifications.empty() ? settled_.end() : settled_.find(FailureRank::grave);
      grave != settled_.end() && grave->second.explanation.empty()) {
    grave->second.explanation = recorded.notifications.front().text.substr(0, max_explanation);
  }
}

FirstFailure* FailureFinder::place_for(const FirstFailure& failure) {
  if (failure.kind == Kind::never_returned) {
    return never_returned_ ? nullptr : &never_returned_.emplace();
  }
  if (failure.rank == FailureRank::passed_over || failure.rank == FailureRank::unanswered) {
    const Attempt attempt{failure.call, failure.kernel.kernel};
    return fresh_.contains(attempt) || fresh_.size() >= max_attempts ? nullptr : &fresh_[attempt];
  }
  const auto [place, is_new] = settled_.try_emplace(failure.rank);
  FirstFailure& first = place->second;
  if (!is_new && first.kind == Kind::failed_later && failure.kind == Kind::fault && !first.report) {
    // After a fault a driver fails every command that is pending, so the cause may be a later launch than this one.
    first.report = {failure.serial, failure.call, failure.status};
    first.in_flight = in_flight_.now();
  }
  return is_new ? &first : nullptr;
}

void FailureFinder::add_success(const RecordedCall& recorded, const ObjectNames& names) {
  if (fresh_.empty() && passed_over_.empty()) {
    return;
  }
  const Attempt attempt{recorded.call.id(), kernel_name(recorded.call, names)};
  for (auto* refusals : {&passed_over_, &fresh_}) {
    if (auto retried = refusals->extract(attempt)) {
      const bool is_minor = retried.mapped().rank == FailureRank::unanswered;
      settle(is_minor ? FailureRank::minor : FailureRank::retried, std::move(retried.mapped()));
    }
  }
  if (!is_launch(recorded.call.id())) {
    return;
  }
  for (auto& [refused, failure] : std::exchange(fresh_, {})) {
    if (failure.rank == FailureRank::unanswered) {
      settle(FailureRank::minor, std::move(failure));
    } else if (passed_over_.size() < max_attempts) {
      passed_over_.try_emplace(refused, std::move(failure));
    }
  }
}

void FailureFinder::settle(FailureRank rank, FirstFailure failure) {
  const auto [place, is_new] = settled_.try_emplace(rank);
  if (is_new || failure.serial < place->second.serial) {
    place->second = std::move(failure);
  }
}

std::optional<FirstFailure> FailureFinder::result(std::uint32_t process, ProcessEnd end) const {
  std::optional<FirstFailure> best;
  for (const auto& [rank, failure] : settled_) {
    keep_if_first(best, failure, rank);
  }
  for (const auto& [attempt, failure] : passed_over_) {
    keep_if_first(best, failure, FailureRank::passed_over);
  }
  // A refusal that came just before a fault is no cause of it, since nothing was launched in between.
  const bool has_fault = settled_.contains(FailureRank::grave) && best->in_flight.count != 0;
  for (const auto& [attempt, failure] : fresh_) {
    keep_if_first(best, failure,
                  has_fault || failure.rank == FailureRank::unanswered ? failure.rank : FailureRank::grave);
  }
  if (never_returned_) {
    keep_if_first(best, *never_returned_, end == ProcessEnd::called_exit ? FailureRank::minor : FailureRank::grave);
  }
  // On a CPU, a kernel's wild access kills the process wherever its own threads happen to be.
  if (InFlight in_flight = end == ProcessEnd::signalled ? in_flight_.now() : InFlight{};
      !in_flight.latest.empty() && (!best || best->rank != FailureRank::grave)) {
    best.emplace();
    best->process = process;
    best->kernel = in_flight.latest.back();
    best->serial = best->kernel.serial;
    best->call = best->kernel.call;
    best->kind = Kind::cut_off;
    best->rank = FailureRank::grave;
    best->in_flight = std::move(in_flight);
  }
  return best;
}

}  // namespace clmimic

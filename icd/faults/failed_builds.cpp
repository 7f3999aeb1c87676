#include "icd/faults/failed_builds.hpp"

#include "icd/call.hpp"

namespace clmimic {
namespace {

CallOutcome answer_with(const Call& call, std::string_view answer) {
  auto* value = from_word<char*>(call.value(Role::array_out));
  if (value != nullptr && call.value(Role::capacity) < answer.size()) {
    return {CL_INVALID_VALUE};
  }
  if (value != nullptr) {
    std::ranges::copy(answer, value);
  }
  if (auto* size = from_word<std::size_t*>(call.value(Role::count_out))) {
    *size = answer.size();
  }
  return {};
}

// Nothing if the driver's own answer will do.
std::optional<CallOutcome> answer_for_failed(const Call& call, const std::string& log) {
  if (call.id() == CallId::clCreateKernel || call.id() == CallId::clCreateKernelsInProgram) {
    return CallOutcome{CL_INVALID_PROGRAM_EXECUTABLE};
  }
  const auto query = from_word<cl_uint>(call.value("param_name"));
  if (call.id() == CallId::clGetProgramInfo && (query == CL_PROGRAM_NUM_KERNELS || query == CL_PROGRAM_KERNEL_NAMES)) {
    return CallOutcome{CL_INVALID_PROGRAM_EXECUTABLE};
  }
  if (call.id() != CallId::clGetProgramBuildInfo) {
    return std::nullopt;
  }
  switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
      return answer_with(call, bytes_of(cl_build_status{CL_BUILD_ERROR}));
    case CL_PROGRAM_BINARY_TYPE:
      return answer_with(call, bytes_of(cl_program_binary_type{CL_PROGRAM_BINARY_TYPE_NONE}));
    case CL_PROGRAM_BUILD_LOG:
      return answer_with(call, {log.c_str(), log.size() + 1});
    default:
      return std::nullopt;
  }
}

}  // namespace

void FailedBuilds::add(const CallSpec& spec, const Arguments& arguments, std::string log) {
  const Call call(spec.id, arguments);
  {
    const FaultLock lock;
    logs_[call.value("program")] = std::move(log);
    is_watching_ = true;
  }
  if (const auto callback = from_word<void (*)(cl_program, void*)>(call.value("pfn_notify"))) {
    callback(from_word<cl_program>(call.value("program")), from_word<void*>(call.value("user_data")));
  }
}

std::optional<std::string> FailedBuilds::log_of(Word program) const {
  const FaultLock lock;
  const auto found = logs_.find(program);
  return found == logs_.end() ? std::nullopt : std::optional(found->second);
}

void FailedBuilds::forget(Word program) {
  const FaultLock lock;
  logs_.erase(program);
  is_watching_ = !logs_.empty();
}

CallOutcome FailedBuilds::follow(const CallSpec& spec, const Arguments& arguments, const Proceed& proceed) {
  const Call call(spec.id, arguments);
  if (call.has("program") && spec.index_of(Role::options) != no_parameter) {
    forget(call.value("program"));
  } else if (const std::optional log = call.has("program") ? log_of(call.value("program")) : std::nullopt) {
    if (const std::optional answer = answer_for_failed(call, *log)) {
      return *answer;
    }
  }
  const CallOutcome outcome = proceed(arguments);
  if (spec.made == ObjectKind::program) {
    forget(outcome.made);
  }
  return outcome;
}

}  // namespace clmimic

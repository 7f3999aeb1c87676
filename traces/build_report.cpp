#include "traces/build_report.hpp"

namespace clmimic {
namespace {

// How far after the call to look for the end of a build that goes on in the background.
constexpr Serial max_calls_ahead = 4096;

void add_log(std::string& logs, std::string_view log) {
  log = log.substr(0, log.find('\0'));
  if (log.find_first_not_of(" \r\n") != std::string_view::npos && !logs.ends_with(log) && !logs.starts_with(log)) {
    logs.append(logs.empty() || logs.ends_with('\n') ? "" : "\n").append(log);
  }
}

}  // namespace

BuildReport read_build_report(const Trace& trace, std::uint32_t process, const RecordedCall& build) {
  BuildReport report;
  const Word program = build.call.id() == CallId::clLinkProgram ? build.call.returned : build.call.value("program");
  if (!build.finished || program == 0) {
    return report;
  }
  const bool may_go_on = build.call.value(Role::function) != 0 && build.call.succeeded() && !build.called_back;
  const Serial end = build.finished_before + (may_go_on ? max_calls_ahead : 0);
  CallReader reader(trace, process, build.bookmark);
  for (const RecordedCall* recorded = reader.next(); recorded != nullptr && recorded->serial < end;
       recorded = reader.next()) {
    const Call& call = recorded->call;
    if (!recorded->by_recorder || call.value("program") != program) {
      continue;
    }
    // The recorder asks about the program itself last.
    if (call.id() == CallId::clGetProgramInfo) {
      break;
    }
    const std::string_view answer = call.bytes(Role::array_out);
    if (call.value("param_name") == CL_PROGRAM_BUILD_LOG) {
      add_log(report.log, answer);
    } else if (call.value("param_name") == CL_PROGRAM_BUILD_STATUS && load<cl_int>(answer) == CL_BUILD_ERROR) {
      const std::string_view devices = build.call.bytes("device_list");
      report.has_failed =
          report.has_failed || devices.empty() || std::ranges::count(words_in(devices), call.value("device")) != 0;
    }
  }
  return report;
}

void note_late_build_failure(const Trace& trace, std::uint32_t process, RecordedCall& recorded) {
  const Call& call = recorded.call;
  if (is_build(call) && call.value(Role::function) != 0 && call.succeeded() && !recorded.inherited &&
      read_build_report(trace, process, recorded).has_failed) {
    const cl_int status = call.id() == CallId::clBuildProgram  ? CL_BUILD_PROGRAM_FAILURE
                          : call.id() == CallId::clLinkProgram ? CL_LINK_PROGRAM_FAILURE
                                                               : CL_COMPILE_PROGRAM_FAILURE;
    recorded.completion = Completion{0, status, {}};
  }
}

}  // namespace clmimic

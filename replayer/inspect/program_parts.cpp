#include "replayer/inspect/program_parts.hpp"

#include "icd/report.hpp"
#include "traces/build_report.hpp"

namespace clmimic::inspect {
namespace {

using Kind = ProgramPart::Kind;

std::optional<Kind> kind_of(Purpose purpose) {
  switch (purpose) {
    case Purpose::source:
      return Kind::source;
    case Purpose::header:
      return Kind::header;
    case Purpose::binary:
      return Kind::binary;
    case Purpose::il:
      return Kind::il;
    default:
      return std::nullopt;
  }
}

}  // namespace

Filter calls_with_programs() {
  return Filter::of_calls({CallId::clCreateProgramWithSource, CallId::clCreateProgramWithBinary,
                           CallId::clCreateProgramWithIL, CallId::clBuildProgram, CallId::clCompileProgram,
                           CallId::clLinkProgram, CallId::clGetProgramInfo});
}

std::uint64_t program_of(const Selected& selected) {
  const Call& call = selected.recorded.call;
  const NamedObject* program = call.spec().made == ObjectKind::program ? selected.names.find_made(call.returned)
                                                                       : selected.names.find(call.value("program"));
  return program != nullptr && program->kind == ObjectKind::program ? program->number : 0;
}

void for_each_part(const Trace& trace, const Selected& selected, const std::function<void(const ProgramPart&)>& visit) {
  const RecordedCall& recorded = selected.recorded;
  const std::uint64_t program = program_of(selected);
  for (const Data& data : recorded.data) {
    if (const auto kind = kind_of(data.purpose); kind && (data.blob.size != 0 || kind != Kind::binary)) {
      visit({*kind, selected.process, recorded.serial, program, data.object, data.name, {}, &data.blob});
    }
  }
  if (!is_build(recorded.call)) {
    return;
  }
  if (const std::string_view options = recorded.call.bytes(Role::options); !options.empty()) {
    visit({Kind::options, selected.process, recorded.serial, program, 0, {}, options});
  }
  if (const std::string log = read_build_report(trace, selected.process, recorded).log; !log.empty()) {
    visit({Kind::log, selected.process, recorded.serial, program, 0, {}, log});
  }
}

std::string describe_part(const ProgramPart& part) {
  constexpr std::array kinds{"source", "header", "build options", "build log", "binary", "IL"};
  return fmt::format("{}{} of {}", kinds.at(static_cast<std::size_t>(part.kind)),
                     part.kind == Kind::header ? fmt::format(" '{}'", printable(part.name)) : "",
                     part.program != 0 ? fmt::format("program#{}", part.program) : "a program that was not made");
}

}  // namespace clmimic::inspect

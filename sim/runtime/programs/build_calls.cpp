// Building and compiling.

#include <set>

#include "icd/between_tests.hpp"
#include "icd/findings/finding.hpp"
#include "sim/program/absent_language.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/programs/build_callbacks.hpp"
#include "sim/runtime/programs/build_log.hpp"
#include "sim/runtime/programs/builds.hpp"
#include "sim/runtime/programs/compiler.hpp"
#include "sim/runtime/programs/disguise.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/options.hpp"

namespace clmimic::sim {
namespace {

// What differs between clBuildProgram and clCompileProgram.
struct SourceStage {
  cl_program_binary_type type;
  OptionRules options;
  Rule success;
};

constexpr SourceStage building{CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                               {Rule::build_options_known, Rule::build_options_supported},
                               Rule::build_succeeds};
constexpr SourceStage compiling{CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                                {Rule::compile_options_known, Rule::compile_options_supported},
                                Rule::compile_succeeds};

// Whether the driver would have found the build in its cache, and so has no warnings to give.
bool loses_log(const CompileRequest& request, const CompilerAnswer& answer) {
  if (behaviours().log_of_repeated_build == RepeatedLog::kept || !answer.outcome.has_succeeded ||
      answer.outcome.log.empty() || request.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    return false;
  }
  static auto* const built = new std::set<std::pair<std::uint64_t, std::uint64_t>>;
  static const AtEndOfDriver forget_builds([] { built->clear(); });
  const StateLock lock;
  const bool is_new = built->emplace(answer.key.high, answer.key.low).second;
  return !is_new || (answer.was_cached && behaviours().log_of_repeated_build == RepeatedLog::lost);
}

void note_if_empty(const Program& program) {
  if (program.code().find_first_not_of(" \t\r\n") == std::string_view::npos) {
    report_finding({.check = Check::empty_source,
                    .title = "clBuildProgram built a program whose source is empty, so it has no kernels",
                    .host_places = {{"built", current_call_stack()}},
                    .is_note = true});
  }
}

Status from_source(const Program& program, const SourceStage& stage, const std::vector<SourceFile>& headers,
                   const Device& device, Build& build) {
  const bool is_compile = &stage == &compiling;
  const bool was_built = std::exchange(build.binary, nullptr) != nullptr && !is_compile;
  build.state = was_built ? ProgramState::unknown_option_after_success : ProgramState::unknown_option;
  CompileRequest request{target_of(device.profile()),
                         TRY(read_compile_options(build.options, device.profile(), stage.options, build.log)),
                         std::string(program.code()), headers, stage.type};
  apply_dialect(request, device.profile(), split_options(build.options));

  CompilerAnswer answer = consult_compiler(request, behaviours().cache_ignores_headers);
  Outcome& outcome = answer.outcome;
  stop_at_absent_names(outcome.log, request.target);
  if (loses_log(request, answer)) {
    outcome.log.clear();
    outcome.warnings = 0;
  }
  if (is_compile) {
    build.state = ProgramState::failed_to_compile;
    TRY(accept_outcome(std::move(outcome), program, device, stage.success, behaviours().log_of_compile, build));
    build.state = ProgramState::compiled;
    return {};
  }

  const ProgramState failure = outcome.errors == 0 ? ProgramState::failed_late : ProgramState::failed;
  build.state = was_built ? ProgramState::failed_after_success : failure;
  const Text& log = outcome.log.empty() ? behaviours().log_of_clean_build : behaviours().log_of_build;
  TRY(accept_outcome(std::move(outcome), program, device, stage.success, log, build));
  build.state = build.binary->info().kernels.empty() ? ProgramState::without_kernels : ProgramState::built;
  note_if_empty(program);
  return {};
}

Status from_binary(const Program& program, const Device& device, Build& build) {
  const ProgramState before = build.state;
  if (build.binary == nullptr) {
    build.log = behaviours().log_of_foreign_binary;
    const bool is_cut = build.unusable_bytes && undisguised(*build.unusable_bytes).kind == Undisguised::Kind::cut_short;
    return refuse(is_cut ? Rule::built_binary_whole : Rule::built_binary_loaded);
  }
  TRY(require(Rule::built_program_has_source, program.origin() != Program::Origin::binary));
  TRY(require(Rule::binary_built_once, before != ProgramState::loaded_and_built));
  const bool is_executable = build.type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  if (program.origin() == Program::Origin::binary) {
    build.state = is_executable ? ProgramState::loaded_and_built : ProgramState::loaded_object_and_built;
  }

  ProgramInfo info = build.binary->info();
  if (behaviours().binary_builds_check_options) {
    const CompileOptions options =
        TRY(read_compile_options(build.options, device.profile(), building.options, build.log));
    info.needs_uniform_groups = info.needs_uniform_groups || options.needs_uniform_groups;
  }
  if (is_executable) {
    build.log = filled(behaviours().log_of_binary_build, {{"options", build.options}});
    // A new one, so that the program's variables start afresh.
    build.binary = std::make_shared<Binary>(program.context(), device.profile(), std::move(info));
    return {};
  }
  TRY(refuse(Rule::built_binary_executable));
  const LinkRequest request{lowering_options_of(device.profile()), profile_treatments(), {}, {std::move(info)}};
  return accept_outcome(run_compiler(request), program, device, building.success, behaviours().log_of_link, build);
}

// `attempt` is an error if the call was refused, and otherwise holds the status of its builds.
Status finish(Program& program, const std::vector<Ref<Device>>& devices, Result<cl_int> attempt, BuildCallback callback,
              void* user_data) {
  const Status status = attempt.ok() ? Status(attempt.value()) : attempt.status();
  const bool has_compiled =
      attempt.ok() && status.code() != CL_INVALID_BUILD_OPTIONS && status.code() != CL_INVALID_COMPILER_OPTIONS;
  const BuildCallbacks when = behaviours().build_callbacks;
  const bool calls_back =
      has_compiled || when == BuildCallbacks::always || (when == BuildCallbacks::if_started && attempt.ok());
  if (callback == nullptr || !calls_back) {
    return status;
  }
  if (has_compiled && calls_back_late(program, devices, callback, user_data)) {
    return {};
  }
  lend(program.handle());
  callback(program.handle(), user_data);
  return has_compiled && behaviours().callback_takes_failure ? Status() : status;
}

Status build_program(Program& program, cl_uint count, const cl_device_id* handles, const char* options,
                     BuildCallback callback, void* user_data) {
  std::vector<Ref<Device>> devices;
  const auto attempt = [&]() -> Result<cl_int> {
    devices = TRY(listed_devices(program.devices(), count, handles, Rule::device_in_program));
    TRY(require_each_once(devices));
    TRY(require_callback(callback, user_data));
    TRY(require(Rule::built_program_not_linked, program.origin() != Program::Origin::link));
    const bool has_source = program.origin() == Program::Origin::source;
    if (has_source) {
      TRY(require_tool(devices, CL_DEVICE_COMPILER_AVAILABLE, Rule::compiler_available));
    }
    return run_builds(program, devices, options, [&](const Device& device, Build& build) {
      return has_source ? from_source(program, building, {}, device, build) : from_binary(program, device, build);
    });
  };
  return finish(program, devices, attempt(), callback, user_data);
}

Result<std::vector<SourceFile>> listed_headers(const Context& context, cl_uint count, const cl_program* handles,
                                               const char** names) {
  TRY(require(Rule::header_list_given, count == 0 || (handles != nullptr && names != nullptr)));
  TRY(require(Rule::header_list_matches_count, count != 0 || (handles == nullptr && names == nullptr)));
  const std::vector programs = TRY(listed_programs(context, {handles, count}, Rule::header_given));
  std::vector<SourceFile> headers;
  for (cl_uint index = 0; index < count; ++index) {
    TRY(require(Rule::header_name_given, names[index] != nullptr));
    TRY(require(Rule::header_has_source, programs[index]->origin() == Program::Origin::source));
    if (names[index] != nullptr) {
      headers.push_back({names[index], std::string(programs[index]->code())});
    }
  }
  if (behaviours().last_header_wins) {
    std::ranges::reverse(headers);
  }
  return headers;
}

Status compile_program(Program& program, cl_uint count, const cl_device_id* handles, const char* options,
                       cl_uint header_count, const cl_program* header_handles, const char** header_names,
                       BuildCallback callback, void* user_data) {
  std::vector<Ref<Device>> devices;
  const auto attempt = [&]() -> Result<cl_int> {
    devices = TRY(listed_devices(program.devices(), count, handles, Rule::device_in_program));
    TRY(require_each_once(devices));
    const std::vector headers = TRY(listed_headers(program.context(), header_count, header_handles, header_names));
    TRY(require_callback(callback, user_data));
    TRY(require(Rule::compiled_program_has_source, program.origin() == Program::Origin::source));
    TRY(require_tool(devices, CL_DEVICE_COMPILER_AVAILABLE, Rule::compiler_available));
    return run_builds(program, devices, options, [&](const Device& device, Build& build) {
      return from_source(program, compiling, headers, device, build);
    });
  };
  return finish(program, devices, attempt(), callback, user_data);
}

// Only hints. Some programs give one after every build, and the compiler would have to start again each time.
Status unload_compiler() { return {}; }
Status unload_platform_compiler(Platform& /*platform*/) { return {}; }

}  // namespace

void add_build_entries(cl_icd_dispatch& table) {
  table.clBuildProgram = entry<build_program>;
  table.clCompileProgram = entry<compile_program>;
  table.clUnloadCompiler = entry<unload_compiler>;
  table.clUnloadPlatformCompiler = entry<unload_platform_compiler>;
}

}  // namespace clmimic::sim

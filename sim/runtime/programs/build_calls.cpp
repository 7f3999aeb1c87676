// Building, compiling and linking. Each is over, and has called back, by the time that its call returns.

#include <functional>

#include "sim/program/absent_language.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/programs/compiler.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/options.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {
namespace {

using Callback = void (*)(cl_program, void*);

// Makes one device's build. That comes with the program's earlier binary, and its options.
using BuildStep = std::function<Status(const Device& device, Build& build)>;

Status require_callback(Callback callback, const void* user_data) {
  return require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr);
}

Status require_tool(const std::vector<Ref<Device>>& devices, cl_device_info tool, Rule availability) {
  return require(availability, std::ranges::all_of(
                                   devices, [&](const Ref<Device>& device) { return device->profile().number(tool); }));
}

std::string text_of(const char* options) { return options == nullptr ? "" : options; }

// Every device gets its turn, so that each has a log. The error is the first one's.
Status run_builds(Program& program, const std::vector<Ref<Device>>& devices, const char* options, const BuildStep& step,
                  Callback callback, void* user_data) {
  std::vector<std::size_t> places;
  for (const Ref<Device>& device : devices) {
    if (const std::size_t place = *program.place_of(*device); std::ranges::count(places, place) == 0) {
      places.push_back(place);
    }
  }
  TRY(require(Rule::device_has_not_faulted, !is_faulted(program.context())));
  TRY(program.begin_builds(places, text_of(options)));

  Status first_error;
  for (const std::size_t place : places) {
    Build build = *program.build(place);
    build.has_options = options != nullptr;
    Status status;
    try {
      status = step(*program.devices()[place], build);
    } catch (const std::exception& failure) {
      build.log += failure.what();
      status = status_of_current_exception();
    }
    build.status = status.ok() ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    program.set_build(place, std::move(build));
    first_error = first_error.ok() ? status : first_error;
  }
  if (callback != nullptr) {
    callback(program.handle(), user_data);
  }
  return first_error;
}

Status make_binary(const Request& request, Context& context, const Device& device, Rule success, Build& build) {
  Outcome outcome = run_compiler(request);
  if (const auto* compilation = std::get_if<CompileRequest>(&request)) {
    stop_at_absent_names(outcome.log, compilation->target);
  }
  build.log += outcome.log;
  TRY(require(success, outcome.has_succeeded));
  build.binary = std::make_shared<Binary>(context, device.profile(), std::move(outcome.program));
  return {};
}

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

Status from_source(const Program& program, const SourceStage& stage, const std::vector<SourceFile>& headers,
                   const Device& device, Build& build) {
  build.binary = nullptr;
  CompileOptions options = TRY(read_compile_options(build.options, device.profile(), stage.options, build.log));
  return make_binary(
      CompileRequest{target_of(device.profile()), std::move(options), program.source(), headers, stage.type},
      program.context(), device, stage.success, build);
}

Status from_binary(const Program& program, const Device& device, Build& build) {
  TRY(require(Rule::built_binary_loaded, build.binary != nullptr));
  const CompileOptions options =
      TRY(read_compile_options(build.options, device.profile(), building.options, build.log));
  ProgramInfo info = build.binary->info();
  info.needs_uniform_groups = info.needs_uniform_groups || options.needs_uniform_groups;
  if (build.type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    // A new one, so that the program's variables start afresh.
    build.binary = std::make_shared<Binary>(program.context(), device.profile(), std::move(info));
    return {};
  }
  TRY(refuse(Rule::built_binary_executable));
  return make_binary(LinkRequest{lowering_options_of(device.profile()), {}, {std::move(info)}}, program.context(),
                     device, building.success, build);
}

Status build_program(Program& program, cl_uint count, const cl_device_id* handles, const char* options,
                     Callback callback, void* user_data) {
  const std::vector devices = TRY(listed_devices(program.devices(), count, handles, Rule::device_in_program));
  TRY(require_callback(callback, user_data));
  TRY(require(Rule::built_program_not_linked, program.origin() != Program::Origin::link));
  const bool has_source = program.origin() == Program::Origin::source;
  if (has_source) {
    TRY(require_tool(devices, CL_DEVICE_COMPILER_AVAILABLE, Rule::compiler_available));
  }
  const auto step = [&](const Device& device, Build& build) {
    return has_source ? from_source(program, building, {}, device, build) : from_binary(program, device, build);
  };
  return run_builds(program, devices, options, step, callback, user_data);
}

Result<std::vector<Ref<Program>>> listed_programs(const Context& context, std::span<const cl_program> handles) {
  std::vector<Ref<Program>> programs;
  for (cl_program handle : handles) {
    programs.push_back(TRY(look_up<Program>(handle)));
    TRY(require(Rule::program_in_context, &programs.back()->context() == &context));
  }
  return programs;
}

Result<std::vector<SourceFile>> listed_headers(const Context& context, cl_uint count, const cl_program* handles,
                                               const char** names) {
  TRY(require(Rule::header_list_matches_count,
              (count == 0) == (handles == nullptr) && (count == 0) == (names == nullptr)));
  std::vector<SourceFile> headers;
  for (const Ref<Program>& header : TRY(listed_programs(context, {handles, count}))) {
    const char* name = names[headers.size()];
    TRY(require(Rule::header_list_matches_count, name != nullptr));
    TRY(require(Rule::header_has_source, header->origin() == Program::Origin::source));
    headers.push_back({name, header->source()});
  }
  return headers;
}

Status compile_program(Program& program, cl_uint count, const cl_device_id* handles, const char* options,
                       cl_uint header_count, const cl_program* header_handles, const char** header_names,
                       Callback callback, void* user_data) {
  const std::vector devices = TRY(listed_devices(program.devices(), count, handles, Rule::device_in_program));
  const std::vector headers = TRY(listed_headers(program.context(), header_count, header_handles, header_names));
  TRY(require_callback(callback, user_data));
  TRY(require(Rule::compiled_program_has_source, program.origin() == Program::Origin::source));
  TRY(require_tool(devices, CL_DEVICE_COMPILER_AVAILABLE, Rule::compiler_available));
  const auto step = [&](const Device& device, Build& build) {
    return from_source(program, compiling, headers, device, build);
  };
  return run_builds(program, devices, options, step, callback, user_data);
}

// Empty if no input has been compiled for the device, which is then left out.
Result<std::vector<ProgramInfo>> link_inputs(const std::vector<Ref<Program>>& programs, const Device& device) {
  std::vector<ProgramInfo> inputs;
  for (const Ref<Program>& program : programs) {
    const std::optional<std::size_t> place = program->place_of(device);
    const std::shared_ptr<const Build> build = place ? program->build(*place) : std::make_shared<Build>();
    TRY(require(Rule::program_not_being_built, build->status != CL_BUILD_IN_PROGRESS));
    if (build->type() == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || build->type() == CL_PROGRAM_BINARY_TYPE_LIBRARY) {
      inputs.push_back(build->binary->info());
    }
  }
  TRY(require(Rule::link_inputs_compiled, inputs.empty() || inputs.size() == programs.size()));
  return inputs;
}

Result<ObjectAndStatus<Program>> link_program(Context& context, cl_uint count, const cl_device_id* handles,
                                              const char* options, cl_uint input_count, const cl_program* input_handles,
                                              Callback callback, void* user_data) {
  const std::vector devices = TRY(listed_devices(context.devices(), count, handles, Rule::device_in_context));
  TRY(require(Rule::link_inputs_given, input_count != 0 && input_handles != nullptr));
  const std::vector programs = TRY(listed_programs(context, {input_handles, input_count}));
  TRY(require_callback(callback, user_data));
  TRY(require_tool(devices, CL_DEVICE_LINKER_AVAILABLE, Rule::linker_available));
  const LinkOptions link_options = TRY(read_link_options(text_of(options)));

  std::vector<Ref<Device>> linked_devices;
  std::map<const Device*, Request> requests;
  for (const Ref<Device>& device : devices) {
    if (std::vector inputs = TRY(link_inputs(programs, *device)); !inputs.empty()) {
      linked_devices.push_back(device);
      requests[device.get()] = LinkRequest{lowering_options_of(device->profile()), link_options, std::move(inputs)};
    }
  }
  TRY(require(Rule::link_inputs_compiled, !linked_devices.empty()));

  // A link that fails still gives a program, to hold the log.
  const Ref<Program> program = make_object<Program>(context, Program::Origin::link, devices);
  const auto step = [&](const Device& device, Build& build) {
    return make_binary(requests.at(&device), context, device, Rule::link_succeeds, build);
  };
  return ObjectAndStatus<Program>{program, run_builds(*program, linked_devices, options, step, callback, user_data)};
}

// Only hints. Some programs give one after every build, and the compiler would have to start again each time.
Status unload_compiler() { return {}; }
Status unload_platform_compiler(Platform& /*platform*/) { return {}; }

}  // namespace

void add_build_entries(cl_icd_dispatch& table) {
  table.clBuildProgram = entry<build_program>;
  table.clCompileProgram = entry<compile_program>;
  table.clLinkProgram = entry<link_program>;
  table.clUnloadCompiler = entry<unload_compiler>;
  table.clUnloadPlatformCompiler = entry<unload_platform_compiler>;
}

}  // namespace clmimic::sim

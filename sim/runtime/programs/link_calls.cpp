// Linking.

#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/programs/build_callbacks.hpp"
#include "sim/runtime/programs/builds.hpp"
#include "sim/runtime/programs/compiler.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/options.hpp"

namespace clmimic::sim {
namespace {

// Empty if no input has been compiled for the device, which is then left out.
Result<std::vector<ProgramInfo>> link_inputs(const std::vector<Ref<Program>>& programs, const Device& device) {
  std::vector<ProgramInfo> inputs;
  for (const Ref<Program>& program : programs) {
    const std::optional<std::size_t> place = program->place_of(device);
    const std::shared_ptr<const Build> build = place ? program->build(*place) : std::make_shared<Build>();
    TRY(require(Rule::program_not_being_built, build->status != CL_BUILD_IN_PROGRESS));
    TRY(require(Rule::link_input_not_executable, build->type() != CL_PROGRAM_BINARY_TYPE_EXECUTABLE));
    TRY(require(Rule::link_input_not_failed, build->status != CL_BUILD_ERROR));
    if (build->type() == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || build->type() == CL_PROGRAM_BINARY_TYPE_LIBRARY) {
      inputs.push_back(build->binary->info());
    }
  }
  TRY(require(Rule::link_inputs_compiled, inputs.empty() || inputs.size() == programs.size()));
  return inputs;
}

// An error if the linker never ran, and otherwise its status.
Result<cl_int> link_into(Program& program, const char* options, std::span<const cl_program> input_handles) {
  const std::vector<Ref<Device>>& devices = program.devices();
  TRY(require_each_once(devices));
  const std::vector programs = TRY(listed_programs(program.context(), input_handles, Rule::link_input_given));
  TRY(require_tool(devices, CL_DEVICE_LINKER_AVAILABLE, Rule::linker_available));
  const LinkOptions link_options = TRY(read_link_options(text_of(options), devices.front()->profile()));

  std::vector<Ref<Device>> linked_devices;
  std::map<const Device*, std::vector<ProgramInfo>> inputs;
  for (const Ref<Device>& device : devices) {
    inputs[device.get()] = TRY(link_inputs(programs, *device));
    if (!inputs[device.get()].empty()) {
      linked_devices.push_back(device);
    }
  }
  TRY(require(Rule::link_has_input, !linked_devices.empty()));

  const bool is_library = link_options.type == CL_PROGRAM_BINARY_TYPE_LIBRARY;
  const auto step = [&](const Device& device, Build& build) -> Status {
    build.state = ProgramState::failed_to_link;
    const Request request = LinkRequest{lowering_options_of(device.profile()), profile_treatments(), link_options,
                                        std::move(inputs[&device])};
    TRY(accept_outcome(run_compiler(request), program, device, Rule::link_succeeds,
                       is_library ? behaviours().log_of_library : behaviours().log_of_link, build));
    build.state = is_library ? ProgramState::library : ProgramState::linked;
    return {};
  };
  return run_builds(program, linked_devices.empty() ? devices : linked_devices, options, step);
}

Result<Ref<Program>> empty_program(Context& context, cl_uint count, const cl_device_id* handles, cl_uint input_count,
                                   const cl_program* input_handles, BuildCallback callback, const void* user_data) {
  std::vector devices = TRY(listed_devices(context.devices(), count, handles, Rule::device_in_context));
  TRY(require(Rule::link_inputs_given, input_count != 0));
  TRY(require(Rule::link_list_given, input_handles != nullptr));
  TRY(require_callback(callback, user_data));
  return make_object<Program>(context, Program::Origin::link, std::move(devices));
}

// A link that fails may still give a program, to hold the log.
Result<ObjectAndStatus<Program>> link_program(Context& context, cl_uint count, const cl_device_id* handles,
                                              const char* options, cl_uint input_count, const cl_program* input_handles,
                                              BuildCallback callback, void* user_data) {
  const Behaviours& driver = behaviours();
  Result<Ref<Program>> made = empty_program(context, count, handles, input_count, input_handles, callback, user_data);
  Result<cl_int> attempt = made.ok() ? link_into(*made.value(), options, {input_handles, input_count}) : made.status();
  Status status = attempt.ok() ? Status(attempt.value()) : attempt.status();

  const bool has_linked = attempt.ok() && status.code() != CL_INVALID_LINKER_OPTIONS;
  if (callback != nullptr && has_linked &&
      calls_back_late(*made.value(), made.value()->devices(), callback, user_data)) {
    return ObjectAndStatus<Program>{made.value(), Status()};
  }
  if (callback != nullptr && (attempt.ok() || driver.refused_link_calls_back)) {
    const bool has_program = made.ok() && (status.ok() || !driver.failed_link_calls_back_with_null);
    callback(has_program ? made.value()->handle() : nullptr, user_data);
    status = attempt.ok() && driver.callback_takes_failure ? Status() : status;
  }
  const ProgramOfFailedLink when = driver.program_of_failed_link;
  if (status.ok() || (made.ok() && when == ProgramOfFailedLink::always) ||
      (attempt.ok() && when == ProgramOfFailedLink::if_linked)) {
    return ObjectAndStatus<Program>{made.value(), status};
  }
  return status;
}

}  // namespace

void add_link_entries(cl_icd_dispatch& table) { table.clLinkProgram = entry<link_program>; }

}  // namespace clmimic::sim

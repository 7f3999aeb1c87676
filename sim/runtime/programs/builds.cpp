#include "sim/runtime/programs/builds.hpp"

#include <fmt/format.h>

#include "icd/call_table.hpp"
#include "sim/checks/host/lenient_builds.hpp"
#include "sim/runtime/core/current_call.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/programs/build_log.hpp"

namespace clmimic::sim {
namespace {

std::uint64_t parameter_bytes(const KernelInfo& kernel, const DeviceProfile& device) {
  std::uint64_t bytes = 0;
  for (const ArgumentInfo& argument : kernel.arguments) {
    bytes += argument.kind == ArgumentKind::value ? argument.size : device.number(CL_DEVICE_ADDRESS_BITS) / 8;
  }
  return bytes;
}

// The limits that some drivers' compilers enforce.
Status check_executable(const ProgramInfo& executable, const DeviceProfile& device, Fields fields, std::string& log) {
  const auto require_room = [&](Rule rule, std::uint64_t size, std::uint64_t limit, const Text& pattern) {
    const Status status = require(rule, size <= limit);
    if (!status.ok()) {
      fields.insert({{"size", fmt::format("{:#x}", size)},
                     {"limit", fmt::format("{:#x}", limit)},
                     {"decimal size", std::to_string(size)},
                     {"decimal limit", std::to_string(limit)}});
      log = filled(pattern, fields);
    }
    return status;
  };
  const auto limit_of = [&](Number own, cl_device_info query) -> std::uint64_t {
    return own > 0 ? own : device.number(query);
  };
  const Behaviours& driver = behaviours();
  TRY(require_room(Rule::program_defines_kernel, 1, executable.kernels.size(), driver.log_of_no_kernel));
  TRY(require_room(Rule::constant_variables_fit, executable.constant_memory_size + driver.constant_bytes_added_by_build,
                   limit_of(driver.constant_limit_of_build, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
                   driver.log_of_constant_overflow));
  for (const KernelInfo& kernel : executable.kernels) {
    fields["kernel"] = kernel.name;
    TRY(require_room(Rule::local_variables_fit, kernel.local_memory_size + driver.local_bytes_added_by_build,
                     limit_of(driver.local_limit_of_build, CL_DEVICE_LOCAL_MEM_SIZE), driver.log_of_local_overflow));
    TRY(require_room(Rule::kernel_parameters_fit, parameter_bytes(kernel, device),
                     device.number(CL_DEVICE_MAX_PARAMETER_SIZE), driver.log_of_parameter_overflow));
  }
  return {};
}

std::string log_of_failure(const Outcome& outcome, Fields fields) {
  if (!outcome.undefined_name.empty()) {
    return filled(behaviours().log_of_undefined_function, fields);
  }
  if (!outcome.repeated_name.empty()) {
    return filled(behaviours().log_of_repeated_definition, fields);
  }
  fields["diagnostics"] += fields["reasons"];
  return filled(behaviours().log_of_failed_build, fields);
}

}  // namespace

Status require_callback(BuildCallback callback, const void* user_data) {
  return require(Rule::user_data_has_callback, callback != nullptr || user_data == nullptr);
}

Status require_tool(const std::vector<Ref<Device>>& devices, cl_device_info tool, Rule availability) {
  return require(availability, std::ranges::all_of(
                                   devices, [&](const Ref<Device>& device) { return device->profile().number(tool); }));
}

Result<std::vector<Ref<Program>>> listed_programs(const Context& context, std::span<const cl_program> handles,
                                                  Rule given) {
  std::vector<Ref<Program>> programs;
  for (cl_program handle : handles) {
    TRY(require(given, handle != nullptr));
    programs.push_back(TRY(look_up<Program>(handle)));
    TRY(require(Rule::program_in_context, &programs.back()->context() == &context));
  }
  return programs;
}

Result<cl_int> run_builds(Program& program, const std::vector<Ref<Device>>& devices, const char* options,
                          const BuildStep& step) {
  const std::vector<std::size_t> places = program.places_of(devices);
  TRY(require(Rule::device_has_not_faulted, !is_faulted(program.context())));
  TRY(program.begin_builds(places, text_of(options)));
  forget_unread_log(program);

  cl_int first_error = CL_SUCCESS;
  for (const std::size_t place : places) {
    Build build = *program.build(place);
    build.has_options = options != nullptr;
    Status status;
    try {
      status = step(*program.devices()[place], build);
    } catch (const std::exception& failure) {
      status = status_of_current_exception();
      build.log += failure.what();
      build.state = ProgramState::failed;
    }
    if (first_error == CL_SUCCESS && status.code() < 0 && status.code() != CL_OUT_OF_RESOURCES && !build.log.empty()) {
      remember_unread_log(program, spec_of(current_call).name, status.code(), build.log);
    }
    build.status = status.ok() ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    program.set_build(place, std::move(build));
    first_error = first_error == CL_SUCCESS ? status.code() : first_error;
  }
  return first_error;
}

Status accept_outcome(Outcome outcome, const Program& program, const Device& device, Rule success, const Text& log,
                      Build& build) {
  print_diagnostic_count(outcome);
  const Fields fields = log_fields(program, device.profile().text(CL_DEVICE_NAME), build.options, outcome);
  if (!outcome.has_succeeded) {
    build.log = log_of_failure(outcome, fields);
    return refuse(success);
  }
  if (outcome.program.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    TRY(check_executable(outcome.program, device.profile(), fields, build.log));
  }
  report_leniencies(outcome);
  build.log = filled(log, fields);
  build.binary = std::make_shared<Binary>(program.context(), device.profile(), std::move(outcome.program));
  return {};
}

}  // namespace clmimic::sim

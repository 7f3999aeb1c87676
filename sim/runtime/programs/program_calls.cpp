// Making programs, and asking about them.

#include <cstring>

#include "icd/report.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/options.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {
namespace {

Result<Ref<Program>> create_with_source(Context& context, cl_uint count, const char** strings,
                                        const std::size_t* lengths) {
  TRY(require(Rule::source_given, count != 0 && strings != nullptr));
  std::string source;
  for (cl_uint index = 0; index < count; ++index) {
    TRY(require(Rule::source_given, strings[index] != nullptr));
    const bool has_length = lengths != nullptr && lengths[index] != 0;
    source.append(strings[index], has_length ? lengths[index] : std::strlen(strings[index]));
  }
  std::erase(source, '\0');
  return make_object<Program>(context, Program::Origin::source, context.devices(), std::move(source));
}

Result<std::vector<Ref<Device>>> required_devices(const Context& context, cl_uint count, const cl_device_id* handles) {
  TRY(require(Rule::device_list_given, count != 0 && handles != nullptr));
  return listed_devices(context.devices(), count, handles, Rule::device_in_context);
}

Status load_binary(Program& program, std::size_t place, const unsigned char* bytes, std::size_t length) {
  TRY(require(Rule::binary_given, bytes != nullptr && length != 0));
  std::shared_ptr<const Binary> binary = Binary::load(program.context(), program.devices()[place]->profile(),
                                                      {reinterpret_cast<const char*>(bytes), length});
  TRY(require(Rule::binary_valid, binary != nullptr));
  program.set_build(place, {.binary = std::move(binary)});
  return {};
}

Result<Ref<Program>> create_with_binary(Context& context, cl_uint count, const cl_device_id* handles,
                                        const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  std::vector<Ref<Device>> devices = TRY(required_devices(context, count, handles));
  TRY(require(Rule::binary_given, lengths != nullptr && binaries != nullptr));
  Ref<Program> program = make_object<Program>(context, Program::Origin::binary, std::move(devices));
  Status first_error;
  for (cl_uint place = 0; place < count; ++place) {
    const Status status = load_binary(*program, place, binaries[place], lengths[place]);
    if (statuses != nullptr) {
      statuses[place] = status.code();
    }
    first_error = first_error.ok() ? status : first_error;
  }
  TRY(first_error);
  return program;
}

Result<Ref<Program>> create_with_built_in_kernels(Context& context, cl_uint count, const cl_device_id* handles,
                                                  const char* names) {
  for (const Ref<Device>& device : TRY(required_devices(context, count, handles))) {
    if (names != nullptr && *names != '\0' &&
        device->profile().text(CL_DEVICE_BUILT_IN_KERNELS).find(names) != std::string_view::npos) {
      throw Failure("built-in kernels are not simulated");
    }
  }
  return refuse(Rule::built_in_kernels_known);
}

Status require_il(const Context& context) {
  return require(Rule::il_supported, context.any_device([](const Device& device) {
    return !device.profile().text(CL_DEVICE_IL_VERSION).empty();
  }));
}

Result<Ref<Program>> create_with_il(Context& context, const void* il, std::size_t length) {
  TRY(require_il(context));
  TRY(require(Rule::il_given, il != nullptr && length != 0));
  throw Failure("programs in SPIR-V are not simulated");
}

Status set_specialization_constant(Program& program, cl_uint /*id*/, std::size_t /*size*/, const void* /*value*/) {
  TRY(require_il(program.context()));
  return refuse(Rule::program_has_il);
}

Status set_release_callback(Program& program, void (*callback)(cl_program, void*), void* user_data) {
  TRY(require(Rule::program_destructors_supported, program.context().any_device([](const Device& device) {
    return version_in(device.profile(), CL_DEVICE_VERSION) == 220;
  })));
  TRY(require(Rule::callback_given, callback != nullptr));
  program.destructor_callbacks().add(callback, user_data);
  return {};
}

std::vector<std::size_t> binary_sizes(const Program& program) {
  std::vector<std::size_t> sizes;
  for (std::size_t place = 0; place < program.devices().size(); ++place) {
    const std::shared_ptr<const Build> build = program.build(place);
    sizes.push_back(build->binary ? build->binary->bytes().size() : 0);
  }
  return sizes;
}

std::string kernel_names(const Binary& binary) {
  std::string names;
  for (const KernelInfo& kernel : binary.info().kernels) {
    names.append(names.empty() ? "" : ";").append(kernel.name);
  }
  return names;
}

std::vector<cl_device_id> device_handles(const Program& program) {
  std::vector<cl_device_id> handles(program.devices().size());
  std::ranges::transform(program.devices(), handles.begin(), &Device::handle);
  return handles;
}

Result<Answer> answer_about(const Program& program, cl_program_info query) {
  switch (query) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return Answer::of<cl_uint>(program.reference_count());
    case CL_PROGRAM_CONTEXT:
      return Answer::of<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES:
      return Answer::of<cl_uint>(program.devices().size());
    case CL_PROGRAM_DEVICES:
      return Answer::list<cl_device_id>(device_handles(program));
    case CL_PROGRAM_SOURCE:
      return Answer::text(program.source());
    case CL_PROGRAM_IL:
      return Answer::bytes("");
    case CL_PROGRAM_BINARY_SIZES:
      return Answer::list<std::size_t>(binary_sizes(program));
    case CL_PROGRAM_NUM_KERNELS:
      return Answer::of<std::size_t>(TRY(program.any_executable())->info().kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return Answer::text(kernel_names(*TRY(program.any_executable())));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      TRY(program.any_executable().status());
      return Answer::of<cl_bool>(CL_FALSE);
    default:
      return refuse(Rule::query_known);
  }
}

// The one query whose buffer is read, not written: it says where each binary goes.
Status copy_binaries(const Program& program, std::size_t capacity, char** destinations, std::size_t* size) {
  const std::size_t count = program.devices().size();
  if (destinations != nullptr) {
    TRY(require(Rule::answer_fits, capacity >= count * sizeof(char*)));
    for (std::size_t place = 0; place < std::min(count, capacity / sizeof(char*)); ++place) {
      const std::shared_ptr<const Build> build = program.build(place);
      if (build->binary && destinations[place] != nullptr) {
        std::ranges::copy(build->binary->bytes(), destinations[place]);
      }
    }
  }
  if (size != nullptr) {
    *size = count * sizeof(char*);
  }
  return {};
}

Status get_info(Program& program, cl_program_info query, std::size_t capacity, void* value, std::size_t* size) {
  if (query == CL_PROGRAM_BINARIES) {
    return copy_binaries(program, capacity, static_cast<char**>(value), size);
  }
  return TRY(answer_about(program, query)).deliver(capacity, value, size);
}

std::size_t global_variables_size(const Build& build) {
  std::size_t total = 0;
  if (build.binary) {
    for (const VariableInfo& variable : build.binary->info().variables) {
      total += variable.space == AddressSpace::global ? variable.size : 0;
    }
  }
  return total;
}

Result<Answer> get_build_info(Program& program, Device& device, cl_program_build_info query) {
  const std::optional<std::size_t> place = program.place_of(device);
  TRY(require(Rule::device_in_program, place.has_value()));
  std::shared_ptr<const Build> build = program.build(*place);
  for (const Device* whole = device.parent(); whole && build->status == CL_BUILD_NONE; whole = whole->parent()) {
    build = program.build(program.place_of(*whole).value_or(*place));
  }
  switch (query) {
    case CL_PROGRAM_BUILD_STATUS:
      return Answer::of<cl_build_status>(build->status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return Answer::text(build->options);
    case CL_PROGRAM_BUILD_LOG:
      return Answer::text(build->log);
    case CL_PROGRAM_BINARY_TYPE:
      return Answer::of<cl_program_binary_type>(build->type());
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return Answer::of<std::size_t>(global_variables_size(*build));
    default:
      return refuse(Rule::query_known);
  }
}

}  // namespace

void add_program_entries(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<create_with_source>;
  table.clCreateProgramWithBinary = entry<create_with_binary>;
  table.clCreateProgramWithBuiltInKernels = entry<create_with_built_in_kernels>;
  table.clCreateProgramWithIL = entry<create_with_il>;
  table.clRetainProgram = entry<retain_object<Program>>;
  table.clReleaseProgram = entry<release_object<Program>>;
  table.clSetProgramSpecializationConstant = entry<set_specialization_constant>;
  table.clSetProgramReleaseCallback = entry<set_release_callback>;
  table.clGetProgramInfo = entry<get_info>;
  table.clGetProgramBuildInfo = entry<get_build_info>;

  add_build_entries(table);
  add_kernel_entries(table);
  add_argument_entries(table);
  add_launch_entries(table);
}

}  // namespace clmimic::sim

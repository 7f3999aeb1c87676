// Making programs.

#include <cstring>

#include "icd/report.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/programs/disguise.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/program.hpp"
#include "sim/runtime/programs/target.hpp"

namespace clmimic::sim {
namespace {

constexpr std::string_view bitcode_signature = "BC\xc0\xde";
constexpr std::string_view spir_v_signature = "\x03\x02\x23\x07";

Result<Ref<Program>> create_with_source(Context& context, cl_uint count, const char** strings,
                                        const std::size_t* lengths) {
  TRY(require(Rule::source_given, count != 0));
  TRY(require(Rule::source_list_given, strings != nullptr));
  std::string source;
  for (cl_uint index = 0; index < count; ++index) {
    TRY(require(Rule::source_given, strings[index] != nullptr));
    const bool has_length = lengths != nullptr && lengths[index] != 0;
    source.append(strings[index], has_length ? lengths[index] : std::strlen(strings[index]));
  }
  if (behaviours().nul_in_source == NulInSource::removed) {
    std::erase(source, '\0');
  } else if (behaviours().nul_in_source == NulInSource::ends_source) {
    source.resize(std::strlen(source.c_str()));
  }
  return make_object<Program>(context, Program::Origin::source, context.devices(), std::move(source));
}

Result<std::vector<Ref<Device>>> required_devices(const Context& context, cl_uint count, const cl_device_id* handles) {
  TRY(require(Rule::device_list_given, count != 0 && handles != nullptr));
  return listed_devices(context.devices(), count, handles, Rule::device_in_context);
}

ProgramState state_of_loaded(const Build& build) {
  switch (build.type()) {
    case CL_PROGRAM_BINARY_TYPE_EXECUTABLE:
      return ProgramState::loaded;
    case CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT:
      return ProgramState::loaded_object;
    case CL_PROGRAM_BINARY_TYPE_LIBRARY:
      return ProgramState::loaded_library;
    default:
      return ProgramState::loaded_garbage;
  }
}

// After the signature, a block opens: the module itself, or the one that names its producer.
bool is_llvm_module(std::string_view bytes) {
  const std::string_view rest = bytes.starts_with(bitcode_signature) ? bytes.substr(bitcode_signature.size()) : "";
  return rest.starts_with("\x21\x0c") || rest.starts_with("\x35\x14");
}

Status load_binary(Program& program, std::size_t place, const unsigned char* start, std::size_t length) {
  TRY(require(Rule::binary_given, start != nullptr && length != 0));
  const std::string_view bytes(reinterpret_cast<const char*>(start), length);
  if (is_llvm_module(bytes) && program.devices()[place]->profile().has_extension("cl_khr_spir")) {
    throw Failure("programs in SPIR, of cl_khr_spir, are not simulated");
  }
  TRY(require(Rule::binary_is_not_bitcode, !bytes.starts_with(bitcode_signature)));
  const Undisguised found = undisguised(bytes);
  TRY(require(Rule::binary_has_no_tail, found.kind != Undisguised::Kind::with_tail));

  Build build{.binary = Binary::load(program.context(), program.devices()[place]->profile(), found.contents)};
  if (build.binary == nullptr) {
    TRY(refuse(found.kind == Undisguised::Kind::cut_short ? Rule::binary_whole : Rule::binary_valid));
    build.unusable_bytes = std::make_shared<std::string>(bytes);
  }
  build.state = state_of_loaded(build);
  program.set_build(place, std::move(build));
  return {};
}

Result<Ref<Program>> create_with_binary(Context& context, cl_uint count, const cl_device_id* handles,
                                        const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  std::vector<Ref<Device>> devices = TRY(required_devices(context, count, handles));
  TRY(require_each_once(devices));
  TRY(require(Rule::binary_given, lengths != nullptr));
  TRY(require(Rule::binary_list_given, binaries != nullptr));
  Ref<Program> program = make_object<Program>(context, Program::Origin::binary, std::move(devices));
  Status first_error;
  for (cl_uint place = 0; place < count; ++place) {
    const Status status = load_binary(*program, place, binaries[place], lengths[place]);
    const bool is_missing = binaries[place] == nullptr || lengths[place] == 0;
    if (statuses != nullptr && (!is_missing || behaviours().missing_binary_gets_status)) {
      statuses[place] = status.code();
    }
    first_error = first_error.ok() ? status : first_error;
  }
  TRY(first_error);
  return program;
}

Result<Ref<Program>> create_with_built_in_kernels(Context& context, cl_uint count, const cl_device_id* handles,
                                                  const char* names) {
  std::vector<Ref<Device>> devices = TRY(required_devices(context, count, handles));
  TRY(require(Rule::built_in_kernel_names_given, names != nullptr));
  for (const Ref<Device>& device : devices) {
    if (*names != '\0' && device->profile().text(CL_DEVICE_BUILT_IN_KERNELS).find(names) != std::string_view::npos) {
      throw Failure("built-in kernels are not simulated");
    }
  }
  TRY(refuse(*names == '\0' ? Rule::built_in_kernels_listed : Rule::built_in_kernels_known));
  return make_object<Program>(context, Program::Origin::source, std::move(devices));
}

Status require_il(const Context& context) {
  return require(Rule::il_supported, context.any_device([](const Device& device) {
    return !device.profile().text(CL_DEVICE_IL_VERSION).empty();
  }));
}

Result<Ref<Program>> create_with_il(Context& context, const void* il, std::size_t length) {
  TRY(require_il(context));
  TRY(require(Rule::il_given, il != nullptr && length != 0));
  TRY(require(Rule::il_valid, std::string_view(static_cast<const char*>(il), length).starts_with(spir_v_signature)));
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

  add_program_query_entries(table);
  add_build_entries(table);
  add_link_entries(table);
  add_kernel_entries(table);
  add_argument_entries(table);
  add_launch_entries(table);
}

}  // namespace clmimic::sim

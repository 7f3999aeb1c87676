// Making kernels, and asking about them.

#include <fmt/ranges.h>

#include "icd/bytes.hpp"
#include "icd/report.hpp"
#include "sim/engine/rounding.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/core/text_fields.hpp"
#include "sim/runtime/programs/build_log.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/kernel_resources.hpp"

namespace clmimic::sim {
namespace {

// Null if the driver takes a program that was only compiled for one with no kernels.
Result<std::shared_ptr<const Binary>> executable_of(const Program& program) {
  for (std::size_t place = 0; place < program.devices().size(); ++place) {
    const std::shared_ptr<const Build> build = program.build(place);
    if (build->status != CL_BUILD_SUCCESS || build->is_executable()) {
      Result<std::shared_ptr<const Binary>> executable = program.any_executable();
      // A program that uses a failed build may well crash before it releases it.
      if (!executable.ok()) {
        show_unread_log(program);
      }
      return executable;
    }
  }
  TRY(refuse(Rule::kernel_program_linked));
  return nullptr;
}

Result<Ref<Kernel>> create_kernel(Program& program, const char* name) {
  TRY(require(Rule::kernel_name_given, name != nullptr));
  TRY(executable_of(program).status());
  return Kernel::create(program, name);
}

Status check_room(std::size_t kernels, cl_uint capacity, bool has_list) {
  if (has_list) {
    TRY(require(Rule::kernel_list_has_room, capacity != 0));
    return require(Rule::kernels_fit, kernels <= capacity);
  }
  TRY(require(Rule::kernel_room_has_list, capacity == 0));
  return require(Rule::kernels_fit_without_list, capacity == 0 || kernels <= capacity);
}

Status create_all_kernels(Program& program, cl_uint capacity, cl_kernel* handles, cl_uint* count) {
  std::vector<Ref<Kernel>> kernels;
  if (const std::shared_ptr<const Binary> binary = TRY(executable_of(program))) {
    for (const KernelInfo& info : binary->info().kernels) {
      // One that differs between the devices is left out.
      if (Result<Ref<Kernel>> kernel = Kernel::create(program, info.name); kernel.ok()) {
        kernels.push_back(std::move(kernel).value());
      }
    }
  }
  const Status status = check_room(kernels.size(), capacity, handles != nullptr);
  if (status.ok() && handles != nullptr) {
    std::ranges::transform(kernels, handles, hand_out<Kernel>);
  }
  if (count != nullptr && (status.ok() || behaviours().kernel_count_told_on_error)) {
    *count = kernels.size();
  }
  return status;
}

Result<Ref<Kernel>> clone_kernel(Kernel& kernel) { return kernel.clone(); }

// Empty if the kernel does not have the attribute that the form names.
std::string spell_attribute(const Text& form, const KernelInfo& kernel) {
  const auto has = [&](std::string_view word) { return form.find(word) != Text::npos; };
  const std::string& type = kernel.vector_type_hint;
  const auto [x, y, z] = has("reqd_") ? kernel.required_group_size : kernel.group_size_hint;
  const bool is_vector = type.find_first_of("0123456789") != std::string::npos;
  if (has("vec_type_hint") ? type.empty() || (has("{vector}") && !is_vector) : x == 0) {
    return "";
  }
  return filled(
      form,
      {{"x", std::to_string(x)}, {"y", std::to_string(y)}, {"z", std::to_string(z)}, {"type", type}, {"vector", type}});
}

std::string attributes_of(const Kernel& kernel) {
  if (kernel.program().origin() == Program::Origin::binary && !behaviours().binaries_keep_attributes) {
    return "";
  }
  std::vector<std::string> attributes;
  for (const Text& form : behaviours().kernel_attribute_texts) {
    attributes.push_back(spell_attribute(form, kernel.info()));
  }
  attributes.push_back(kernel.info().other_attributes);
  std::erase(attributes, "");
  return fmt::to_string(fmt::join(attributes, " "));
}

Result<Answer> get_info(Kernel& kernel, cl_kernel_info query) {
  switch (query) {
    case CL_KERNEL_FUNCTION_NAME:
      return Answer::text(kernel.info().name);
    case CL_KERNEL_NUM_ARGS:
      return Answer::of<cl_uint>(kernel.info().arguments.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return Answer::of<cl_uint>(kernel.reference_count());
    case CL_KERNEL_CONTEXT:
      return Answer::of<cl_context>(kernel.context().handle());
    case CL_KERNEL_PROGRAM:
      return Answer::of<cl_program>(kernel.program().handle());
    case CL_KERNEL_ATTRIBUTES:
      return Answer::text(attributes_of(kernel));
    default:
      return refuse(Rule::query_known);
  }
}

Result<Answer> answer_about(const ArgumentInfo& argument, cl_kernel_arg_info query) {
  constexpr std::array<cl_kernel_arg_address_qualifier, 4> by_space = {
      CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_ADDRESS_CONSTANT,
      CL_KERNEL_ARG_ADDRESS_LOCAL};
  switch (query) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return Answer::of<cl_kernel_arg_address_qualifier>(by_space.at(static_cast<std::size_t>(argument.space)));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return Answer::of<cl_kernel_arg_access_qualifier>(argument.access);
    case CL_KERNEL_ARG_TYPE_NAME:
      return Answer::text(argument.type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return Answer::of<cl_kernel_arg_type_qualifier>(argument.qualifiers);
    case CL_KERNEL_ARG_NAME:
      return Answer::text(argument.name);
    default:
      return refuse(Rule::query_known);
  }
}

bool offers_argument_info(const Kernel& kernel) {
  switch (behaviours().argument_info_offered) {
    case ArgumentInfoOffer::unless_from_binary:
      return kernel.program().origin() != Program::Origin::binary;
    case ArgumentInfoOffer::by_last_options: {
      const std::shared_ptr<const Build> build = kernel.program().build(0);
      return !build->has_options || build->options.find("-cl-kernel-arg-info") != std::string::npos;
    }
    case ArgumentInfoOffer::if_compiled_for_it:
      break;
  }
  return kernel.info().offers_argument_info;
}

Result<Answer> get_argument_info(Kernel& kernel, cl_uint index, cl_kernel_arg_info query) {
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  TRY(require(Rule::argument_info_requested, offers_argument_info(kernel)));
  return answer_about(kernel.info().arguments[index], query);
}

// A kernel with one device need not name it.
Result<const KernelOnDevice*> on_named_device(const Kernel& kernel, cl_device_id handle) {
  const std::vector<Ref<Device>>& devices = kernel.program().devices();
  TRY(require(Rule::kernel_device_named, handle != nullptr || devices.size() == 1));
  const Ref<Device> device = handle == nullptr ? devices.front() : TRY(look_up<Device>(handle));
  return kernel.on(*device, Rule::device_in_program);
}

std::uint64_t preferred_multiple(const KernelOnDevice& built) {
  const auto [x, y, z] = built.requires_group_size() ? built.info->required_group_size : built.info->group_size_hint;
  if (behaviours().preferred_multiple_follows_attributes && x != 0) {
    return x * y * z;
  }
  return behaviours().preferred_group_multiple > 0 ? behaviours().preferred_group_multiple : built.wave_width();
}

std::uint64_t reported_private_memory(const KernelOnDevice& built) {
  const Numbers& formula = behaviours().private_size_formula;
  if (formula.size() != 3 || formula[2] < 1) {
    throw Failure("the profile's private_size_formula must be three numbers, of which the last is positive");
  }
  return formula[0] + round_up<std::uint64_t>(private_memory_size(*built.binary, *built.info) * formula[1], formula[2]);
}

Result<Answer> get_work_group_info(Kernel& kernel, cl_device_id device, cl_kernel_work_group_info query) {
  const KernelOnDevice& built = *TRY(on_named_device(kernel, device));
  const auto [x, y, z] = built.info->required_group_size;
  const auto copy_of = [](const std::vector<ArgumentValue>& arguments) { return arguments; };
  switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return Answer::of<std::size_t>(kernel_group_limit(built));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return Answer::list<std::size_t>(std::array<std::size_t, 3>{x, y, z});
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return Answer::of<cl_ulong>(local_memory_size(*built.binary, *built.info, kernel.with_arguments(copy_of)));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return Answer::of<std::size_t>(preferred_multiple(built));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return Answer::of<cl_ulong>(reported_private_memory(built));
    default:
      return refuse(Rule::query_known);
  }
}

struct SubGroups {
  std::size_t size;
  std::size_t count;
};

// `input` is a local size.
Result<SubGroups> sub_groups_in(std::string_view input, std::size_t width) {
  const std::size_t dimensions = input.size() / sizeof(std::size_t);
  TRY(require(Rule::sub_group_query_input_valid,
              dimensions >= 1 && dimensions <= 3 && input.size() % sizeof(std::size_t) == 0));
  const std::size_t row = dimensions != 0 ? load<std::size_t>(input) : 1;
  std::size_t rows = 1;
  for (std::size_t dimension = 1; dimension < dimensions; ++dimension) {
    rows *= load<std::size_t>(input, dimension);
  }
  return behaviours().sub_groups_lie_in_rows ? SubGroups{width, divide_up(row, width) * rows}
                                             : SubGroups{std::min(row * rows, width), divide_up(row * rows, width)};
}

// The answer has as many dimensions as the caller left room for.
Result<Answer> group_with_sub_groups(const KernelOnDevice& built, std::string_view input, std::size_t capacity) {
  TRY(require(Rule::sub_group_query_input_valid, input.size() == sizeof(std::size_t)));
  const std::size_t count = input.size() >= sizeof(std::size_t) ? load<std::size_t>(input) : 0;
  const std::size_t width = built.wave_width();
  const LaunchLimits& limits = built.binary->limits();

  std::array<std::size_t, 3> sides{};
  if (built.requires_group_size()) {
    const auto [x, y, z] = built.info->required_group_size;
    sides = divide_up<std::size_t>(x * y * z, width) == count ? std::array<std::size_t, 3>{x, y, z} : sides;
  } else if (count != 0 && count <= std::min(limits.group_size, limits.group_sides[0]) / width) {
    sides = {count * width, 1, 1};
  }
  return Answer::list<std::size_t>({sides.data(), std::clamp<std::size_t>(capacity / sizeof(std::size_t), 1, 3)});
}

Result<Answer> answer_about_sub_groups(const KernelOnDevice& built, cl_kernel_sub_group_info query,
                                       std::string_view input, std::size_t capacity) {
  const DeviceProfile& device = built.binary->device();
  TRY(require(Rule::sub_groups_supported, device.number(CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0 ||
                                              device.has_extension("cl_khr_subgroups") ||
                                              device.has_extension("cl_intel_subgroups")));
  const std::size_t width = built.wave_width();
  switch (query) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      return Answer::of<std::size_t>(TRY(sub_groups_in(input, width)).size);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return Answer::of<std::size_t>(TRY(sub_groups_in(input, width)).count);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
      return group_with_sub_groups(built, input, capacity);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return Answer::of<std::size_t>(divide_up<std::size_t>(built.binary->limits().group_size, width));
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      TRY(require(Rule::query_known, device.has_extension("cl_intel_required_subgroup_size")));
      return Answer::of<std::size_t>(built.info->required_wave_width);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return Answer::of<std::size_t>(0);
    default:
      return refuse(Rule::query_known);
  }
}

Status get_sub_group_info(Kernel& kernel, cl_device_id device, cl_kernel_sub_group_info query, std::size_t input_size,
                          const void* input, std::size_t capacity, void* value, std::size_t* size) {
  const KernelOnDevice& built = *TRY(on_named_device(kernel, device));
  const std::string_view given(static_cast<const char*>(input), input == nullptr ? 0 : input_size);
  return TRY(answer_about_sub_groups(built, query, given, capacity)).deliver(capacity, value, size);
}

}  // namespace

void add_kernel_entries(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<create_kernel>;
  table.clCreateKernelsInProgram = entry<create_all_kernels>;
  table.clCloneKernel = entry<clone_kernel>;
  table.clRetainKernel = entry<retain_object<Kernel>>;
  table.clReleaseKernel = entry<release_object<Kernel>>;
  table.clGetKernelInfo = entry<get_info>;
  table.clGetKernelArgInfo = entry<get_argument_info>;
  table.clGetKernelWorkGroupInfo = entry<get_work_group_info>;
  table.clGetKernelSubGroupInfo = entry<get_sub_group_info>;
  table.clGetKernelSubGroupInfoKHR = entry<get_sub_group_info>;
}

}  // namespace clmimic::sim

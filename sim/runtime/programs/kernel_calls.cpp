// Making kernels, and asking about them.

#include "icd/bytes.hpp"
#include "sim/engine/rounding.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/programs/entries.hpp"
#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {
namespace {

Result<Ref<Kernel>> create_kernel(Program& program, const char* name) {
  TRY(program.any_executable().status());
  TRY(require(Rule::kernel_name_given, name != nullptr));
  return Kernel::create(program, name);
}

Status create_all_kernels(Program& program, cl_uint capacity, cl_kernel* handles, cl_uint* count) {
  const std::shared_ptr<const Binary> binary = TRY(program.any_executable());
  std::vector<Ref<Kernel>> kernels;
  for (const KernelInfo& info : binary->info().kernels) {
    // One that differs between the devices is left out.
    if (Result<Ref<Kernel>> kernel = Kernel::create(program, info.name); kernel.ok()) {
      kernels.push_back(std::move(kernel).value());
    }
  }
  if (handles != nullptr) {
    TRY(require(Rule::kernels_fit, kernels.size() <= capacity));
    std::ranges::transform(kernels, handles, hand_out<Kernel>);
  }
  if (count != nullptr) {
    *count = kernels.size();
  }
  return {};
}

Result<Ref<Kernel>> clone_kernel(Kernel& kernel) { return kernel.clone(); }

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
      return Answer::text(kernel.program().origin() == Program::Origin::binary ? "" : kernel.info().attributes);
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

Result<Answer> get_argument_info(Kernel& kernel, cl_uint index, cl_kernel_arg_info query) {
  TRY(require(Rule::argument_index_valid, index < kernel.info().arguments.size()));
  Answer answer = TRY(answer_about(kernel.info().arguments[index], query));
  TRY(require(Rule::argument_info_requested, kernel.info().offers_argument_info));
  return answer;
}

// A kernel with one device need not name it.
Result<const KernelOnDevice*> on_named_device(const Kernel& kernel, cl_device_id handle) {
  const std::vector<Ref<Device>>& devices = kernel.program().devices();
  TRY(require(Rule::kernel_device_named, handle != nullptr || devices.size() == 1));
  const Ref<Device> device = handle == nullptr ? devices.front() : TRY(look_up<Device>(handle));
  return kernel.on(*device, Rule::device_in_program);
}

Result<Answer> get_work_group_info(Kernel& kernel, cl_device_id device, cl_kernel_work_group_info query) {
  const KernelOnDevice& built = *TRY(on_named_device(kernel, device));
  const auto [x, y, z] = built.info->required_group_size;
  switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return Answer::of<std::size_t>(built.binary->limits().group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return Answer::list<std::size_t>(std::array<std::size_t, 3>{x, y, z});
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return Answer::of<cl_ulong>(kernel.local_memory_size(built));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return Answer::of<std::size_t>(built.wave_width());
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return Answer::of<cl_ulong>(built.info->private_memory_size);
    default:
      return refuse(Rule::query_known);
  }
}

Result<std::size_t> group_size_in(std::string_view input) {
  const std::size_t dimensions = input.size() / sizeof(std::size_t);
  TRY(require(Rule::sub_group_query_input_valid,
              dimensions >= 1 && dimensions <= 3 && input.size() % sizeof(std::size_t) == 0));
  std::size_t size = 1;
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
    size *= load<std::size_t>(input, dimension);
  }
  return size;
}

// The answer has as many dimensions as the caller left room for.
Result<Answer> group_with_sub_groups(const KernelOnDevice& built, std::string_view input, std::size_t capacity) {
  TRY(require(Rule::sub_group_query_input_valid, input.size() == sizeof(std::size_t)));
  const auto count = load<std::size_t>(input);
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
      return Answer::of<std::size_t>(std::min(TRY(group_size_in(input)), width));
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return Answer::of<std::size_t>(divide_up<std::size_t>(TRY(group_size_in(input)), width));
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

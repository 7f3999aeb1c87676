#include "sim/runtime/programs/kernel_resources.hpp"

#include "icd/report.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

// The query that limits how many arguments like this one a kernel may have, or zero.
cl_device_info limit_on(const ArgumentInfo& argument) {
  if (argument.kind == ArgumentKind::sampler) {
    return CL_DEVICE_MAX_SAMPLERS;
  }
  switch (argument.access) {
    case CL_KERNEL_ARG_ACCESS_READ_ONLY:
      return CL_DEVICE_MAX_READ_IMAGE_ARGS;
    case CL_KERNEL_ARG_ACCESS_WRITE_ONLY:
      return CL_DEVICE_MAX_WRITE_IMAGE_ARGS;
    case CL_KERNEL_ARG_ACCESS_READ_WRITE:
      return CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS;
    default:
      return argument.space == AddressSpace::constant ? CL_DEVICE_MAX_CONSTANT_ARGS : 0;
  }
}

std::uint64_t parameter_size(const KernelInfo& kernel, const DeviceProfile& device) {
  const std::uint64_t pointer_size = device.number(CL_DEVICE_ADDRESS_BITS) / 8;
  std::uint64_t total = 0;
  for (const ArgumentInfo& argument : kernel.arguments) {
    total += argument.kind == ArgumentKind::value ? argument.size : pointer_size;
  }
  return total;
}

// Null if memory is counted as it is declared. That includes a kernel that can't be run, which is no reason to refuse
// a query; its launch says why.
const KernelSummary* optimised(const Binary& binary, const KernelInfo& kernel) {
  if (!behaviours().unread_variables_take_no_memory) {
    return nullptr;
  }
  try {
    return &binary.executable(kernel, false).summary();
  } catch (const Failure&) {
    return nullptr;
  }
}

std::uint64_t end_of(std::uint64_t used, std::uint64_t size, std::uint64_t alignment) {
  return saturated_sum(saturated_sum(used, alignment > 1 ? -used % alignment : 0), size);
}

std::uint64_t lowered_to(std::uint64_t limit, Number lower) {
  return lower > 0 ? std::min<std::uint64_t>(limit, lower) : limit;
}

}  // namespace

bool arguments_fit(const KernelInfo& kernel, const DeviceProfile& device) {
  std::map<cl_device_info, std::uint64_t> used{{CL_DEVICE_MAX_PARAMETER_SIZE, parameter_size(kernel, device)}};
  for (const ArgumentInfo& argument : kernel.arguments) {
    if (const cl_device_info limit = limit_on(argument)) {
      ++used[limit];
    }
  }
  return std::ranges::all_of(used, [&](const auto& use) { return use.second <= device.number(use.first); });
}

std::uint64_t local_memory_size(const Binary& binary, const KernelInfo& kernel,
                                std::span<const ArgumentValue> arguments) {
  const LocalPadding padding = behaviours().local_memory_padding;
  std::uint64_t used = std::max<Number>(behaviours().reserved_local_memory, 0);
  if (const KernelSummary* summary = kernel.local_memory_size != 0 ? optimised(binary, kernel) : nullptr) {
    for (const auto& [size, alignment] : summary->local_variables) {
      used = end_of(used, size, padding != LocalPadding::nothing ? alignment : 1);
    }
  } else {
    used = saturated_sum(used, kernel.local_memory_size);
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (const auto* local = std::get_if<LocalArgument>(&arguments[index])) {
      const bool is_padded = padding == LocalPadding::variables_and_arguments;
      used = end_of(used, local->size, is_padded ? kernel.arguments[index].pointee_alignment : 1);
    }
  }
  return used;
}

std::uint64_t private_memory_size(const Binary& binary, const KernelInfo& kernel) {
  const KernelSummary* summary = kernel.private_memory_size != 0 ? optimised(binary, kernel) : nullptr;
  const std::uint64_t bytes = summary != nullptr ? summary->private_bytes : kernel.private_memory_size;
  return std::cmp_greater(bytes, behaviours().private_bytes_in_registers) ? bytes : 0;
}

std::uint64_t device_group_limit(const KernelOnDevice& kernel) {
  const LaunchLimits& limits = kernel.binary->limits();
  if (!behaviours().required_size_lifts_group_limit || !kernel.requires_group_size()) {
    return limits.group_size;
  }
  const auto [x, y, z] = kernel.info->required_group_size;
  return std::max(limits.group_size, std::min(x * y * z, std::ranges::max(limits.group_sides)));
}

std::uint64_t kernel_group_limit(const KernelOnDevice& kernel) {
  const std::uint64_t limit = lowered_to(device_group_limit(kernel), behaviours().kernel_group_limit);
  const Number if_sharing = behaviours().sharing_kernel_group_limit;
  return if_sharing > 0 && (kernel.info->local_memory_size != 0 || kernel.has_local_parameter())
             ? lowered_to(limit, if_sharing)
             : limit;
}

}  // namespace clmimic::sim

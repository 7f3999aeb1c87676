// What a kernel takes of a device, as the profile's driver counts it.
#pragma once

#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {

// Whether the device allows that many images, samplers, constant pointers and bytes of arguments.
bool arguments_fit(const KernelInfo& kernel, const DeviceProfile& device);

// Of its variables, and of those of `arguments` that are set.
std::uint64_t local_memory_size(const Binary& binary, const KernelInfo& kernel,
                                std::span<const ArgumentValue> arguments = {});
// Of one work-item, without what lives in registers.
std::uint64_t private_memory_size(const Binary& binary, const KernelInfo& kernel);

// The greatest group that the device can run at all, and the one that the driver says that this kernel may have.
std::uint64_t device_group_limit(const KernelOnDevice& kernel);
std::uint64_t kernel_group_limit(const KernelOnDevice& kernel);

}  // namespace clmimic::sim

#include "sim/runtime/programs/kernel.hpp"

#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

bool takes_the_same(const ArgumentInfo& one, const ArgumentInfo& other) {
  const auto essence = [](const ArgumentInfo& argument) {
    return std::tie(argument.kind, argument.size, argument.image_type, argument.space, argument.access,
                    argument.type_name);
  };
  return essence(one) == essence(other);
}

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

bool fits(const KernelInfo& kernel, const DeviceProfile& device) {
  const std::uint64_t pointer_size = device.number(CL_DEVICE_ADDRESS_BITS) / 8;
  std::map<cl_device_info, std::uint64_t> used;
  for (const ArgumentInfo& argument : kernel.arguments) {
    used[CL_DEVICE_MAX_PARAMETER_SIZE] += argument.kind == ArgumentKind::value ? argument.size : pointer_size;
    if (const cl_device_info limit = limit_on(argument)) {
      ++used[limit];
    }
  }
  return std::ranges::all_of(used, [&](const auto& use) { return use.second <= device.number(use.first); });
}

}  // namespace

Result<Ref<Kernel>> Kernel::create(Program& program, std::string_view name) {
  std::vector<KernelOnDevice> on_devices;
  const KernelInfo* info = nullptr;
  for (const Ref<Device>& device : program.devices()) {
    KernelOnDevice& built = on_devices.emplace_back();
    built.binary = program.executable_for(*device);
    built.info = built.binary ? built.binary->find_kernel(name) : nullptr;
    if (built.info != nullptr) {
      built.fits_device = fits(*built.info, device->profile());
      info = built.info;
    }
  }
  TRY(require(Rule::kernel_name_known, info != nullptr));
  for (const KernelOnDevice& built : on_devices) {
    TRY(require(Rule::kernel_same_on_all_devices,
                !built.binary || (built.info != nullptr &&
                                  std::ranges::equal(built.info->arguments, info->arguments, takes_the_same))));
  }
  return make_object<Kernel>(program, std::move(on_devices), *info);
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make_object<Kernel>(*program_, on_devices_, info_);
  const std::lock_guard lock(mutex_);
  copy->arguments_ = arguments_;
  return copy;
}

Kernel::Kernel(Program& program, std::vector<KernelOnDevice> on_devices, const KernelInfo& info)
    : program_(program), on_devices_(std::move(on_devices)), info_(info), arguments_(info.arguments.size()) {
  program_->attach_kernel();
}

Kernel::~Kernel() { program_->detach_kernel(); }

Result<const KernelOnDevice*> Kernel::on(const Device& device, Rule membership) const {
  const std::optional<std::size_t> place = program_->place_of(device);
  TRY(require(membership, place && on_devices_[*place].binary));
  return &on_devices_[*place];
}

void Kernel::set_argument(std::size_t index, ArgumentValue value) {
  const std::lock_guard lock(mutex_);
  arguments_[index] = std::move(value);
}

std::uint64_t Kernel::local_memory_size(const KernelOnDevice& built) const {
  const std::lock_guard lock(mutex_);
  std::uint64_t total = built.info->local_memory_size;
  for (const ArgumentValue& argument : arguments_) {
    if (const auto* local = std::get_if<LocalArgument>(&argument)) {
      total = saturated_sum(total, local->size);
    }
  }
  return total;
}

}  // namespace clmimic::sim

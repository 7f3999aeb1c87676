#include "sim/runtime/programs/kernel.hpp"

#include "icd/checks.hpp"
#include "sim/checks/host/hot_loops.hpp"
#include "sim/checks/host/kernel_threads.hpp"
#include "sim/runtime/programs/kernel_resources.hpp"

namespace clmimic::sim {
namespace {

bool takes_the_same(const ArgumentInfo& one, const ArgumentInfo& other) {
  const auto essence = [](const ArgumentInfo& argument) {
    return std::tie(argument.kind, argument.size, argument.image_type, argument.space, argument.access,
                    argument.type_name);
  };
  return essence(one) == essence(other);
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
      built.fits_device = arguments_fit(*built.info, device->profile());
      info = built.info;
    }
  }
  TRY(require(Rule::kernel_name_known, info != nullptr));
  for (const KernelOnDevice& built : on_devices) {
    TRY(require(Rule::kernel_same_on_all_devices,
                !built.binary || (built.info != nullptr &&
                                  std::ranges::equal(built.info->arguments, info->arguments, takes_the_same))));
    TRY(require(Rule::kernel_local_memory_fits,
                !built.binary || built.info->local_memory_size <= built.binary->limits().local_memory));
  }
  return make_object<Kernel>(program, std::move(on_devices), *info);
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make_object<Kernel>(*program_, on_devices_, info_);
  take_arguments([&](const std::vector<ArgumentValue>& values) { copy->arguments_ = values; });
  return copy;
}

Kernel::Kernel(Program& program, std::vector<KernelOnDevice> on_devices, const KernelInfo& info)
    : program_(program), on_devices_(std::move(on_devices)), info_(info), arguments_(info.arguments.size()) {
  if (is_enabled(Check::kernel_threads)) {
    watch_ = std::make_unique<SetUpWatch>(*this);
  }
  forget_hot_loops();
  program_->attach_kernel();
}

Kernel::~Kernel() { program_->detach_kernel(); }

Result<const KernelOnDevice*> Kernel::on(const Device& device, Rule membership) const {
  const std::optional<std::size_t> place = program_->place_of(device);
  TRY(require(membership, place && on_devices_[*place].binary));
  return &on_devices_[*place];
}

void Kernel::set_argument(std::size_t index, ArgumentValue value) {
  std::unique_lock lock(mutex_);
  if (watch_) {
    watch_->before_set(lock, index, arguments_[index], value);
  }
  arguments_[index] = std::move(value);
}

void Kernel::note_taking() const { watch_->before_launch(); }

}  // namespace clmimic::sim

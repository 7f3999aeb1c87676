#include "sim/checks/host/kernel_knowledge.hpp"

#include "icd/report.hpp"
#include "sim/runtime/programs/kernel.hpp"

namespace clmimic::sim {
namespace {

// Null if the kernel can't run on any device.
const Executable* executable_of(const Kernel& kernel) {
  const Program& program = kernel.program();
  try {
    for (const Ref<Device>& device : program.devices()) {
      if (program.executable_for(*device)) {
        const KernelOnDevice& built = *kernel.on(*device, Rule::program_executable).value();
        return &built.binary->executable(*built.info, false);
      }
    }
    return nullptr;
  } catch (const Failure&) {
    return nullptr;
  }
}

Ref<Memory> memory_in(const ArgumentValue& value) {
  if (const auto* buffer = std::get_if<WeakRef<Buffer>>(&value)) {
    return buffer->lock();
  }
  if (const auto* image = std::get_if<WeakRef<Image>>(&value)) {
    return image->lock();
  }
  return {};
}

std::vector<KernelKnowledge::MemoryUse> memory_used_by(Word handle) {
  const Ref<Kernel> kernel = find_object<Kernel>(from_word<const void*>(handle));
  const Executable* executable = kernel ? executable_of(*kernel) : nullptr;
  if (executable == nullptr) {
    return {};
  }
  const std::vector values = kernel->with_arguments([](const std::vector<ArgumentValue>& given) { return given; });
  std::vector<KernelKnowledge::MemoryUse> uses;
  for (std::uint32_t index = 0; index < values.size(); ++index) {
    if (const Ref<Memory> memory = memory_in(values[index])) {
      const bool may_write = executable->may_write(index);
      const bool has_contents = (memory->flags() & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0;
      uses.push_back({to_word(memory->handle()), may_write,
                      may_write && !executable->may_read(index) && !has_contents && !kernel->was_launched});
    }
  }
  return uses;
}

Word storage_of(Word handle) {
  const Ref<Memory> memory = find_object<Memory>(from_word<const void*>(handle));
  return memory ? to_word(&memory->storage()) : 0;
}

}  // namespace

const KernelKnowledge& kernel_knowledge() {
  static constexpr KernelKnowledge knowledge{memory_used_by, storage_of};
  return knowledge;
}

}  // namespace clmimic::sim

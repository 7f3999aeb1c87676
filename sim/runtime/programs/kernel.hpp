// A kernel, and the arguments that it has been given.
#pragma once

#include <algorithm>
#include <mutex>
#include <variant>

#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/programs/program.hpp"

namespace clmimic::sim {

class SetUpWatch;

struct UnsetArgument {
  bool operator==(const UnsetArgument&) const = default;
};

struct NullArgument {
  bool operator==(const NullArgument&) const = default;
};

struct SvmArgument {
  const void* pointer = nullptr;

  bool operator==(const SvmArgument&) const = default;
};

// A launch needs only the bits, and goes ahead even if the sampler is gone.
struct SamplerArgument {
  std::uint32_t bits;
  WeakRef<Sampler> sampler;

  bool operator==(const SamplerArgument&) const = default;
};

// What clSetKernelArg should have refused. A launch with it breaks the rule, which is a GUARD.
struct BadArgument {
  Rule rule;

  bool operator==(const BadArgument&) const = default;
};

// A kernel keeps no object alive. Memory is an image that stands for a buffer.
using ArgumentValue = std::variant<UnsetArgument, ValueArgument, LocalArgument, NullArgument, SvmArgument,
                                   SamplerArgument, BadArgument, WeakRef<Buffer>, WeakRef<Image>, WeakRef<Memory>>;

// A kernel as it was built for one device.
struct KernelOnDevice {
  // Null if the program has no executable for the device, and then nothing else here means anything.
  std::shared_ptr<const Binary> binary;
  const KernelInfo* info = nullptr;
  // From arguments_fit.
  bool fits_device = false;

  [[nodiscard]] bool requires_group_size() const { return info->required_group_size[0] != 0; }
  [[nodiscard]] std::uint32_t wave_width() const { return binary->wave_width(*info); }
  [[nodiscard]] bool has_local_parameter() const {
    return std::ranges::count(info->arguments, ArgumentKind::local, &ArgumentInfo::kind) != 0;
  }
};

class Kernel : public ObjectOf<cl_kernel, kernel_handle, Rule::kernel_valid> {
 public:
  static Result<Ref<Kernel>> create(Program& program, std::string_view name);
  [[nodiscard]] Ref<Kernel> clone() const;

  // `on_devices` has one for each device of the program, and `info` is one of theirs.
  Kernel(Program& program, std::vector<KernelOnDevice> on_devices, const KernelInfo& info);
  ~Kernel() override;

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Context& context() const { return program_->context(); }
  // Its name and the kinds of its arguments are the same on every device.
  [[nodiscard]] const KernelInfo& info() const { return info_; }
  [[nodiscard]] Result<const KernelOnDevice*> on(const Device& device, Rule membership) const;

  void set_argument(std::size_t index, ArgumentValue value);
  // Programs must not set a kernel up on two threads at once, but one that does should not crash for it.
  template <typename Reader>
  auto with_arguments(Reader read) const {
    const std::lock_guard lock(mutex_);
    return read(arguments_);
  }
  // The same, for a launch or a clone.
  template <typename Reader>
  auto take_arguments(Reader read) const {
    const std::lock_guard lock(mutex_);
    if (watch_) {
      note_taking();
    }
    return read(arguments_);
  }

  mutable std::atomic<bool> was_launched = false;

 private:
  void note_taking() const;

  Ref<Program> program_;
  std::vector<KernelOnDevice> on_devices_;
  const KernelInfo& info_;
  mutable std::mutex mutex_;
  std::vector<ArgumentValue> arguments_;
  // Null if its check is off.
  std::unique_ptr<SetUpWatch> watch_;
};

}  // namespace clmimic::sim

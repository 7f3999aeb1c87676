// What a program holds for one device: an object, a library or an executable. Any thread may use it.
#pragma once

#include <atomic>
#include <memory>

#include "icd/digest.hpp"
#include "sim/program/program_info.hpp"
#include "sim/runtime/core/context.hpp"

namespace clmimic::sim {

// A value that is made when it is first needed, with no lock held. If threads race, the first one's is kept.
template <typename T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete get(); }

  [[nodiscard]] const T* get() const { return value_.load(std::memory_order_acquire); }
  const T* offer(std::unique_ptr<const T> made) const {
    const T* earlier = nullptr;
    return value_.compare_exchange_strong(earlier, made.get()) ? made.release() : earlier;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

// What every launch is checked against, read from the profile once.
struct LaunchLimits {
  explicit LaunchLimits(const DeviceProfile& device);

  std::uint32_t version;
  std::uint32_t dimensions;
  std::uint64_t greatest_size;
  std::uint64_t group_size;
  Size3 group_sides{1, 1, 1};
  bool allows_uneven_groups;
  std::uint64_t local_memory;
  std::uint64_t constant_buffer;
  std::uint64_t printf_bytes;
};

class Binary {
 public:
  Binary(Context& context, const DeviceProfile& device, ProgramInfo info);
  // From what `bytes` gave, undisguised. Null if it is damaged, or from another build of the compiler or another kind
  // of device.
  static std::shared_ptr<const Binary> load(Context& context, const DeviceProfile& device, std::string_view bytes);

  [[nodiscard]] const ProgramInfo& info() const { return info_; }
  [[nodiscard]] const DeviceProfile& device() const { return device_; }
  [[nodiscard]] const LaunchLimits& limits() const { return limits_; }
  // Null if there is none of that name.
  [[nodiscard]] const KernelInfo* find_kernel(std::string_view name) const;

  // For CL_PROGRAM_BINARIES.
  [[nodiscard]] const std::string& bytes() const;

  [[nodiscard]] std::uint32_t wave_width(const KernelInfo& kernel) const;
  // `kernel` is one of this binary's. Throws a Failure that says why it can't be run.
  [[nodiscard]] const Executable& executable(const KernelInfo& kernel, bool has_wide_ids) const;
  // For Launch::variables. They get their memory and initial values at the first launch.
  [[nodiscard]] Result<const std::vector<Allocation>*> variables() const;

 private:
  struct Variables {
    std::unique_ptr<Storage> storage;
    std::vector<Allocation> allocations;
  };

  Ref<Context> context_;
  const DeviceProfile& device_;
  LaunchLimits limits_;
  ProgramInfo info_;
  Digest bitcode_digest_;
  Lazy<std::string> bytes_;
  // For each kernel, with narrow and with wide ids.
  std::vector<std::array<Lazy<Executable>, 2>> executables_;
  Lazy<Variables> variables_;
};

}  // namespace clmimic::sim

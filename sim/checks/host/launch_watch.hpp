// The checks of what a running kernel does to its arguments: `access`, `maps` and `host-pointer`.
#pragma once

#include "icd/findings/finding.hpp"
#include "sim/checks/host/command_watch.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// It lives for as long as the kernel runs, and no longer than the memory that it is told of.
class LaunchWatch {
 public:
  LaunchWatch(const KernelInfo& kernel, const Executable& executable, Launch& launch, CallStack launched_at)
      : kernel_(kernel), executable_(executable), launch_(launch), command_(launched_at, kernel.name, launch.range) {}

  // Before it runs. If one fails, so must the launch.
  Status add(std::uint32_t argument, const Memory& memory) {
    const bool is_plain = (memory.flags() & limiting_flags) == 0 && is_idle(memory.storage().watch());
    return is_plain ? Status() : add(argument, memory.flags(), &memory, nullptr);
  }
  Status add(std::uint32_t argument, const SvmAllocation& svm) {
    const bool is_plain = (svm.flags & limiting_flags) == 0 && is_idle(svm.watch);
    return is_plain ? Status() : add(argument, svm.flags, nullptr, &svm);
  }

  // When it follows a pointer to anything but an argument.
  void add(const Reachable& reachable);

  // Afterwards.
  void check_footprints(const LaunchResult& result) const;
  // Where the map was made that a finding is about, if it is about one.
  [[nodiscard]] std::optional<HostPlace> map_behind(const KernelFinding& finding) const;

 private:
  static constexpr cl_mem_flags limiting_flags = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

  Status add(std::uint32_t argument, cl_mem_flags flags, const Memory* object, const SvmAllocation* svm);
  void restrict_access(std::uint32_t argument, cl_mem_flags flags, const Memory* object);
  void restrict_for_map(std::uint32_t argument, const MemoryUse& use, const MapConflict& conflict);

  const KernelInfo& kernel_;
  const Executable& executable_;
  Launch& launch_;
  CommandWatch command_;
  // With the indexes of their restrictions.
  std::vector<std::pair<std::size_t, CallStack>> restricting_maps_;
  // Those that forbid only some of an argument's bytes.
  std::vector<std::pair<MemoryUse, MapConflict>> partial_maps_;
};

// The `aliasing` check, for a launch that is being enqueued. Each object comes with the index of its argument.
void check_aliasing(const KernelInfo& kernel, const Executable& executable,
                    std::span<const std::pair<std::size_t, Ref<Memory>>> objects);

// For an image that clSetKernelArg refuses, as its flags forbid what its parameter is declared for.
void report_image_against_flags(const KernelInfo& kernel, const ArgumentInfo& parameter, const Image& image);

}  // namespace clmimic::sim

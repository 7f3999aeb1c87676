// The `maps` and `host-pointer` checks, as a command's work calls them. Hold no lock.
#pragma once

#include "sim/checks/host/open_maps.hpp"
#include "sim/runtime/api/locations.hpp"

namespace clmimic::sim {

// What a command does to an object or, if that is null, to an SVM allocation.
struct MemoryUse {
  enum class Kind : std::uint8_t { read, overwrite, read_and_write };

  static MemoryUse of(const Location& location, Kind kind) {
    return {location.memory.get(), location.svm.get(), location.region, kind};
  }
  // Of all that a kernel can reach through it.
  static MemoryUse of(const Memory& memory, Kind kind);
  static MemoryUse of(const SvmAllocation& svm, Kind kind);

  const Memory* object;
  const SvmAllocation* svm;
  // The device's.
  Region bytes;
  Kind kind;
  // The kernel's name for it, if it has one.
  std::string_view argument = {};
};

inline MemoryWatch& watch_of(const Memory* object, const SvmAllocation* svm) {
  return object != nullptr ? object->storage().watch() : svm->watch;
}

// Null unless something is mapped, or has just been.
inline OpenMaps* busy_maps(const MemoryWatch& watch) {
  OpenMaps* maps = watch.maps;
  return maps == nullptr || maps->is_idle() ? nullptr : maps;
}

// True of most memory, and then no use of it can be a mistake.
inline bool is_idle(const MemoryWatch& watch) { return !watch.view && busy_maps(watch) == nullptr && !watch.is_freed; }

// Who a finding blames.
struct CommandOrigin {
  cl_command_type type;
  CallStack enqueued_at;
};

// It lives for as long as the command's work goes on. Where the program has freed memory that the work would touch, its
// functions fail, and so must the command.
class CommandWatch {
 public:
  explicit CommandWatch(CommandOrigin origin) : origin_(origin) {}
  CommandWatch(CallStack launched_at, std::string_view kernel, const Range& range)
      : origin_{CL_COMMAND_NDRANGE_KERNEL, launched_at}, kernel_(kernel), range_(&range) {}
  CommandWatch(const CommandWatch&) = delete;
  CommandWatch& operator=(const CommandWatch&) = delete;
  ~CommandWatch() {
    if (!open_uses_.empty()) {
      end_uses();
    }
  }

  // Before the work. It returns the maps that are in the way, for a caller that knows better what is really touched.
  Result<std::vector<MapConflict>> begin(const MemoryUse& use);
  void report_conflict(const MemoryUse& use, const MapConflict& conflict, bool writes) const;

  // Both of those, for either side of a copy or a fill.
  Status begin_transfer(const Location& location, MemoryUse::Kind kind) {
    if (location.is_on_host()) {
      if (kind != MemoryUse::Kind::read) {
        forget_map_contents(location.region);
      }
      return {};
    }
    return is_idle(watch_of(location.memory.get(), location.svm.get()))
               ? Status()
               : begin_and_report(MemoryUse::of(location, kind));
  }

  // For a native kernel, which is taken to read the buffer, and may write to it.
  Status begin_native(const Buffer& buffer);
  // For memory that a kernel has found by its address, and may or may not touch.
  void begin_reaching(const MemoryUse& use);

  // Before the host's copy is filled, and after.
  Status begin_map(const Location& mapped, const Mapping& mapping, bool keeps_contents) const;
  void end_map(const Location& mapped, const Mapping& mapping, bool is_watched) const;
  // Before the device's copy is filled, and after.
  Status check_copy_back(const Location& owner, const Mapping& mapping) const;
  void end_unmap(const Location& owner, const Mapping& mapping) const;

 private:
  struct OpenUse {
    HostView* view;
    Region bytes;
    bool is_change;
  };

  Status begin_and_report(const MemoryUse& use);
  Status check_contents(const MemoryUse& use) const;
  void open_use(HostView& view, const MemoryUse& use);
  [[nodiscard]] bool is_slight(const Region& bytes) const;
  void end_uses();

  CommandOrigin origin_;
  // Of a launch.
  std::string_view kernel_;
  const Range* range_ = nullptr;
  std::vector<OpenUse> open_uses_;
};

// For the calls themselves.
void check_before_unmap(const Location& owner, const Mapping& mapping);
void report_overlapping_maps(const Memory& object, CallStack first, CallStack second);

}  // namespace clmimic::sim

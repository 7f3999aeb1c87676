// All that the runtime knows of the engine. Any thread may run a launch, and several may at once.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "icd/checks.hpp"
#include "sim/engine/byte_set.hpp"
#include "sim/engine/dice.hpp"
#include "sim/engine/fault_rules.hpp"
#include "sim/engine/printf_style.hpp"
#include "sim/images/image_view.hpp"
#include "sim/program/address_space.hpp"

namespace clmimic::sim {

// Memory that a kernel may touch, and the only memory that a pointer derived from it may.
struct Allocation {
  char* data = nullptr;
  std::uint64_t size = 0;
  // What a kernel sees when it turns a pointer into an integer. At least `first_global_address`.
  std::uint64_t address = 0;
  // Global or constant. A kernel can't write to the second.
  AddressSpace space = AddressSpace::global;
  // Which of its bytes have been set. Null unless that is checked.
  ShadowMemory* shadow = nullptr;
  // Bytes around it that are out of bounds, yet read and written.
  std::uint64_t room_before = 0;
  std::uint64_t room_after = 0;
};

// Lower addresses are the engine's, for private and local memory.
constexpr std::uint64_t first_global_address = 1U << 28U;

// A null pointer has an empty allocation.
struct PointerArgument {
  Allocation allocation;
  std::uint64_t offset = 0;
};

struct LocalArgument {
  std::uint64_t size = 0;
};

// The bytes of a scalar, a vector or a structure, or the four of sampler_bits.
using ValueArgument = std::string;

using Argument = std::variant<ValueArgument, PointerArgument, LocalArgument, ImageView>;

using Size3 = std::array<std::uint64_t, 3>;

// Sizes are one in the unused dimensions, and never zero. The last group of a dimension is smaller if the local size
// does not divide the global one.
struct Range {
  std::uint32_t dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global_size{1, 1, 1};
  Size3 local_size{1, 1, 1};

  // Whether the kernel must have been lowered with LoweringOptions::has_wide_ids.
  [[nodiscard]] bool needs_wide_ids() const;
};

// An argument that the kernel should not read, or not write. If it does, the access happens, and is a finding.
struct Restriction {
  std::uint32_t argument = 0;
  bool forbids_reads = false;
  bool forbids_writes = false;
  Check check{};
  // It ends the title, as in "write to a read-only buffer" or "read of a mapped image".
  std::string_view object;
  // It follows the argument's name, as in "'in', which was created with CL_MEM_READ_ONLY".
  std::string_view reason;
};

// Where machine code comes from.
struct MachineCodeSource {
  enum class When : std::uint8_t { never, once_hot, always };

  When when = When::never;
  // Takes an encoded RegionSet. Gives nothing if it fails, or if it `only_looks` in the cache and finds none.
  std::optional<std::string> (*translate)(const std::string& regions, bool only_looks) = nullptr;
};

struct Launch {
  Range range;
  std::vector<Argument> arguments;
  // The program's variables, by index.
  std::vector<Allocation> variables;
  // Whatever else an address may lead to. Any thread may call it, once, if the kernel finds a pointer to elsewhere.
  std::function<std::vector<Allocation>()> list_reachable;
  std::vector<Restriction> restrictions;
  // Whether to fill in LaunchResult::touched, which slows the kernel.
  bool traces_footprints = false;
  // Whether the device promises that a wave runs in lock-step even where no sub-group function asks for that.
  bool has_lock_step_waves = false;
  // Whether a group that fills no wave is an exception to that.
  bool runs_short_waves_singly = false;
  // Whether work-items that do just the same, and groups too, act at the same instant, as if there were only one.
  bool merges_identical_items = false;
  bool merges_identical_groups = false;
  // Where a wave writes one place that is the same for the whole fragment. Otherwise the last lane does.
  bool first_lane_wins = false;
  bool flushes_denormals = false;
  // Whether addresses wrap at 32 bits.
  bool has_narrow_addresses = false;
  // With its sign extended.
  bool tells_global_size_in_32_bits = false;
  bool zeroes_local_memory = false;
  bool zeroes_private_memory = false;
  // Where addresses in local memory start again from zero.
  std::uint64_t local_memory_wrap = UINT64_MAX;
  // Unless it is zero, stray accesses find the global arguments side by side, each at a multiple of this.
  std::uint64_t buffer_spacing = 0;
  FaultRules faults;
  PrintfStyle printf_style;
  MachineCodeSource translator;
  // What would be printed beyond this is dropped.
  std::uint64_t printf_limit = 1U << 20U;
  // In the effort of work_meter.hpp. Zero is no limit.
  std::uint64_t work_limit = 0;
  // Under a seed, they choose the order of groups, waves and atomics, and the addresses of local and private memory.
  std::optional<Dice> dice;
  // In place of junk_byte.
  std::optional<std::uint8_t> junk;
};

// A mistake at one place in the source, as the first work-item to make it did.
struct KernelFinding {
  Check check = Check::bounds;
  // As in "out-of-bounds write".
  std::string title;
  // The file is as the compiler named it. The line is zero if it is not known.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // As in "work-item (1920, 0, 0) wrote 4 bytes, 0 bytes past the end of 'out' (8,294,400 bytes); 63 more like it".
  std::string detail;
  // The argument whose memory it is about.
  std::optional<std::uint32_t> argument = {};
  // Indexes Launch::restrictions, if it breaks one.
  std::optional<std::uint32_t> restriction = {};
  bool follows_null = false;
  // For an access: where it went, and how many bytes its furthest one lay past the end or, if negative, before the
  // start.
  AddressSpace space = AddressSpace::generic;
  bool writes = false;
  std::int64_t overrun = 0;
};

// Of global and constant memory, and of images, by the addresses of Allocation::data and ImageView::data.
struct TouchedBytes {
  ByteSet read;
  ByteSet written;
  // By atomics, which are in neither of the others.
  ByteSet updated;
};

// Uninitialised values that one place in the source stored. They become a finding if the host reads them.
struct UnsetStore {
  ShadowMemory* memory = nullptr;
  // They all lie between these addresses of the host's.
  const char* first = nullptr;
  const char* end = nullptr;
  KernelFinding finding;
};

struct LaunchResult {
  // Instructions, summed over the work-items. It is the same on every machine.
  std::uint64_t work = 0;
  // In the order of the work-items.
  std::string printed;
  std::vector<KernelFinding> findings;
  std::vector<UnsetStore> unset_stores;
  // The lowest address of the wrong accesses that the device noticed.
  std::optional<std::uint64_t> fault;
  // Set if it met the work limit, and so did not finish. It is " at FILE:LINE", or empty if that is not known.
  std::optional<std::string> stopped_at;
  // Null unless Launch::traces_footprints.
  std::shared_ptr<const TouchedBytes> touched;
};

// What an optimising compiler would make of a kernel. Variables that it never reads are left out.
struct KernelSummary {
  struct Variable {
    std::uint64_t size;
    std::uint64_t alignment;
  };

  // In the order of their first use.
  std::vector<Variable> local_variables{};
  std::uint64_t private_bytes = 0;
  // Whether work-items differ in where they read and write, in what they write, or by more than the bounds of their
  // ids.
  bool is_worth_vectorizing = false;
};

class Executable {
 public:
  // `code` is from Lowering::lower. Throws a Failure if it is not well formed.
  explicit Executable(std::string_view code);
  ~Executable();

  // Uses the calling thread, and the other cores if the launch is long enough. Throws a Failure if the arguments are
  // not of the kernel's kinds, and std::bad_alloc.
  [[nodiscard]] LaunchResult run(const Launch& launch) const;

  [[nodiscard]] const KernelSummary& summary() const;
  // Whether its code has any such access to the memory or the image of an argument.
  [[nodiscard]] bool may_read(std::uint32_t argument) const;
  [[nodiscard]] bool may_write(std::uint32_t argument) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clmimic::sim

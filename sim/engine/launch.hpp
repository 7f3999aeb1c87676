// All that the runtime knows of the engine. Any thread may run a launch, and several may at once.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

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

struct Launch {
  Range range;
  std::vector<Argument> arguments;
  // The program's variables, by index.
  std::vector<Allocation> variables;
  // Whatever else an address may lead to. Any thread may call it, once, if the kernel finds a pointer to elsewhere.
  std::function<std::vector<Allocation>()> list_reachable;
  // Whether the device promises that a wave runs in lock-step even where no sub-group function asks for that.
  bool has_lock_step_waves = false;
  bool flushes_denormals = false;
  // What would be printed beyond this is dropped.
  std::uint64_t printf_limit = 1U << 20U;
};

// A mistake at one place in the source, as the first work-item to make it did.
struct KernelFinding {
  // As in "out-of-bounds write".
  std::string title;
  // The file is as the compiler named it. The line is zero if it is not known.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  // As in "work-item (1920, 0, 0) wrote 4 bytes, 0 bytes past the end of 'out' (8,294,400 bytes); 63 more like it".
  std::string detail;
  bool follows_null = false;
};

struct LaunchResult {
  // Instructions, summed over the work-items. It is the same on every machine.
  std::uint64_t work = 0;
  // In the order of the work-items.
  std::string printed;
  std::vector<KernelFinding> findings;
};

class Executable {
 public:
  // `code` is from Lowering::lower. Throws a Failure if it is not well formed.
  explicit Executable(std::string_view code);
  ~Executable();

  // Uses the calling thread, and the other cores if the launch is long enough. Throws a Failure if the arguments are
  // not of the kernel's kinds, and std::bad_alloc.
  [[nodiscard]] LaunchResult run(const Launch& launch) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clmimic::sim

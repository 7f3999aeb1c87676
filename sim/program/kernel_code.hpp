// A kernel as the compiler hands it to the engine: one function of scalar values, each assigned once.
//
// Blocks lie in the order in which the engine prefers to run them, and that order is what brings lanes together again:
// - Every edge leads forwards, apart from one back edge for each loop. A loop is the blocks from that edge's target to
//   its source, and loops nest.
// - Only a jump passes values to a block's parameters, and only a jump leads backwards.
// - A value that is made in a loop leaves it only through a jump from inside, as a parameter.
//
// A pointer is two values: its allocation, which indexes `objects`, and a 64-bit offset.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/program/address_space.hpp"
#include "sim/program/fence_flags.hpp"
#include "sim/program/operations.hpp"
#include "sim/program/printf_kind.hpp"

namespace clmimic::sim {

using ValueId = std::uint32_t;
using BlockId = std::uint32_t;

constexpr ValueId no_value = UINT32_MAX;
constexpr std::uint32_t null_allocation = 0;
constexpr std::size_t max_access_elements = 4;
constexpr std::uint64_t max_group_size = 1U << 16U;

// What each byte of private and local memory holds until the kernel writes it.
constexpr std::uint8_t junk_byte = 0xcd;

enum class MathFunction : std::uint8_t {
#define MATH(name, ...) name,
#include "sim/program/math_functions.def"
#undef MATH
  count
};

enum class AtomicOperation : std::uint8_t {
  load,
  exchange,
  compare_exchange,
  add,
  subtract,
  bit_and,
  bit_or,
  bit_xor,
  signed_min,
  signed_max,
  unsigned_min,
  unsigned_max,
  count
};

// Each comment gives the operands, then the results.
enum class Opcode : std::uint8_t {
  operation,        // `variant` is an Operation.
  math,             // a, b -> result. `variant` is a MathFunction.
  address_of,       // allocation -> the address of its offset zero
  find_allocation,  // address -> allocation
  address_space,    // allocation -> AddressSpace
  image_query,      // image -> answer. `variant` is an ImageQuery.

  load,          // allocation, offset -> elements
  store,         // allocation, offset, elements. In a copy, `detail` has a bit for each byte known not to be padding.
  atomic,        // allocation, offset, value, expected value -> old value. `variant` is an AtomicOperation.
  ballot,        // predicate -> 64 bits
  shuffle,       // value, lane -> value
  image_sample,  // image, x, y, z, sampler -> texel. `variant` is a TexelKind, and `detail` a CoordinateKind.
  image_read,    // image, x, y, z -> texel
  image_write,   // image, x, y, z, texel
  printf,        // the format's address, each element in 64 bits -> status. `detail` indexes `printf_layouts`.
  barrier,       // `detail` is the FenceFlags, as for the next two.
  wave_barrier,
  fence,          // Only with LoweringOptions::keeps_fences.
  check_divisor,  // divisor. Only with LoweringOptions::checks_divisors.
  check_set,      // a shadow. Only the engine adds it.

  jump,    // the target's parameters
  branch,  // Truth. The first target is for true.
  exit,
};

// Its results depend on its operands alone, and it does nothing else.
constexpr bool is_pure(Opcode opcode) { return opcode < Opcode::load; }
constexpr bool is_access(Opcode opcode) { return opcode >= Opcode::load && opcode <= Opcode::atomic; }
constexpr bool is_image_access(Opcode opcode) {
  return opcode >= Opcode::image_sample && opcode <= Opcode::image_write;
}
constexpr bool is_terminator(Opcode opcode) { return opcode >= Opcode::jump; }

struct Instruction {
  Opcode opcode = Opcode::exit;
  std::uint8_t variant = 0;
  Width width = Width::narrow;

  // For an access. The space is generic where it is not known.
  std::uint8_t element_bytes = 0;
  AddressSpace space = AddressSpace::generic;
  bool is_volatile = false;
  // What its type promises of the address. Only the first piece of a long access has it.
  std::uint8_t alignment = 1;
  // With LoweringOptions::marks_unset_values: a load or a store that is part of copying a structure or an array, or a
  // branch inside a built-in function. Neither is a use of a value in the source.
  bool is_incidental = false;
  // The engine has added it to follow uninitialised values. It is no access of the kernel's.
  bool is_shadow = false;

  std::uint32_t detail = 0;
  // Indexes `sites`.
  std::uint32_t site = 0;
  std::array<BlockId, 2> targets{};
  std::vector<ValueId> operands{};
  std::vector<ValueId> results{};

  [[nodiscard]] Operation operation() const { return static_cast<Operation>(variant); }
  [[nodiscard]] bool is(Operation which) const { return opcode == Opcode::operation && operation() == which; }
  // For an access to memory, until its address has been folded.
  [[nodiscard]] std::size_t bytes() const {
    return element_bytes * (opcode == Opcode::store ? operands.size() - 2 : results.size());
  }
  // For an access to memory or to an image.
  [[nodiscard]] bool reads() const { return opcode != Opcode::store && opcode != Opcode::image_write; }
  [[nodiscard]] bool writes() const {
    return opcode == Opcode::atomic ? variant != static_cast<std::uint8_t>(AtomicOperation::load) : !reads();
  }
  [[nodiscard]] std::span<const BlockId> successors() const {
    return {targets.data(), opcode == Opcode::branch ? 2U : opcode == Opcode::jump ? 1U : 0U};
  }
};

struct Block {
  std::vector<ValueId> parameters;
  // The last one is a terminator.
  std::vector<Instruction> instructions;

  [[nodiscard]] const Instruction& terminator() const { return instructions.back(); }
};

// A value that is there before a work-item starts.
struct Input {
  enum class Kind : std::uint8_t {
    constant,  // `bits`
    argument,  // `size` bytes of argument `index`, from offset `bits`
    unset,     // `bits`: `size` bytes of junk in the variable that `index` finds in `unset_names`
    work_dimensions,
    // In dimension `index`:
    global_offset,
    global_size,
    enqueued_local_size,
    local_size,
    group_count,
    group_id,
    local_id,
  };

  Kind kind = Kind::constant;
  std::uint8_t size = 0;
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  ValueId value = no_value;
  // For an unset one: whether it is part of a structure or an array.
  bool may_be_padding = false;
};

struct MemoryObject {
  enum class Kind : std::uint8_t { null, argument, variable, local_variable, private_variable };

  Kind kind = Kind::null;
  AddressSpace space = AddressSpace::generic;
  // Among the kernel's arguments, or the program's variables.
  std::uint32_t index = 0;
  // For a local or private variable.
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  std::string name{};
};

struct Site {
  // Indexes `files`.
  std::uint32_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Site&) const = default;
};

struct PrintfField {
  PrintfKind kind{};
  std::uint8_t element_bytes = 0;
  std::uint8_t elements = 0;
};

struct KernelCode {
  std::uint32_t wave_width = 0;
  std::vector<Width> value_widths;
  std::vector<Input> inputs;
  std::vector<Block> blocks;
  std::vector<MemoryObject> objects;
  std::vector<std::string> argument_names;
  std::vector<std::string> files;
  std::vector<Site> sites;
  std::vector<std::vector<PrintfField>> printf_layouts;
  std::vector<std::string> unset_names;
};

std::string encode_kernel_code(const KernelCode& code);

// Throws a Failure unless every index is in range and every value has the width that its user takes it for.
KernelCode decode_kernel_code(std::string_view bytes);

}  // namespace clmimic::sim

// A stretch of a register program, as the engine asks the compiler to translate it to machine code.
//
// The steps take every lane of a fragment through one instruction before the next. Machine code takes one unit of
// lanes, which is one to four chunks, through a whole region before the next unit. It finds its inputs in their slots
// and leaves its outputs in theirs, so the steps can take over at either end.
#pragma once

#include "sim/program/address_mode.hpp"
#include "sim/program/kernel_code.hpp"
#include "sim/program/lanes.hpp"

namespace clmimic::sim {

constexpr std::uint32_t max_unit_chunks = 4;
constexpr std::uint32_t max_unit_lanes = max_unit_chunks * chunk_lanes;
constexpr std::uint32_t max_region_exits = 32;

enum class InstructionSet : std::uint8_t { avx2, avx512 };

struct RegionValue {
  enum class Source : std::uint8_t { region, earlier_step, kernel_input };

  Width width = Width::narrow;
  Slot slot{};
  Source source = Source::region;
  bool is_output = false;
  std::optional<std::uint64_t> constant{};
  // What it is expected to grow by from each lane of a run to the next. That is certain only for a kernel's input.
  std::optional<std::int64_t> stride{};

  [[nodiscard]] bool varies() const { return !slot.is_uniform(); }
};

// What an access expects its allocation to be. Any other is left to the steps.
enum class MemoryKind : std::uint8_t { readable, writable, local, interleaved, count };

struct RegionAccess {
  AddressMode offset{};
  MemoryKind kind = MemoryKind::readable;
  // One unless it is checked.
  std::uint32_t alignment = 1;
  // For RegionCall::interpret.
  std::uint32_t number = 0;
};

// Its blocks keep the rules of KernelCode's, and have only operations, loads and stores. The `detail` of an access
// indexes `accesses`, that of an exit is its number, and that of any other terminator is the block's work.
struct CodeRegion {
  std::vector<RegionValue> values;
  std::vector<Block> blocks;
  std::vector<RegionAccess> accesses;
  std::uint32_t exits = 0;
  // So many lanes could see each other's stores, and must be in one unit.
  std::uint32_t least_chunks = 1;
};

// How a launch's work-items lie in lanes.
struct LaneLayout {
  // In a run of so many lanes only the first local id changes, by one. Zero if the runs are too short to be of use.
  std::uint32_t run_lanes = 0;
  // A unit of so many chunks holds whole slices. Zero if none does.
  std::uint32_t slice_chunks = 0;
  // A larger unit would be mostly idle.
  std::uint32_t most_chunks = 1;
  bool chunks_hold_one_group = false;
  bool has_one_group = false;
  // Whether a group has more than one row, between which strides say nothing.
  bool has_rows = false;

  auto operator<=>(const LaneLayout&) const = default;
};

// Its machine code runs at any page's address, and starts with the 32-bit offset of each region's function.
struct RegionSet {
  InstructionSet instructions = InstructionSet::avx2;
  LaneLayout layout;
  std::vector<CodeRegion> regions;
};

}  // namespace clmimic::sim

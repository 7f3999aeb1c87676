// The register program: steps that each work on all the active lanes of a fragment.
//
// A fragment's frame has its uniform slots below its address, and its chunks above. A chunk has sixteen lanes of each
// varying slot, then their private memory. A uniform slot holds its value sixteen times, so that a step reads both
// kinds alike.
#pragma once

#include "sim/program/address_mode.hpp"
#include "sim/program/kernel_code.hpp"
#include "sim/program/lanes.hpp"

namespace clmimic::sim {

class Fragment;
struct Step;

// Returns the next step, or null when the fragment has stopped.
using StepFunction = const Step* (*)(const Step* step, Fragment& fragment);

using StepId = std::uint32_t;

struct Step {
  StepFunction run = nullptr;
  Slot result{};
  std::array<Slot, max_operation_operands> operands{};
  // Indexes the plan's accesses or services, or, where a block ends, says how many instructions it had.
  std::uint32_t detail = 0;
  std::array<StepId, 2> targets{};
  // Where a block ends: what it costs for each lane, by work_meter.hpp.
  std::uint32_t effort = 0;
};

// Some of an access's bytes.
struct AccessPart {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

// A load, a store or an atomic.
struct Access {
  Slot allocation;
  AddressMode offset;
  // For an atomic: its result, its value and the value that it expects.
  std::array<Slot, max_access_elements> elements{};
  std::uint32_t bytes = 0;
  bool reads = false;
  bool writes = false;
  bool is_volatile = false;
  bool is_in_loop = false;
  // For the checks that watch memory. To read one component of a vector, Clang loads them all.
  std::vector<AccessPart> used_parts{};
  bool is_shadow = false;
  AtomicOperation atomic_operation{};
  std::uint32_t site = 0;
  // What alignment_step checks.
  std::uint32_t alignment = 1;
  // For the steps that take a store apart.
  std::uint32_t element_bytes = 0;
};

// Any instruction that is rare or slow enough to be read from its own description.
struct Service {
  Opcode opcode{};
  std::uint8_t variant = 0;
  Width width = Width::narrow;
  std::uint32_t detail = 0;
  std::uint32_t site = 0;
  std::vector<Slot> operands{};
  std::vector<Slot> results{};
};

}  // namespace clmimic::sim

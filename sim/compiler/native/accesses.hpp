// Loads and stores. Each tries a way or two that can check and move a whole unit, and leaves anything else to the
// steps, which alone know what a wrong access does.
#pragma once

#include "sim/compiler/native/values.hpp"

namespace clmimic::sim {

struct AccessSite {
  Unit& unit;
  UnitValues& values;
  const Instruction& instruction;
  const RegionAccess& access;
  const LaneMask& mask;
  // Whether a branch of the region may have switched lanes off.
  bool is_conditional = false;
  bool is_in_loop = false;
};

void write_access(const AccessSite& site);

// What the ways have in common. Offsets count from the object's first byte.
class AccessWriter : public AccessSite {
 public:
  // By element, and then by chunk. A uniform load has a scalar for each element.
  using Elements = llvm::SmallVector<Parts, max_access_elements>;

  explicit AccessWriter(const AccessSite& site);

  [[nodiscard]] bool writes() const { return instruction.writes(); }
  [[nodiscard]] bool has_index() const { return access.offset.index.has_value(); }
  // In bytes, from lane to lane, if that is expected to be even.
  [[nodiscard]] std::optional<std::int64_t> expected_stride() const;

  // The offsets, if they go up by `stride` in runs. Unless that is expected, the runs are chunks.
  Progression offsets_in_runs(std::int64_t stride);
  // Each lane's offset, which is zero where it is not active. Goes to `otherwise` if any is wrong.
  Parts checked_offsets(std::uint32_t alignment, llvm::BasicBlock* otherwise);
  // Whether so many bytes from an offset on are within the object, and start as the access must.
  llvm::Value* allows(llvm::Value* offset, std::uint64_t length);
  llvm::Value* is_aligned(llvm::Value* offset);

  Elements stored_elements();
  // Ends a way that has made the access. `is_level` says that each run has loaded one value.
  void succeed(const Elements& loaded, bool is_level = false);
  // Leaves the access to the steps, and defines its results.
  void finish();

  const std::size_t count;
  const std::uint32_t bytes;
  llvm::IntegerType* const element_type;
  // What registers hold an element as.
  llvm::IntegerType* const lane_type;
  // Of the RegionObject.
  llvm::Value* start = nullptr;
  llvm::Value* size = nullptr;
  // The offset without its index.
  llvm::Value* base = nullptr;

 private:
  [[nodiscard]] ValueId index() const { return instruction.operands[access.offset.operand_count() - 1]; }
  llvm::Value* scaled(llvm::Value* value, const Term& term);
  llvm::Value* object_member(std::size_t offset);
  void stage(std::size_t place, ValueId value);

  llvm::BasicBlock* done_;
  // One for each element that is loaded.
  llvm::SmallVector<Variable, max_access_elements> results_;
  Variable is_level_;
};

// Each tries its ways, and leaves the unit building the block that is reached if they all fail.
void try_shared_access(AccessWriter& writer);
void try_interleaved_access(AccessWriter& writer);

// Calls visit(lane) in a loop over the lanes of a mask, which has at least one.
void for_each_active_lane(Unit& unit, const LaneMask& mask, llvm::function_ref<void(llvm::Value*)> visit);

// Lays vectors end to end in the RegionCall, for such a loop.
llvm::Value* stage_vectors(Unit& unit, std::size_t place, llvm::ArrayRef<llvm::Value*> vectors);

}  // namespace clmimic::sim

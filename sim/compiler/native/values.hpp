// A region's values as IR: where each comes from, how it passes between blocks, and which go back to their slots.
#pragma once

#include <map>

#include "sim/compiler/native/operation_library.hpp"
#include "sim/compiler/native/unit.hpp"

namespace clmimic::sim {

// Every value is an integer, or vectors of them.
struct UnitValue {
  // Only for a uniform value, which has nothing else.
  llvm::Value* scalar = nullptr;
  Parts chunks{};
  // LLVM drops it, or the chunks, if nothing needs them.
  std::optional<Progression> progression{};
};

class UnitValues {
 public:
  UnitValues(Unit& unit, const CodeRegion& region, const OperationLibrary& operations);

  [[nodiscard]] const RegionValue& described(ValueId value) const { return region_.values[value]; }
  llvm::IntegerType* type_of(ValueId value) { return unit_.getIntNTy(bits_in(described(value).width)); }

  void start_unit(const LaneMask& active) { active_ = active; }
  void start_block(const LaneMask& mask);
  // Reads what a loop needs from the slots before it, since LLVM can't tell that its stores leave them alone.
  void read_ahead(const Block& block);
  void end_reading_ahead() { is_read_ahead_.assign(is_read_ahead_.size(), false); }
  void forget_results(const Block& block);
  void forget_parameters(const Block& block);

  UnitValue get(ValueId value);
  Parts chunks_of(ValueId value);
  // For a value with a stride.
  Progression progression_of(ValueId value);
  void define(ValueId value, UnitValue computed);
  void compute(const Instruction& operation);

  // To a block's parameters, for the lanes of `only` if there is one.
  void pass(const Instruction& jump, const LaneMask* only);
  // For a block that lanes may have come to at different times, so that no jump's progressions speak for them all.
  void test_parameters(const Block& block, const LaneMask& mask);
  void write_out_parameters(const Block& block);
  // After the last unit, since the others may need what the slots held.
  void write_out_uniform_values();

  // Whether `progression` is the same after extending it to 64 bits.
  llvm::Value* can_extend(const Progression& progression, bool is_signed);

 private:
  [[nodiscard]] bool has_progression(ValueId value) const {
    return described(value).varies() && described(value).stride;
  }
  llvm::Value* uniform_slot(Slot slot);
  llvm::Value* read_uniform(ValueId value);
  UnitValue read_varying(ValueId value);
  const Variable& variable_of(ValueId value);
  void hold(ValueId value, const UnitValue& held);
  void write_out(ValueId value, const UnitValue& written, const LaneMask* only);
  llvm::Value* apply(const Instruction& operation, llvm::ArrayRef<llvm::Value*> operands);
  Progression compute_progression(const Instruction& operation);

  Unit& unit_;
  const CodeRegion& region_;
  const OperationLibrary& operations_;
  // The unit's lanes, and the block's.
  LaneMask active_;
  LaneMask mask_;
  // By value.
  std::vector<bool> crosses_blocks_;
  std::vector<bool> is_read_ahead_;
  std::vector<Variable> variables_;
  std::vector<llvm::Value*> uniform_inputs_;
  llvm::DenseMap<ValueId, UnitValue> in_block_;
  // By the slot's offset.
  std::map<std::int32_t, Variable> uniform_outputs_;
};

}  // namespace clmimic::sim

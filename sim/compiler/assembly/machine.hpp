// The registers and labels of one function's inline assembly, and the builder that its instructions are written with.
//
// A register is a private variable that holds an integer. Scopes outlive the `asm` statement that opens them.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

#include "sim/compiler/assembly/mnemonic.hpp"
#include "sim/compiler/assembly/syntax.hpp"
#include "sim/program/assembly_target.hpp"

namespace clmimic::sim::assembly {

using Operands = llvm::ArrayRef<Operand>;

// Whether a register may be wider than the value that an instruction moves in or out of it.
enum class Fit : std::uint8_t { exact, loose };

// What is wrong throws Invalid.
class Machine : public llvm::IRBuilder<> {
 public:
  Machine(llvm::Function& function, const AssemblyTarget& target);

  [[nodiscard]] const AssemblyTarget& target() const { return target_; }

  void open_scope() { scopes_.emplace_back(); }
  void close_scope();
  [[nodiscard]] bool has_open_scope() const { return scopes_.size() > 1; }
  void declare(llvm::StringRef name, ScalarType type);
  [[nodiscard]] bool is_declared(llvm::StringRef name) { return find(name) != nullptr; }

  // The operands of an `asm` statement, which replace those of the one before. An input may share an output's register.
  void clear_operands() { operands_.clear(); }
  void add_operand(ScalarType type);
  void add_tied_operand(unsigned output);
  void set_operand(unsigned index, llvm::Value* value);
  llvm::Value* operand_value(unsigned index, llvm::Type* type);

  llvm::Type* type_of(ScalarType type);
  llvm::Value* read(const Operand& operand, ScalarType type, Fit fit = Fit::exact);
  void write(const Operand& operand, llvm::Value* value, ScalarType type, Fit fit = Fit::exact);
  // A generic pointer.
  llvm::Value* address(const Operand& operand);

  // A label holds within its scope, and only within one `asm` statement.
  llvm::BasicBlock* new_block();
  void place_label(llvm::StringRef name);
  void jump(llvm::StringRef label);
  // Resolves the jumps that are left. False if one of them has no label.
  bool close_labels();

  // A function of sim/builtins, which has no overloads. Throws NotSimulated if there is none.
  llvm::Function& library(const llvm::Twine& name);
  llvm::Value* call(llvm::Function& callee, llvm::ArrayRef<llvm::Value*> arguments = {});
  // Reads an operand for each of the function's parameters. Unless `is_typed`, any register that is as wide will do.
  llvm::SmallVector<llvm::Value*> read_arguments(llvm::Function& callee, Operands operands, bool is_typed);
  void write_result(const Operand& operand, llvm::Value* value, bool is_typed);

 private:
  struct Register {
    ScalarType type;
    llvm::AllocaInst* variable = nullptr;
    // What an input was given, if that is a pointer. An address that is made from it keeps its bounds.
    llvm::Value* pointer = nullptr;
  };

  struct Scope {
    llvm::StringMap<Register> registers;
    llvm::StringMap<llvm::BasicBlock*> labels;
    std::vector<std::pair<std::string, llvm::BranchInst*>> jumps;

    void resolve_jumps();
  };

  Register new_register(ScalarType type);
  Register* find(llvm::StringRef name);
  Register& fitting(const Operand& operand, ScalarType type, Fit fit);
  llvm::Value* constant(const Operand& operand, ScalarType type);

  llvm::Function& function_;
  const AssemblyTarget& target_;
  std::vector<Register> operands_;
  std::vector<Scope> scopes_;
};

void expect_operands(Operands operands, std::size_t count);

}  // namespace clmimic::sim::assembly

#include "sim/compiler/assembly/machine.hpp"

#include <llvm/IR/Module.h>

#include <bit>

#include "sim/compiler/builtins/builtins.hpp"
#include "sim/program/address_space.hpp"

namespace clmimic::sim::assembly {
namespace {

using Kind = ScalarType::Kind;
using llvm::Value;

ScalarType scalar_type_of(const llvm::Type& type, bool is_typed) {
  const Kind kind = !is_typed ? Kind::untyped : type.isFloatingPointTy() ? Kind::floating : Kind::unsigned_integer;
  return {kind, type.getScalarSizeInBits()};
}

}  // namespace

void expect_operands(Operands operands, std::size_t count) {
  if (operands.size() != count) {
    throw Invalid("it has the wrong number of operands");
  }
}

Machine::Machine(llvm::Function& function, const AssemblyTarget& target)
    : IRBuilder(function.getContext()), function_(function), target_(target), scopes_(1) {}

void Machine::Scope::resolve_jumps() {
  std::erase_if(jumps, [&](const auto& jump) {
    llvm::BasicBlock* destination = labels.lookup(jump.first);
    if (destination != nullptr) {
      jump.second->setSuccessor(0, destination);
    }
    return destination != nullptr;
  });
}

void Machine::close_scope() {
  if (!has_open_scope()) {
    throw Invalid("a '}' closes nothing");
  }
  scopes_.back().resolve_jumps();
  llvm::append_range(scopes_[scopes_.size() - 2].jumps, scopes_.back().jumps);
  scopes_.pop_back();
}

Machine::Register Machine::new_register(ScalarType type) {
  llvm::BasicBlock& entry = function_.getEntryBlock();
  return {type, llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(getIntNTy(type.bits))};
}

void Machine::declare(llvm::StringRef name, ScalarType type) {
  if (!scopes_.back().registers.try_emplace(name, new_register(type)).second) {
    throw Invalid("'" + name.str() + "' is declared twice");
  }
}

void Machine::add_operand(ScalarType type) { operands_.push_back(new_register(type)); }

void Machine::add_tied_operand(unsigned output) { operands_.push_back(Register(operands_.at(output))); }

void Machine::set_operand(unsigned index, Value* value) {
  Register& target = operands_.at(index);
  llvm::Type* word = target.variable->getAllocatedType();
  if (value->getType()->isPointerTy()) {
    target.pointer = value;
    value = CreatePtrToInt(value, word);
  }
  Value* bits = CreateBitCast(value, getIntNTy(value->getType()->getPrimitiveSizeInBits()));
  CreateStore(CreateZExtOrTrunc(bits, word), target.variable);
}

Value* Machine::operand_value(unsigned index, llvm::Type* type) {
  llvm::AllocaInst* variable = operands_.at(index).variable;
  Value* bits = CreateLoad(variable->getAllocatedType(), variable);
  return type->isPointerTy() ? CreateIntToPtr(bits, type)
                             : CreateBitCast(CreateZExtOrTrunc(bits, getIntNTy(type->getPrimitiveSizeInBits())), type);
}

Machine::Register* Machine::find(llvm::StringRef name) {
  if (unsigned index = 0; name.starts_with('$') && !name.drop_front().getAsInteger(10, index)) {
    return index < operands_.size() ? &operands_[index] : nullptr;
  }
  for (Scope& scope : llvm::reverse(scopes_)) {
    if (const auto found = scope.registers.find(name); found != scope.registers.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

Machine::Register& Machine::fitting(const Operand& operand, ScalarType type, Fit fit) {
  if (operand.kind != Operand::Kind::name) {
    throw Invalid("an operand must be a register");
  }
  Register* found = find(operand.name);
  if (found == nullptr) {
    throw Invalid("'" + operand.name + "' is not declared");
  }
  if (!operand.selector.empty()) {
    throw NotSimulated{};
  }
  const ScalarType own = found->type;
  const bool mixes_kinds = (own.is_floating() && type.is_integer()) || (own.is_integer() && type.is_floating());
  if (mixes_kinds || own.bits < type.bits || (own.bits > type.bits && fit == Fit::exact)) {
    throw Invalid("a ." + own.name() + " register is given where ." + type.name() + " is needed");
  }
  return *found;
}

llvm::Type* Machine::type_of(ScalarType type) {
  return !type.is_floating() ? getIntNTy(type.bits)
         : type.bits == 16   ? getHalfTy()
         : type.bits == 32   ? getFloatTy()
                             : getDoubleTy();
}

Value* Machine::constant(const Operand& operand, ScalarType type) {
  if (operand.kind == Operand::Kind::integer) {
    if (type.is_floating()) {
      throw Invalid("an integer is given where ." + type.name() + " is needed");
    }
    return CreateTrunc(getInt64(operand.bits), type_of(type));
  }
  if (type.is_integer() || type.bits < 32) {
    throw Invalid("a floating-point number is given where ." + type.name() + " is needed");
  }
  Value* number = operand.kind == Operand::Kind::single ? CreateBitCast(getInt32(operand.bits), getFloatTy())
                                                        : CreateBitCast(getInt64(operand.bits), getDoubleTy());
  return CreateBitCast(CreateFPCast(number, type_of({Kind::floating, type.bits})), type_of(type));
}

Value* Machine::read(const Operand& operand, ScalarType type, Fit fit) {
  using enum Operand::Kind;
  if (operand.kind == integer || operand.kind == single || operand.kind == real) {
    return constant(operand, type);
  }
  llvm::AllocaInst* variable = fitting(operand, type, fit).variable;
  Value* bits = CreateTrunc(CreateLoad(variable->getAllocatedType(), variable), getIntNTy(type.bits));
  return CreateBitCast(operand.is_negated ? CreateNot(bits) : bits, type_of(type));
}

void Machine::write(const Operand& operand, Value* value, ScalarType type, Fit fit) {
  if (operand.kind == Operand::Kind::name && operand.name == "_") {
    return;
  }
  llvm::AllocaInst* variable = fitting(operand, type, fit).variable;
  for (Register& same : operands_) {
    same.pointer = same.variable == variable ? nullptr : same.pointer;
  }
  Value* bits = CreateBitCast(value, getIntNTy(type.bits));
  CreateStore(CreateIntCast(bits, variable->getAllocatedType(), type.is_signed()), variable);
}

Value* Machine::address(const Operand& operand) {
  if (operand.kind != Operand::Kind::address) {
    throw Invalid("an operand must be an address");
  }
  const Register* base = find(operand.name);
  if (base == nullptr) {
    // The name of a variable, or a bare number.
    throw NotSimulated{};
  }
  llvm::PointerType* generic = getPtrTy(static_cast<unsigned>(AddressSpace::generic));
  Value* pointer = base->pointer != nullptr
                       ? CreateAddrSpaceCast(base->pointer, generic)
                       : CreateIntToPtr(CreateLoad(base->variable->getAllocatedType(), base->variable), generic);
  return operand.bits == 0 ? pointer : CreatePtrAdd(pointer, getInt64(operand.bits));
}

llvm::BasicBlock* Machine::new_block() {
  return llvm::BasicBlock::Create(getContext(), "", &function_, GetInsertBlock()->getNextNode());
}

void Machine::place_label(llvm::StringRef name) {
  llvm::BasicBlock* block = new_block();
  CreateBr(block);
  SetInsertPoint(block);
  if (!scopes_.back().labels.try_emplace(name, block).second) {
    throw Invalid("the label is defined twice");
  }
}

// Until its label is known, it leads to what follows it.
void Machine::jump(llvm::StringRef label) {
  llvm::BasicBlock* next = new_block();
  scopes_.back().jumps.emplace_back(label, CreateBr(next));
  SetInsertPoint(next);
}

bool Machine::close_labels() {
  std::vector<std::pair<std::string, llvm::BranchInst*>> left;
  for (Scope& scope : llvm::reverse(scopes_)) {
    llvm::append_range(scope.jumps, left);
    scope.resolve_jumps();
    scope.labels.clear();
    left = std::exchange(scope.jumps, {});
  }
  return left.empty();
}

llvm::Function& Machine::library(const llvm::Twine& name) {
  llvm::Function* function = load_from_library(name.str(), *function_.getParent());
  if (function == nullptr) {
    throw NotSimulated{};
  }
  return *function;
}

Value* Machine::call(llvm::Function& callee, llvm::ArrayRef<Value*> arguments) {
  llvm::CallInst* instruction = CreateCall(&callee, arguments);
  instruction->setCallingConv(callee.getCallingConv());
  return instruction;
}

llvm::SmallVector<Value*> Machine::read_arguments(llvm::Function& callee, Operands operands, bool is_typed) {
  expect_operands(operands, callee.arg_size());
  llvm::SmallVector<Value*> arguments;
  for (const auto& [parameter, operand] : llvm::zip(callee.args(), operands)) {
    llvm::Type* type = parameter.getType();
    arguments.push_back(type->isPointerTy() ? address(operand)
                                            : CreateBitCast(read(operand, scalar_type_of(*type, is_typed)), type));
  }
  return arguments;
}

void Machine::write_result(const Operand& operand, Value* value, bool is_typed) {
  write(operand, value, scalar_type_of(*value->getType(), is_typed));
}

}  // namespace clmimic::sim::assembly

#include "sim/compiler/lowering/translator.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace clmimic::sim {
namespace {

std::string name_of_argument(const llvm::Argument& argument) {
  const llvm::MDNode* names = argument.getParent()->getMetadata("kernel_arg_name");
  if (names != nullptr && argument.getArgNo() < names->getNumOperands()) {
    return llvm::cast<llvm::MDString>(names->getOperand(argument.getArgNo()))->getString().str();
  }
  return argument.getName().str();
}

llvm::Type* member_type(llvm::Type& aggregate, unsigned index) {
  return llvm::GetElementPtrInst::getTypeAtIndex(&aggregate, index);
}

unsigned member_count(llvm::Type& type) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type)) {
    return vector->getNumElements();
  }
  return type.isStructTy() ? type.getStructNumElements() : type.isArrayTy() ? type.getArrayNumElements() : 0;
}

}  // namespace

Translator::Translator(llvm::Function& kernel, const LoweringOptions& options)
    : kernel_(kernel),
      layout_(kernel.getParent()->getDataLayout()),
      options_(options),
      order_(kernel),
      builder_(code_, order_.shapes),
      scalars_(builder_) {}

KernelCode Translator::translate() {
  code_.wave_width = options_.wave_width;
  code_.objects.emplace_back();
  code_.files.emplace_back();
  code_.sites.emplace_back();
  for (const llvm::Argument& each : kernel_.args()) {
    code_.argument_names.push_back(name_of_argument(each));
    parts_[&each] = argument(each);
  }
  trace_pointers();
  for (BlockId id = 0; id < order_.entries.size(); ++id) {
    const auto [block, edge_to] = order_.entries[id];
    builder_.enter(id);
    if (edge_to != nullptr) {
      jump(*block, *edge_to);
      continue;
    }
    for (const llvm::PHINode& phi : block->phis()) {
      add_parameters(phi, id);
    }
    translate_block(*block);
  }
  return std::move(code_);
}

void Translator::translate_block(llvm::BasicBlock& block) {
  for (const llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
    if (instruction.isTerminator()) {
      terminate(instruction);
    } else {
      Parts parts = compute(llvm::cast<llvm::Operator>(instruction));
      parts_[&instruction] = std::move(parts);
    }
  }
}

// A pointer that stays within one object passes only its offset, so that its accesses know their allocation.
void Translator::add_parameters(const llvm::PHINode& phi, BlockId block) {
  Parts parts;
  const llvm::Value* object = only_object_of(phi);
  for (const Width width : widths_of(*phi.getType())) {
    parts.push_back(object != nullptr && parts.empty() ? allocation_of(*object) : builder_.add_parameter(block, width));
  }
  parts_[&phi] = parts;
}

void Translator::jump(const llvm::BasicBlock& from, const llvm::BasicBlock& to) {
  Instruction jump{.opcode = Opcode::jump, .site = site_of(*from.getTerminator()), .targets = {order_.ids.at(&to)}};
  for (const llvm::PHINode& phi : to.phis()) {
    const Parts parts = parts_of(phi.getIncomingValueForBlock(&from));
    const bool keeps_allocation = only_object_of(phi) != nullptr;
    jump.operands.insert(jump.operands.end(), parts.begin() + (keeps_allocation ? 1 : 0), parts.end());
  }
  builder_.emit(std::move(jump));
}

void Translator::terminate(const llvm::Instruction& terminator) {
  const llvm::BasicBlock& block = *terminator.getParent();
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator);
  if (llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(terminator)) {
    builder_.emit({.opcode = Opcode::exit});
  } else if (branch == nullptr) {
    refuse(llvm::Twine("the instruction ") + terminator.getOpcodeName());
  } else if (branch->isUnconditional()) {
    jump(block, *branch->getSuccessor(0));
  } else {
    builder_.emit({.opcode = Opcode::branch,
                   .is_incidental = is_incidental(terminator),
                   .site = site_of(terminator),
                   .targets = {order_.branch_target(block, *branch->getSuccessor(0)),
                               order_.branch_target(block, *branch->getSuccessor(1))},
                   .operands = {scalar_of(branch->getCondition())}});
  }
}

llvm::SmallVector<Width, 4> Translator::widths_of(llvm::Type& type) {
  if (type.isPointerTy()) {
    return {Width::narrow, Width::wide};
  }
  if (!type.isAggregateType() && !type.isVectorTy()) {
    return {Scalars::width_for(type.getScalarSizeInBits())};
  }
  llvm::SmallVector<Width, 4> widths;
  for (unsigned index = 0; index < member_count(type); ++index) {
    widths.append(widths_of(*member_type(type, index)));
  }
  return widths;
}

std::uint32_t Translator::site_of(const llvm::Instruction& instruction) {
  const llvm::DILocation* location = instruction.getDebugLoc().get();
  if (location == nullptr) {
    return 0;
  }
  const auto [file, is_new_file] = files_.try_emplace(location->getFilename(), code_.files.size());
  if (is_new_file) {
    code_.files.push_back(location->getFilename().str());
  }
  const Site site{file->second, location->getLine(), location->getColumn()};
  const auto [known, is_new] = sites_.try_emplace(site, code_.sites.size());
  if (is_new) {
    code_.sites.push_back(site);
  }
  return known->second;
}

Translator::Parts Translator::parts_of(const llvm::Value* value) {
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(value)) {
    return constant(*known);
  }
  return parts_.at(value);
}

Translator::Parts Translator::argument(const llvm::Argument& argument) {
  llvm::Type& type = *argument.getType();
  const std::uint32_t index = argument.getArgNo();
  if (type.isPointerTy()) {
    return {allocation_of(argument), builder_.wide(0)};
  }
  if (type.isTargetExtTy() && type.getTargetExtName() != "spirv.Sampler") {
    return {builder_.narrow(index)};
  }
  if (type.isAggregateType()) {
    refuse("a kernel argument that is an aggregate in registers");
  }
  const unsigned bits = type.isTargetExtTy() ? bits_in(Width::narrow) : type.getScalarSizeInBits();
  const auto size = static_cast<std::uint8_t>((bits + 7) / 8);
  Parts parts;
  for (std::uint64_t element = 0; element < std::max(member_count(type), 1U); ++element) {
    const ValueId value =
        builder_.input({Input::Kind::argument, size, index, element * size}, Scalars::width_for(bits));
    parts.push_back(scalars_.truncate(value, bits));
  }
  return parts;
}

Translator::Parts Translator::constant(const llvm::Constant& constant) {
  Parts parts;
  if (constant.isNullValue() || llvm::isa<llvm::UndefValue>(constant)) {
    for (const Width width : widths_of(*constant.getType())) {
      parts.push_back(builder_.constant(width, 0));
    }
  } else if (const auto* integer = llvm::dyn_cast<llvm::ConstantInt>(&constant)) {
    const unsigned bits = integer->getBitWidth();
    const Width width = Scalars::width_for(bits);
    parts.push_back(builder_.constant(width, bits == 1 ? UINT32_MAX : integer->getZExtValue()));
  } else if (const auto* real = llvm::dyn_cast<llvm::ConstantFP>(&constant)) {
    const llvm::APInt bits = real->getValue().bitcastToAPInt();
    const Width width = Scalars::width_for(bits.getBitWidth());
    parts.push_back(builder_.constant(width, bits.getZExtValue()));
  } else if (llvm::isa<llvm::GlobalVariable>(constant)) {
    parts = {allocation_of(constant), builder_.wide(0)};
  } else if (const auto* expression = llvm::dyn_cast<llvm::Operator>(&constant)) {
    parts = compute(*expression);
  } else if (llvm::isa<llvm::ConstantAggregate, llvm::ConstantDataSequential>(constant)) {
    for (unsigned index = 0; index < member_count(*constant.getType()); ++index) {
      parts.append(parts_of(constant.getAggregateElement(index)));
    }
  } else {
    refuse("taking the address of a function or a label");
  }
  return parts;
}

Translator::Parts Translator::compute(const llvm::Operator& user) {
  const unsigned opcode = user.getOpcode();
  llvm::Type& scalar = *user.getType()->getScalarType();
  if (llvm::Instruction::isBinaryOp(opcode) || opcode == llvm::Instruction::FNeg) {
    Parts parts = parts_of(user.getOperand(0));
    const Parts others = parts_of(user.getOperand(user.getNumOperands() - 1));
    for (auto [a, b] : llvm::zip(parts, others)) {
      a = opcode == llvm::Instruction::FNeg ? scalars_.unary_minus(scalar, a) : scalars_.binary(opcode, scalar, a, b);
    }
    return parts;
  }
  if (llvm::Instruction::isCast(opcode)) {
    return cast(user);
  }
  switch (opcode) {
    case llvm::Instruction::ICmp:
    case llvm::Instruction::FCmp:
      return compare(llvm::cast<llvm::CmpInst>(user));
    case llvm::Instruction::Select:
      return select(user);
    case llvm::Instruction::Freeze:
      return parts_of(user.getOperand(0));
    case llvm::Instruction::ExtractElement:
    case llvm::Instruction::InsertElement:
      return element_of_vector(user);
    case llvm::Instruction::ShuffleVector:
      return shuffle(llvm::cast<llvm::ShuffleVectorInst>(user));
    case llvm::Instruction::ExtractValue:
      return member_of_aggregate(llvm::cast<llvm::Instruction>(user),
                                 llvm::cast<llvm::ExtractValueInst>(user).getIndices());
    case llvm::Instruction::InsertValue:
      return member_of_aggregate(llvm::cast<llvm::Instruction>(user),
                                 llvm::cast<llvm::InsertValueInst>(user).getIndices());
    case llvm::Instruction::Alloca:
      return {allocation_of(user), builder_.wide(0)};
    case llvm::Instruction::GetElementPtr:
      return element_pointer(llvm::cast<llvm::GEPOperator>(user));
    case llvm::Instruction::Call:
      return call(llvm::cast<llvm::CallInst>(user));
    default:
      return access_memory(llvm::cast<llvm::Instruction>(user));
  }
}

Translator::Parts Translator::compare(const llvm::CmpInst& comparison) {
  const llvm::CmpInst::Predicate predicate = comparison.getPredicate();
  llvm::Type& type = *comparison.getOperand(0)->getType();
  if (type.isPointerTy()) {
    const Pointer a = pointer_of(comparison.getOperand(0));
    const Pointer b = pointer_of(comparison.getOperand(1));
    // Offsets are signed, since a pointer may step back past the start of its object.
    return {a.allocation == b.allocation
                ? scalars_.compare(llvm::ICmpInst::getSignedPredicate(predicate), 64, a.offset, b.offset)
                : scalars_.compare(predicate, 64, address_of(a), address_of(b))};
  }
  Parts parts = parts_of(comparison.getOperand(0));
  const Parts others = parts_of(comparison.getOperand(1));
  for (auto [a, b] : llvm::zip(parts, others)) {
    a = scalars_.compare(predicate, type.getScalarSizeInBits(), a, b);
  }
  return parts;
}

Translator::Parts Translator::cast(const llvm::Operator& user) {
  llvm::Type& from = *user.getOperand(0)->getType()->getScalarType();
  llvm::Type& to = *user.getType()->getScalarType();
  Parts operand = parts_of(user.getOperand(0));
  Parts parts;
  switch (user.getOpcode()) {
    case llvm::Instruction::AddrSpaceCast:
      return operand;
    case llvm::Instruction::BitCast:
      llvm::append_range(parts, scalars_.repack(operand, from.getScalarSizeInBits(), to.getScalarSizeInBits()));
      return parts;
    case llvm::Instruction::PtrToInt:
      for (std::size_t part = 0; part < operand.size(); part += 2) {
        parts.push_back(scalars_.truncate(address_of({operand[part], operand[part + 1]}), to.getScalarSizeInBits()));
      }
      return parts;
    case llvm::Instruction::IntToPtr:
      for (const ValueId address : operand) {
        const Pointer pointer = pointer_to(address);
        parts.append({pointer.allocation, pointer.offset});
      }
      return parts;
    default:
      for (const ValueId element : operand) {
        parts.push_back(scalars_.cast(user.getOpcode(), from, to, element));
      }
      return parts;
  }
}

Translator::Parts Translator::select(const llvm::User& user) {
  const Parts conditions = parts_of(user.getOperand(0));
  const Parts if_false = parts_of(user.getOperand(2));
  Parts parts = parts_of(user.getOperand(1));
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const ValueId condition = conditions[part * conditions.size() / parts.size()];
    parts[part] = builder_.apply(Operation::select, condition, parts[part], if_false[part]);
  }
  return parts;
}

// The selections vanish when the index is a constant.
Translator::Parts Translator::element_of_vector(const llvm::User& user) {
  const bool inserts = user.getNumOperands() == 3;
  Parts vector = parts_of(user.getOperand(0));
  const std::size_t parts_each = vector.size() / member_count(*user.getOperand(0)->getType());
  Parts element = inserts ? parts_of(user.getOperand(1)) : Parts(vector.begin(), vector.begin() + parts_each);
  const ValueId index = scalar_of(user.getOperand(user.getNumOperands() - 1));
  for (std::size_t part = 0; part < vector.size(); ++part) {
    const ValueId is_it =
        builder_.apply(Operation::equal, index, builder_.constant(builder_.width_of(index), part / parts_each));
    ValueId& changed = inserts ? vector[part] : element[part % parts_each];
    changed = builder_.apply(Operation::select, is_it, inserts ? element[part % parts_each] : vector[part], changed);
  }
  return inserts ? vector : element;
}

Translator::Parts Translator::shuffle(const llvm::ShuffleVectorInst& shuffle) {
  Parts both = parts_of(shuffle.getOperand(0));
  both.append(parts_of(shuffle.getOperand(1)));
  const llvm::SmallVector<Width, 4> element = widths_of(*shuffle.getType()->getScalarType());
  Parts parts;
  for (const int source : shuffle.getShuffleMask()) {
    for (std::size_t part = 0; part < element.size(); ++part) {
      parts.push_back(source < 0 ? builder_.constant(element[part], 0) : both[source * element.size() + part]);
    }
  }
  return parts;
}

Translator::Parts Translator::member_of_aggregate(const llvm::Instruction& instruction, llvm::ArrayRef<unsigned> path) {
  llvm::Type* type = instruction.getOperand(0)->getType();
  std::size_t first = 0;
  for (const unsigned index : path) {
    for (unsigned earlier = 0; earlier < index; ++earlier) {
      first += widths_of(*member_type(*type, earlier)).size();
    }
    type = member_type(*type, index);
  }
  Parts whole = parts_of(instruction.getOperand(0));
  if (llvm::isa<llvm::ExtractValueInst>(instruction)) {
    return Parts(llvm::ArrayRef(whole).slice(first, widths_of(*type).size()));
  }
  llvm::copy(parts_of(instruction.getOperand(1)), whole.begin() + first);
  return whole;
}

}  // namespace clmimic::sim

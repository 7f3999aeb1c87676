// The translator's pointers and accesses.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/lowering/guards.hpp"
#include "sim/compiler/lowering/lowering.hpp"
#include "sim/compiler/lowering/translator.hpp"

namespace clmimic::sim {
namespace {

AtomicOperation atomic_operation(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Xchg:
      return AtomicOperation::exchange;
    case llvm::AtomicRMWInst::Add:
      return AtomicOperation::add;
    case llvm::AtomicRMWInst::Sub:
      return AtomicOperation::subtract;
    case llvm::AtomicRMWInst::And:
      return AtomicOperation::bit_and;
    case llvm::AtomicRMWInst::Or:
      return AtomicOperation::bit_or;
    case llvm::AtomicRMWInst::Xor:
      return AtomicOperation::bit_xor;
    case llvm::AtomicRMWInst::Min:
      return AtomicOperation::signed_min;
    case llvm::AtomicRMWInst::Max:
      return AtomicOperation::signed_max;
    case llvm::AtomicRMWInst::UMin:
      return AtomicOperation::unsigned_min;
    case llvm::AtomicRMWInst::UMax:
      return AtomicOperation::unsigned_max;
    default:
      refuse("the atomic operation " + llvm::AtomicRMWInst::getOperationName(operation));
  }
}

AddressSpace space_of(const llvm::Value& pointer) {
  const unsigned number = pointer.getType()->getPointerAddressSpace();
  return static_cast<AddressSpace>(std::min(number, static_cast<unsigned>(AddressSpace::generic)));
}

std::uint8_t alignment_of(const llvm::Instruction& access, std::uint64_t element_bytes) {
  constexpr std::uint64_t greatest = 128;
  const std::uint64_t alignment = llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)
                                      ? llvm::getLoadStoreAlignment(const_cast<llvm::Instruction*>(&access)).value()
                                      : element_bytes;
  return static_cast<std::uint8_t>(std::min(alignment, greatest));
}

struct Member {
  llvm::Type* type;
  std::uint64_t offset;
};

std::vector<Member> members_of(llvm::Type& aggregate, const llvm::DataLayout& layout) {
  std::vector<Member> members;
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(&aggregate)) {
    for (unsigned index = 0; index < structure->getNumElements(); ++index) {
      members.push_back({structure->getElementType(index), layout.getStructLayout(structure)->getElementOffset(index)});
    }
    return members;
  }
  llvm::Type* element = aggregate.getArrayElementType();
  for (std::uint64_t index = 0; index < aggregate.getArrayNumElements(); ++index) {
    members.push_back({element, index * layout.getTypeAllocSize(element)});
  }
  return members;
}

// How a number, a pointer or a vector of them is moved: as elements of 1, 2, 4 or 8 bytes.
struct Storage {
  Storage(llvm::Type& type, const llvm::DataLayout& layout)
      : value_bytes(layout.getTypeStoreSize(type.getScalarType())),
        element_bytes(std::min<std::uint64_t>(value_bytes & -value_bytes, sizeof(std::uint64_t))),
        elements(layout.getTypeStoreSize(&type) / element_bytes) {}

  [[nodiscard]] unsigned value_bits() const { return static_cast<unsigned>(8 * value_bytes); }
  [[nodiscard]] unsigned element_bits() const { return static_cast<unsigned>(8 * element_bytes); }

  std::uint64_t value_bytes;
  std::uint64_t element_bytes;
  std::uint64_t elements;
};

// Clang names a variable in local memory "kernel.variable", and inlining adds ".i" to a private one.
std::string source_name(const llvm::Value& variable) {
  const auto [before, after] = variable.getName().split('.');
  return (llvm::isa<llvm::GlobalVariable>(variable) && !after.empty() ? after.split('.').first : before).str();
}

}  // namespace

const llvm::Value* Translator::only_object_of(const llvm::Value& pointer) const {
  if (!pointer.getType()->isPointerTy()) {
    return nullptr;
  }
  const llvm::Value* base = llvm::isa<llvm::Constant>(pointer) ? llvm::getUnderlyingObject(&pointer) : &pointer;
  return llvm::isa<llvm::Argument, llvm::AllocaInst, llvm::GlobalVariable>(base) ? base : origins_.lookup(base);
}

// A pointer that is undefined, or comes round a loop and has not been traced yet, agrees with any other.
void Translator::trace_pointers() {
  const auto trace = [&](const llvm::Instruction& pointer) {
    if (guarded_value(pointer) == nullptr &&
        !llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(pointer)) {
      return origins_.try_emplace(&pointer, nullptr).second;
    }
    bool has_changed = false;
    for (const llvm::Value* source : pointer.operand_values()) {
      if (source->getType()->isPointerTy() && !llvm::isa<llvm::UndefValue, llvm::Function>(source) &&
          !unset_variable_in(*source) && (!llvm::isa<llvm::Instruction>(source) || origins_.contains(source))) {
        const llvm::Value* object = only_object_of(*source);
        const auto [known, is_new] = origins_.try_emplace(&pointer, object);
        has_changed |= is_new || (known->second != object && std::exchange(known->second, nullptr) != nullptr);
      }
    }
    return has_changed;
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const BlockOrder::Entry& entry : order_.entries) {
      for (const llvm::Instruction& instruction : *entry.block) {
        has_changed |= instruction.getType()->isPointerTy() && trace(instruction);
      }
    }
  }
}

Translator::Pointer Translator::pointer_of(const llvm::Value* value) {
  const Parts parts = parts_of(value);
  return {parts[0], parts[1]};
}

ValueId Translator::add_object(const void* key, MemoryObject object) {
  const auto [known, is_new] = objects_.try_emplace(key, code_.objects.size());
  if (is_new) {
    code_.objects.push_back(std::move(object));
  }
  return builder_.narrow(known->second);
}

ValueId Translator::allocation_of(const llvm::Value& object) {
  using Kind = MemoryObject::Kind;
  const AddressSpace space = space_of(object);
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(&object)) {
    const unsigned index = argument->getArgNo();
    return add_object(&object, {.kind = Kind::argument,
                                .space = argument->hasByValAttr() ? AddressSpace::constant : space,
                                .index = index,
                                .name = code_.argument_names[index]});
  }
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    const std::optional<llvm::TypeSize> size = variable->getAllocationSize(layout_);
    if (!size) {
      refuse("private memory whose size is not a constant");
    }
    const void* original = variable->getMetadata(original_variable_metadata);
    return add_object(original != nullptr ? original : &object,
                      {Kind::private_variable, space, 0, *size, variable->getAlign().value(), source_name(object)});
  }
  const auto& variable = llvm::cast<llvm::GlobalVariable>(object);
  if (space == AddressSpace::local) {
    return add_object(&object, {Kind::local_variable, space, 0, layout_.getTypeAllocSize(variable.getValueType()),
                                layout_.getPreferredAlign(&variable).value(), source_name(object)});
  }
  const llvm::MDNode* index = variable.getMetadata(variable_index_metadata);
  if (index == nullptr) {
    refuse("the variable '" + variable.getName() + "', which is not defined in global or constant memory");
  }
  const std::uint64_t number = llvm::mdconst::extract<llvm::ConstantInt>(index->getOperand(0))->getZExtValue();
  return add_object(&object, {.kind = Kind::variable,
                              .space = space,
                              .index = static_cast<std::uint32_t>(number),
                              .name = source_name(object)});
}

ValueId Translator::address_of(Pointer pointer) {
  if (builder_.constant_in(pointer.allocation) == null_allocation) {
    return pointer.offset;
  }
  const ValueId base = builder_.pure({.opcode = Opcode::address_of, .operands = {pointer.allocation}}, Width::wide);
  return builder_.apply(Operation::add, base, pointer.offset);
}

Translator::Pointer Translator::pointer_to(ValueId address) {
  address = builder_.resize(address, Width::wide);
  const ValueId allocation = builder_.pure({.opcode = Opcode::find_allocation, .operands = {address}}, Width::narrow);
  return {allocation, builder_.apply(Operation::subtract, address, address_of({allocation, builder_.wide(0)}))};
}

Translator::Parts Translator::element_pointer(const llvm::GEPOperator& step) {
  if (step.getType()->isVectorTy()) {
    refuse("arithmetic on vectors of pointers");
  }
  auto [allocation, offset] = pointer_of(step.getPointerOperand());
  for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index) {
    ValueId distance = no_value;
    if (llvm::StructType* structure = index.getStructTypeOrNull()) {
      const auto field = static_cast<unsigned>(llvm::cast<llvm::ConstantInt>(index.getOperand())->getZExtValue());
      distance = builder_.wide(layout_.getStructLayout(structure)->getElementOffset(field));
    } else {
      const unsigned bits = index.getOperand()->getType()->getScalarSizeInBits();
      distance =
          builder_.apply(Operation::multiply, scalars_.extend_sign(scalar_of(index.getOperand()), bits, Width::wide),
                         builder_.wide(index.getSequentialElementStride(layout_)));
    }
    offset = builder_.apply(Operation::add, offset, distance);
  }
  return {allocation, offset};
}

Instruction Translator::access(Opcode opcode, const llvm::Instruction& source, const llvm::Value& pointer,
                               std::uint64_t element_bytes, std::uint64_t displacement) {
  const auto [allocation, offset] = pointer_of(&pointer);
  const std::optional<std::uint64_t> object = builder_.constant_in(allocation);
  return {.opcode = opcode,
          .width = element_bytes == sizeof(std::uint64_t) ? Width::wide : Width::narrow,
          .element_bytes = static_cast<std::uint8_t>(element_bytes),
          .space = object ? code_.objects[*object].space : space_of(pointer),
          .is_volatile = is_volatile_in_source(source),
          .alignment = displacement == 0 ? alignment_of(source, element_bytes) : std::uint8_t{1},
          .is_incidental = is_incidental(source),
          .site = site_of(source),
          .operands = {allocation, builder_.apply(Operation::add, offset, builder_.wide(displacement))}};
}

Translator::Parts Translator::load(const llvm::LoadInst& load, llvm::Type& type, std::uint64_t displacement) {
  Parts parts;
  if (type.isAggregateType()) {
    for (const Member& member : members_of(type, layout_)) {
      parts.append(this->load(load, *member.type, displacement + member.offset));
    }
    return parts;
  }
  const Storage storage(type, layout_);
  std::vector<ValueId> elements;
  while (elements.size() < storage.elements) {
    const Instruction piece = access(Opcode::load, load, *load.getPointerOperand(), storage.element_bytes,
                                     displacement + elements.size() * storage.element_bytes);
    const std::size_t count = std::min(max_access_elements, storage.elements - elements.size());
    for (const ValueId element : builder_.emit(piece, count, piece.width)) {
      builder_.promise_at_most(elements.emplace_back(element), UINT64_MAX >> (64 - storage.element_bits()));
    }
  }
  for (const ValueId value : scalars_.repack(elements, storage.element_bits(), storage.value_bits())) {
    if (type.isPtrOrPtrVectorTy()) {
      const Pointer pointer = pointer_to(value);
      parts.append({pointer.allocation, pointer.offset});
    } else {
      parts.push_back(scalars_.truncate(value, type.isTargetExtTy() ? 32 : type.getScalarSizeInBits()));
    }
  }
  return parts;
}

// Takes what it stores from the front of `parts`.
void Translator::store(const llvm::StoreInst& store, llvm::Type& type, std::uint64_t displacement,
                       llvm::ArrayRef<ValueId>& parts) {
  if (type.isAggregateType()) {
    for (const Member& member : members_of(type, layout_)) {
      this->store(store, *member.type, displacement + member.offset, parts);
    }
    return;
  }
  const Storage storage(type, layout_);
  const bool is_pointer = type.isPtrOrPtrVectorTy();
  std::vector<ValueId> values;
  while (values.size() * storage.value_bytes < storage.elements * storage.element_bytes) {
    const ValueId value = is_pointer ? address_of({parts[0], parts[1]}) : parts[0];
    values.push_back(builder_.resize(value, Scalars::width_for(storage.value_bits())));
    parts = parts.drop_front(is_pointer ? 2 : 1);
  }
  const std::vector<ValueId> elements = scalars_.repack(values, storage.value_bits(), storage.element_bits());
  for (std::size_t first = 0; first < elements.size(); first += max_access_elements) {
    Instruction piece = access(Opcode::store, store, *store.getPointerOperand(), storage.element_bytes,
                               displacement + first * storage.element_bytes);
    piece.detail = member_bytes_of(store, displacement + first * storage.element_bytes, piece.element_bytes);
    llvm::append_range(piece.operands, llvm::ArrayRef(elements).drop_front(first).take_front(max_access_elements));
    builder_.emit(std::move(piece));
  }
}

Translator::Parts Translator::atomic(const llvm::Instruction& source, const llvm::Value& pointer,
                                     AtomicOperation operation, llvm::Type& type, const llvm::Value* value,
                                     const llvm::Value* expected) {
  const unsigned bits = type.getPrimitiveSizeInBits();
  if (bits != bits_in(Width::narrow) && bits != bits_in(Width::wide)) {
    refuse("atomics on anything but numbers of 32 and 64 bits");
  }
  Instruction instruction = access(Opcode::atomic, source, pointer, bits / 8, 0);
  instruction.variant = static_cast<std::uint8_t>(operation);
  for (const llvm::Value* operand : {value, expected}) {
    instruction.operands.push_back(operand != nullptr ? scalar_of(operand) : builder_.constant(instruction.width, 0));
  }
  Parts parts{builder_.emit(instruction, 1, instruction.width).front()};
  if (expected != nullptr) {
    parts.push_back(builder_.apply(Operation::equal, parts.front(), scalar_of(expected)));
  }
  return parts;
}

// A pointer is null, and only its offset is unset.
Translator::Parts Translator::unset_value(const llvm::LoadInst& load, const UnsetVariable& variable) {
  const auto [known, is_new] =
      unset_variables_.try_emplace({variable.name, variable.is_aggregate}, code_.unset_names.size());
  if (is_new) {
    code_.unset_names.push_back(variable.name.str());
  }
  llvm::Type& type = *load.getType();
  const auto size = static_cast<std::uint8_t>(type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy()
                                                  ? (type.getScalarSizeInBits() + 7) / 8
                                                  : sizeof(std::uint64_t));
  Parts parts = parts_of(junk_of(type, llvm::any_of(load.users(), llvm::IsaPred<llvm::PHINode>)));
  for (ValueId& part : llvm::drop_begin(parts, type.isPointerTy() ? 1 : 0)) {
    part = builder_.input({.kind = Input::Kind::unset,
                           .size = size,
                           .index = known->second,
                           .bits = builder_.constant_in(part).value_or(0),
                           .may_be_padding = variable.is_aggregate},
                          builder_.width_of(part));
  }
  return parts;
}

Translator::Parts Translator::access_memory(const llvm::Instruction& instruction) {
  if (const std::optional<UnsetVariable> variable = unset_variable_in(instruction)) {
    return unset_value(llvm::cast<llvm::LoadInst>(instruction), *variable);
  }
  if (const auto* read = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return read->isAtomic()
               ? atomic(*read, *read->getPointerOperand(), AtomicOperation::load, *read->getType(), nullptr)
               : load(*read, *read->getType(), 0);
  }
  if (const auto* write = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const llvm::Value* value = write->getValueOperand();
    if (write->isAtomic()) {
      return atomic(*write, *write->getPointerOperand(), AtomicOperation::exchange, *value->getType(), value);
    }
    const Parts parts = parts_of(value);
    llvm::ArrayRef<ValueId> rest = parts;
    store(*write, *value->getType(), 0, rest);
    return {};
  }
  if (const auto* change = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    return atomic(*change, *change->getPointerOperand(), atomic_operation(change->getOperation()), *change->getType(),
                  change->getValOperand());
  }
  if (const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    return atomic(*swap, *swap->getPointerOperand(), AtomicOperation::compare_exchange,
                  *swap->getNewValOperand()->getType(), swap->getNewValOperand(), swap->getCompareOperand());
  }
  if (!llvm::isa<llvm::FenceInst>(instruction)) {
    refuse(llvm::Twine("the instruction ") + instruction.getOpcodeName());
  }
  order_memory(Opcode::fence, strongest_fence, instruction);
  return {};
}

}  // namespace clmimic::sim

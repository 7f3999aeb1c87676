// Turns one prepared function into KernelCode. Values and control flow are in translator.cpp, pointers and accesses
// in memory.cpp, and calls in calls.cpp.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "sim/compiler/lowering/block_order.hpp"
#include "sim/compiler/lowering/scalars.hpp"
#include "sim/compiler/lowering/unset_values.hpp"
#include "sim/program/lowering_options.hpp"

namespace clmimic::sim {

class Translator {
 public:
  // See BlockOrder for the shape that the kernel must have. It calls only what the lowering knows.
  Translator(llvm::Function& kernel, const LoweringOptions& options);

  KernelCode translate();

 private:
  // The scalars of an LLVM value, in memory order. A pointer has two, and an image, a sampler or an event one.
  using Parts = llvm::SmallVector<ValueId, 4>;

  struct Pointer {
    ValueId allocation;
    ValueId offset;
  };

  void translate_block(llvm::BasicBlock& block);
  void add_parameters(const llvm::PHINode& phi, BlockId block);
  void jump(const llvm::BasicBlock& from, const llvm::BasicBlock& to);
  void terminate(const llvm::Instruction& terminator);
  Parts parts_of(const llvm::Value* value);
  ValueId scalar_of(const llvm::Value* value) { return parts_of(value).front(); }
  Parts argument(const llvm::Argument& argument);
  Parts constant(const llvm::Constant& constant);
  Parts compute(const llvm::Operator& user);
  Parts compare(const llvm::CmpInst& comparison);
  Parts cast(const llvm::Operator& user);
  Parts select(const llvm::User& user);
  Parts element_of_vector(const llvm::User& user);
  Parts shuffle(const llvm::ShuffleVectorInst& shuffle);
  Parts member_of_aggregate(const llvm::Instruction& instruction, llvm::ArrayRef<unsigned> path);
  static llvm::SmallVector<Width, 4> widths_of(llvm::Type& type);
  std::uint32_t site_of(const llvm::Instruction& instruction);

  void trace_pointers();
  // The one variable or argument that a pointer can point into, whichever way the kernel goes, or null.
  [[nodiscard]] const llvm::Value* only_object_of(const llvm::Value& pointer) const;
  Pointer pointer_of(const llvm::Value* value);
  ValueId allocation_of(const llvm::Value& object);
  ValueId add_object(const void* key, MemoryObject object);
  ValueId address_of(Pointer pointer);
  Pointer pointer_to(ValueId address);
  Parts element_pointer(const llvm::GEPOperator& step);
  Instruction access(Opcode opcode, const llvm::Instruction& source, const llvm::Value& pointer,
                     std::uint64_t element_bytes, std::uint64_t displacement);
  Parts load(const llvm::LoadInst& load, llvm::Type& type, std::uint64_t displacement);
  void store(const llvm::StoreInst& store, llvm::Type& type, std::uint64_t displacement,
             llvm::ArrayRef<ValueId>& parts);
  Parts atomic(const llvm::Instruction& source, const llvm::Value& pointer, AtomicOperation operation, llvm::Type& type,
               const llvm::Value* value, const llvm::Value* expected = nullptr);
  Parts unset_value(const llvm::LoadInst& load, const UnsetVariable& variable);
  Parts access_memory(const llvm::Instruction& instruction);

  Parts call(const llvm::CallInst& call);
  Parts intrinsic(const llvm::CallInst& call);
  void order_memory(Opcode opcode, std::uint32_t flags, const llvm::Instruction& source);
  Parts primitive(const llvm::CallInst& call, std::string_view name);
  Parts image_primitive(const llvm::CallInst& call, std::string_view name);
  Parts printf(const llvm::CallInst& call);
  ValueId work_item_function(const llvm::CallInst& call, std::string_view name);
  ValueId in_dimension(std::string_view name, std::uint32_t dimension);
  ValueId range_input(Input::Kind kind, std::uint32_t dimension);

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  LoweringOptions options_;
  KernelCode code_;
  BlockOrder order_;
  CodeBuilder builder_;
  Scalars scalars_;
  llvm::DenseMap<const llvm::Value*, Parts> parts_;
  // For each pointer that has been traced: its only object, or null if it has several or an unknown one.
  llvm::DenseMap<const llvm::Value*, const llvm::Value*> origins_;
  llvm::DenseMap<const void*, std::uint32_t> objects_;
  llvm::StringMap<std::uint32_t> files_;
  std::map<Site, std::uint32_t> sites_;
  std::map<std::pair<llvm::StringRef, bool>, std::uint32_t> unset_variables_;
};

// Whether it is a function that Translator::call knows.
bool is_translatable_call(const llvm::Function& callee);

}  // namespace clmimic::sim

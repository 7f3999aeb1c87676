// What each kernel of a module can reach, and whether the simulator can run that.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>

#include <string>
#include <unordered_map>

#include "sim/program/protocol.hpp"

namespace clmimic::sim {

// Null for inline assembly and for a call through a pointer. The types of the call and the function may differ.
llvm::Function* callee_of(const llvm::CallBase& call);

class CallGraph {
 public:
  // Errors are added to the outcome's reasons, each once.
  CallGraph(llvm::Module& module, const Treatments& treatments, Outcome& outcome);

  struct Footprint {
    std::uint64_t local_bytes = 0;
    std::uint64_t private_bytes = 0;
  };

  // Logs what is undefined, recursive or not simulated among the things that the kernel can reach.
  Footprint examine(llvm::Function& kernel);
  // Only logs.
  void visit(llvm::Function& function);

  // Among the functions that were examined, the sets whose members can all reach one another.
  [[nodiscard]] std::vector<std::vector<llvm::Function*>> cycles() const;

  [[nodiscard]] bool has_errors() const { return has_errors_; }

 private:
  struct Node {
    bool is_being_visited = false;
    bool is_visited = false;
    // Those with a body.
    llvm::SmallSetVector<llvm::Function*, 4> callees;
    // The local variables that it names, and the variables that nothing defines, each with one of its uses.
    llvm::SmallVector<std::pair<const llvm::GlobalVariable*, const llvm::Instruction*>, 2> variables;
    std::uint64_t private_bytes = 0;
  };

  void note_uses(const llvm::GlobalVariable& variable, const llvm::Value& value);
  void visit_call(llvm::CallBase& call, Node& caller);
  void check_recursion(llvm::Function& callee, const llvm::CallBase& call);
  [[nodiscard]] llvm::SetVector<llvm::Function*> reached_from(llvm::Function& function) const;
  void check_declaration(const llvm::Function& callee, const llvm::CallBase& call);
  void refuse(const llvm::Instruction& place, std::string_view reason);

  const llvm::DataLayout& layout_;
  const Treatments& treatments_;
  Outcome& outcome_;
  // At least one function of each cycle.
  llvm::SetVector<llvm::Function*> recursive_;
  bool has_errors_ = false;
  std::unordered_map<const llvm::Function*, Node> nodes_;
};

}  // namespace clmimic::sim

#include "sim/compiler/call_graph.hpp"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

#include "sim/compiler/builtins/builtins.hpp"
#include "sim/compiler/lowering/lowering.hpp"
#include "sim/compiler/primitives.hpp"
#include "sim/program/address_space.hpp"

namespace clmimic::sim {
namespace {

bool is_local(const llvm::GlobalVariable& variable) {
  return variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::local);
}

std::string name_of(const llvm::Function& function) { return llvm::demangle(function.getName()); }

std::string why_undefined(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  if (name.starts_with("__") && name.contains("_pipe")) {
    return "pipes are not simulated";
  }
  for (const llvm::StringRef part : {"__enqueue_kernel", "__get_kernel_", "get_default_queue", "ocl_clkevent"}) {
    if (name.contains(part)) {
      return "enqueueing from the device is not simulated";
    }
  }
  return fmt::format("undefined function '{}'", name_of(function));
}

// Whether an optimiser would make a loop of it.
bool is_tail_recursion(const llvm::Function& callee, const llvm::CallBase& call) {
  const auto is_own_use = [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction != nullptr && instruction->getFunction() == &callee;
  };
  const auto has_effect = [](const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    return store != nullptr ? !llvm::isa<llvm::AllocaInst>(store->getPointerOperand())
                            : instruction.mayHaveSideEffects();
  };
  return call.getFunction() == &callee && llvm::count_if(callee.users(), is_own_use) == 1 &&
         std::none_of(std::next(call.getIterator()), call.getParent()->end(), has_effect);
}

}  // namespace

llvm::Function* callee_of(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

CallGraph::CallGraph(llvm::Module& module, const Treatments& treatments, Outcome& outcome)
    : layout_(module.getDataLayout()), treatments_(treatments), outcome_(outcome) {
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (is_local(variable) || variable.isDeclaration()) {
      note_uses(variable, variable);
    }
  }
}

void CallGraph::note_uses(const llvm::GlobalVariable& variable, const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      auto& variables = nodes_[instruction->getFunction()].variables;
      if (variables.empty() || variables.back().first != &variable) {
        variables.emplace_back(&variable, instruction);
      }
    } else if (!llvm::isa<llvm::GlobalValue>(user)) {
      note_uses(variable, *user);
    }
  }
}

CallGraph::Footprint CallGraph::examine(llvm::Function& kernel) {
  visit(kernel);

  Footprint footprint;
  llvm::SmallPtrSet<const llvm::GlobalVariable*, 8> counted;
  for (const llvm::Function* function : reached_from(kernel)) {
    const Node& node = nodes_[function];
    footprint.private_bytes += node.private_bytes;
    for (const auto& [variable, use] : node.variables) {
      if (is_local(*variable) && counted.insert(variable).second) {
        footprint.local_bytes += layout_.getTypeAllocSize(variable->getValueType());
      }
    }
  }
  return footprint;
}

llvm::SetVector<llvm::Function*> CallGraph::reached_from(llvm::Function& function) const {
  llvm::SetVector<llvm::Function*> reached;
  reached.insert(&function);
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Node& node = nodes_.at(reached[next]);
    reached.insert(node.callees.begin(), node.callees.end());
  }
  return reached;
}

std::vector<std::vector<llvm::Function*>> CallGraph::cycles() const {
  std::vector<std::vector<llvm::Function*>> cycles;
  for (llvm::Function* member : recursive_) {
    if (llvm::none_of(cycles, [&](const auto& cycle) { return llvm::is_contained(cycle, member); })) {
      llvm::copy_if(reached_from(*member), std::back_inserter(cycles.emplace_back()),
                    [&](llvm::Function* other) { return reached_from(*other).contains(member); });
    }
  }
  return cycles;
}

void CallGraph::visit(llvm::Function& function) {
  Node& node = nodes_[&function];
  if (std::exchange(node.is_visited, true)) {
    return;
  }
  for (const auto& [variable, use] : node.variables) {
    if (variable->isDeclaration() && !treatments_.allows(Construct::undefined_variable)) {
      refuse(*use, fmt::format("undefined variable '{}'", variable->getName().str()));
    }
  }
  node.is_being_visited = true;
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
        visit_call(*call, node);
      } else if (const auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
                 slot != nullptr && slot->getAllocatedType()->isAggregateType()) {
        node.private_bytes += layout_.getTypeAllocSize(slot->getAllocatedType());
      }
    }
  }
  node.is_being_visited = false;
}

void CallGraph::visit_call(llvm::CallBase& call, Node& caller) {
  if (call.isInlineAsm()) {
    refuse(call, "inline assembly is not supported");
    return;
  }
  llvm::Function* callee = callee_of(call);
  if (callee == nullptr) {
    refuse(call, "calls through pointers are not supported");
    return;
  }
  if (callee->getFunctionType() != call.getFunctionType()) {
    refuse(call, fmt::format("'{}' is declared with one type and defined with another", name_of(*callee)));
    return;
  }
  // The caller's object may not have known the function to be a kernel, and LLVM takes a call with the wrong
  // convention to be unreachable.
  call.setCallingConv(callee->getCallingConv());

  if (const auto [marker, error] = callee->getName().split('.'); std::string_view(marker) == primitives::invalid) {
    refuse(call, error);
  } else if (callee->isDeclaration()) {
    check_declaration(*callee, call);
  } else {
    if (nodes_[callee].is_being_visited) {
      check_recursion(*callee, call);
    }
    caller.callees.insert(callee);
    visit(*callee);
  }
}

void CallGraph::check_recursion(llvm::Function& callee, const llvm::CallBase& call) {
  const bool is_allowed = treatments_.allows(Construct::recursion) ||
                          (treatments_.allows(Construct::tail_recursion) && is_tail_recursion(callee, call));
  const bool is_kernel = callee.getCallingConv() == llvm::CallingConv::SPIR_KERNEL;
  if (!is_allowed || (is_kernel && treatments_.refuses(Construct::recursive_kernel))) {
    refuse(call, fmt::format("recursive call to '{}'; OpenCL C has no recursion", name_of(callee)));
  }
  // Every measured compiler makes a loop of a tail recursion.
  const llvm::DILocation* place = call.getDebugLoc().get();
  if (is_allowed && place != nullptr && !is_tail_recursion(callee, call) &&
      std::ranges::count(outcome_.leniencies, Leniency::Kind::recursion, &Leniency::kind) == 0) {
    outcome_.leniencies.push_back(
        {Leniency::Kind::recursion, place->getFilename().str(), place->getLine(), place->getColumn()});
  }
  recursive_.insert(&callee);
}

void CallGraph::check_declaration(const llvm::Function& callee, const llvm::CallBase& call) {
  if (!std::exchange(nodes_[&callee].is_visited, true) && !is_known_to_lowering(callee) && !is_builtin(callee)) {
    refuse(call, why_undefined(callee));
    if (outcome_.undefined_name.empty()) {
      outcome_.undefined_name = name_of(callee);
    }
  }
}

void CallGraph::refuse(const llvm::Instruction& place, std::string_view reason) {
  if (const llvm::DILocation* location = place.getDebugLoc().get()) {
    outcome_.reasons +=
        fmt::format("{}:{}:{}: ", location->getFilename().str(), location->getLine(), location->getColumn());
  }
  outcome_.reasons += fmt::format("error: {}\n", reason);
  has_errors_ = true;
}

}  // namespace clmimic::sim

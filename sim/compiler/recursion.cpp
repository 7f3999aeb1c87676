#include "sim/compiler/recursion.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/compiler/call_graph.hpp"

namespace clmimic::sim {
namespace {

// The stack is as deep as these allow.
constexpr std::uint64_t stack_bytes = 65536;
constexpr std::uint64_t least_depth = 16;
constexpr std::uint64_t greatest_depth = 1024;

// A call within the cycle. Its block still falls through to the one that takes the result.
struct CallSite {
  llvm::BranchInst* jump;
  llvm::Function* callee;
};

// Arguments and results travel in a mailbox, a structure with a field for each. Every other value that outlives a
// block becomes a variable, and every variable an array with an element for each level of the stack.
class Loop {
 public:
  explicit Loop(llvm::ArrayRef<llvm::Function*> cycle) : cycle_(cycle), builder_(cycle.front()->getContext()) {
    std::vector<llvm::Type*> fields;
    for (llvm::Function* function : cycle) {
      first_fields_[function] = fields.size();
      fields.push_back(function->getReturnType()->isVoidTy() ? builder_.getInt32Ty() : function->getReturnType());
      llvm::append_range(fields, function->getFunctionType()->params());
    }
    mailbox_type_ = llvm::StructType::get(builder_.getContext(), fields);
    auto* type = llvm::FunctionType::get(builder_.getVoidTy(), {builder_.getInt32Ty(), builder_.getPtrTy()}, false);
    loop_ = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, cycle.front()->getName() + ".loop",
                                   cycle.front()->getParent());
    start_ = new_block();
  }

  void build() {
    for (llvm::Function* function : cycle_) {
      receive_arguments(*function);
      cut_at_calls(*function);
      keep_values_in_variables(*function);
      bodies_[function] = &function->getEntryBlock();
      take_body(*function);
      write_wrapper(*function);
    }
    make_stack();
    connect();
  }

 private:
  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(builder_.getContext(), "", loop_); }
  [[nodiscard]] llvm::Value* mailbox() const { return loop_->getArg(1); }

  llvm::Value* result_field(llvm::Value* box, llvm::Function* function) {
    return builder_.CreateStructGEP(mailbox_type_, box, first_fields_[function]);
  }
  llvm::Value* argument_field(llvm::Value* box, llvm::Function* function, unsigned index) {
    return builder_.CreateStructGEP(mailbox_type_, box, first_fields_[function] + 1 + index);
  }

  void receive_arguments(llvm::Function& function) {
    builder_.SetInsertPoint(&function.getEntryBlock().front());
    for (llvm::Argument& argument : function.args()) {
      llvm::Value* value =
          builder_.CreateLoad(argument.getType(), argument_field(mailbox(), &function, argument.getArgNo()));
      if (llvm::Type* structure = argument.getParamByValType()) {
        llvm::AllocaInst* copy = builder_.CreateAlloca(structure, nullptr, argument.getName());
        builder_.CreateMemCpy(copy, copy->getAlign(), value, argument.getParamAlign(),
                              function.getDataLayout().getTypeAllocSize(structure));
        value = copy;
      }
      argument.replaceAllUsesWith(value);
    }
  }

  void cut_at_calls(llvm::Function& function) {
    std::vector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && llvm::is_contained(cycle_, callee_of(*call))) {
        calls.push_back(call);
      }
    }
    for (llvm::CallBase* call : calls) {
      llvm::Function* callee = callee_of(*call);
      builder_.SetInsertPoint(call);
      for (unsigned index = 0; index < callee->arg_size(); ++index) {
        builder_.CreateStore(call->getArgOperand(index), argument_field(mailbox(), callee, index));
      }
      llvm::BasicBlock* before = call->getParent();
      before->splitBasicBlock(call);
      sites_.push_back({llvm::cast<llvm::BranchInst>(before->getTerminator()), callee});
      if (!call->getType()->isVoidTy()) {
        builder_.SetInsertPoint(call);
        call->replaceAllUsesWith(builder_.CreateLoad(call->getType(), result_field(mailbox(), callee)));
      }
      call->eraseFromParent();
    }
  }

  static void keep_values_in_variables(llvm::Function& function) {
    std::vector<llvm::PHINode*> joins;
    std::vector<llvm::Instruction*> lasting;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::AllocaInst>(instruction) && instruction.isUsedOutsideOfBlock(instruction.getParent())) {
        lasting.push_back(&instruction);
      }
      if (auto* join = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
        joins.push_back(join);
      }
    }
    for (llvm::Instruction* value : lasting) {
      llvm::DemoteRegToStack(*value);
    }
    for (llvm::PHINode* join : joins) {
      llvm::DemotePHIToStack(join);
    }
  }

  void take_body(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
        variables_.push_back(variable);
      } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
        if (exit->getReturnValue() != nullptr) {
          builder_.SetInsertPoint(exit);
          builder_.CreateStore(exit->getReturnValue(), result_field(mailbox(), &function));
        }
        exits_.push_back(exit);
      }
    }
    loop_->splice(loop_->end(), &function);
  }

  void write_wrapper(llvm::Function& function) {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", &function));
    builder_.SetCurrentDebugLocation({});
    llvm::Value* box = builder_.CreateAlloca(mailbox_type_, nullptr, "arguments");
    for (llvm::Argument& argument : function.args()) {
      builder_.CreateStore(&argument, argument_field(box, &function, argument.getArgNo()));
    }
    builder_.CreateCall(loop_, {builder_.getInt32(first_fields_[&function]), box});
    llvm::Type* result = function.getReturnType();
    builder_.CreateRet(result->isVoidTy() ? nullptr : builder_.CreateLoad(result, result_field(box, &function)));
  }

  llvm::Value* level() { return builder_.CreateLoad(builder_.getInt32Ty(), level_); }
  llvm::Value* element(llvm::AllocaInst* array, llvm::Value* index) {
    return builder_.CreateGEP(array->getAllocatedType(), array, {builder_.getInt32(0), index});
  }
  llvm::AllocaInst* new_array(llvm::Type* type, const llvm::Twine& name) {
    builder_.SetInsertPoint(start_);
    return builder_.CreateAlloca(llvm::ArrayType::get(type, depth_), nullptr, name);
  }

  void make_stack() {
    std::uint64_t frame = 1;
    for (const llvm::AllocaInst* variable : variables_) {
      frame += loop_->getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    }
    depth_ = std::clamp(stack_bytes / frame, least_depth, greatest_depth);
    callers_ = new_array(builder_.getInt32Ty(),
                         "the stack of " + llvm::Twine(depth_) + " calls to " + cycle_.front()->getName());
    level_ = builder_.CreateAlloca(builder_.getInt32Ty());
    for (llvm::AllocaInst* variable : variables_) {
      llvm::AllocaInst* array = new_array(variable->getAllocatedType(), "");
      array->setAlignment(variable->getAlign());
      array->takeName(variable);
      for (llvm::Use& use : llvm::make_early_inc_range(variable->uses())) {
        builder_.SetInsertPoint(llvm::cast<llvm::Instruction>(use.getUser()));
        use.set(element(array, level()));
      }
      variable->eraseFromParent();
    }
  }

  // At each level, `callers_` holds the number of the call that is under way there.
  void connect() {
    llvm::BasicBlock* done = new_block();
    builder_.SetInsertPoint(done);
    builder_.CreateRetVoid();

    builder_.SetInsertPoint(start_);
    builder_.CreateStore(builder_.getInt32(0), level_);
    llvm::SwitchInst* entries = builder_.CreateSwitch(loop_->getArg(0), done);
    for (llvm::Function* function : cycle_) {
      entries->addCase(builder_.getInt32(first_fields_[function]), bodies_[function]);
    }

    llvm::BasicBlock* leave = new_block();
    llvm::BasicBlock* resume = new_block();
    builder_.SetInsertPoint(leave);
    builder_.CreateCondBr(builder_.CreateIsNull(level()), done, resume);
    builder_.SetInsertPoint(resume);
    llvm::Value* outer = builder_.CreateSub(level(), builder_.getInt32(1));
    builder_.CreateStore(outer, level_);
    llvm::SwitchInst* resumptions =
        builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), element(callers_, outer)), done);

    for (llvm::ReturnInst* exit : exits_) {
      builder_.SetInsertPoint(exit);
      builder_.CreateBr(leave);
      exit->eraseFromParent();
    }
    for (const CallSite& site : sites_) {
      llvm::ConstantInt* number = builder_.getInt32(resumptions->getNumCases());
      resumptions->addCase(number, site.jump->getSuccessor(0));
      builder_.SetInsertPoint(site.jump);
      builder_.CreateStore(number, element(callers_, level()));
      llvm::Value* inner = builder_.CreateAdd(level(), builder_.getInt32(1));
      builder_.CreateStore(inner, level_);
      // This is the write that overruns a full stack.
      builder_.CreateStore(number, element(callers_, inner));
      builder_.CreateCondBr(builder_.CreateICmpULT(inner, builder_.getInt32(depth_)), bodies_[site.callee], done);
      site.jump->eraseFromParent();
    }
  }

  llvm::ArrayRef<llvm::Function*> cycle_;
  llvm::IRBuilder<> builder_;
  llvm::StructType* mailbox_type_;
  // A function's result, which its arguments follow. The number also tells the loop where to begin.
  llvm::DenseMap<llvm::Function*, unsigned> first_fields_;
  llvm::Function* loop_;
  llvm::BasicBlock* start_;
  llvm::DenseMap<llvm::Function*, llvm::BasicBlock*> bodies_;
  std::vector<llvm::AllocaInst*> variables_;
  std::vector<CallSite> sites_;
  std::vector<llvm::ReturnInst*> exits_;
  std::uint64_t depth_ = 0;
  llvm::AllocaInst* level_ = nullptr;
  llvm::AllocaInst* callers_ = nullptr;
};

}  // namespace

void replace_recursion_with_loop(llvm::ArrayRef<llvm::Function*> cycle) { Loop(cycle).build(); }

}  // namespace clmimic::sim

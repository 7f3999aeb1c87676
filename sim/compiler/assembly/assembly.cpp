#include "sim/compiler/assembly/assembly.hpp"

#include <fmt/format.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/assembly/instructions.hpp"
#include "sim/compiler/markers.hpp"

namespace clmimic::sim {
namespace assembly {
namespace {

// Of the register that a constraint asks for.
ScalarType register_type(llvm::StringRef constraint, llvm::Type& value, AssemblyLanguage language) {
  using Kind = ScalarType::Kind;
  const unsigned own_bits = value.isPointerTy() ? 64 : value.getPrimitiveSizeInBits().getFixedValue();
  if (own_bits == 0 || own_bits > 64) {
    throw NotSimulated{};
  }
  switch (language == AssemblyLanguage::ptx ? constraint.front() : '\0') {
    case 'c':
    case 'h':
      return {Kind::untyped, 16};
    case 'r':
      return {Kind::untyped, 32};
    case 'l':
      return {Kind::untyped, 64};
    case 'f':
      return {Kind::floating, 32};
    case 'd':
      return {Kind::floating, 64};
    default:
      return {Kind::untyped, std::max(own_bits, 32U)};
  }
}

class FunctionTranslator {
 public:
  FunctionTranslator(llvm::Function& function, const AssemblyTarget& target)
      : machine_(function, target), language_(target.language) {}

  void translate(llvm::CallInst& call, bool is_last) {
    const auto& assembly = *llvm::cast<llvm::InlineAsm>(call.getCalledOperand());
    llvm::BasicBlock* start = call.getParent();
    llvm::BasicBlock* rest = start->splitBasicBlock(&call);
    start->getTerminator()->eraseFromParent();
    machine_.SetInsertPoint(start);
    machine_.SetCurrentDebugLocation(call.getDebugLoc());

    llvm::Value* result = llvm::UndefValue::get(call.getType());
    attempt("this inline assembly", [&] {
      const std::vector<std::string> names = bind_operands(call, assembly);
      for (const Statement& statement : split(substitute(assembly.getAsmString(), names))) {
        translate(statement);
      }
      result = collect_results(call.getType());
      if (is_last && machine_.has_open_scope()) {
        throw Invalid("a '{' is never closed");
      }
    });
    attempt("a jump out of its inline assembly", [&] {
      if (machine_.close_labels()) {
        return;
      }
      // With several statements, the label may be in another.
      if (is_last && statements_ == 1) {
        throw Invalid("its label is not defined");
      }
      throw NotSimulated{};
    });
    machine_.CreateBr(rest);
    call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }

 private:
  // Once something has been passed over, what seems wrong may only depend on that.
  void attempt(std::string_view what, llvm::function_ref<void()> work) {
    try {
      work();
    } catch (const Invalid& mistake) {
      if (has_gaps_) {
        mark_absent(machine_, what);
      } else {
        mark_invalid(machine_, fmt::format("{} can't be assembled: {}", what, mistake.what()));
      }
    } catch (const NotSimulated&) {
      mark_absent(machine_, what);
      has_gaps_ = true;
    }
  }

  // Gives the text that stands for each operand.
  std::vector<std::string> bind_operands(llvm::CallInst& call, const llvm::InlineAsm& assembly) {
    machine_.clear_operands();
    std::vector<std::string> names;
    unsigned inputs = 0;
    for (const llvm::InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
      if (constraint.Type == llvm::InlineAsm::isClobber) {
        continue;
      }
      if (constraint.isIndirect || constraint.Codes.empty()) {
        throw NotSimulated{};
      }
      const llvm::StringRef code = constraint.Codes.front();
      const auto index = static_cast<unsigned>(names.size());
      names.push_back(fmt::format("${}", index));
      if (constraint.Type == llvm::InlineAsm::isOutput) {
        llvm::Type* type = call.getType()->isStructTy() ? call.getType()->getStructElementType(index) : call.getType();
        machine_.add_operand(register_type(code, *type, language_));
        continue;
      }
      llvm::Value* value = call.getArgOperand(inputs++);
      if (unsigned output = 0; !code.getAsInteger(10, output)) {
        machine_.add_tied_operand(output);
      } else {
        machine_.add_operand(register_type(code, *value->getType(), language_));
      }
      machine_.set_operand(index, value);
      if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value); number && (code == "n" || code == "i")) {
        names.back() = std::to_string(number->getSExtValue());
      }
    }
    return names;
  }

  // LLVM writes an operand as $1 or ${1:modifier}, a dollar sign as $$, and a number of the statement's own as ${:uid}.
  std::string substitute(llvm::StringRef text, llvm::ArrayRef<std::string> names) {
    ++statements_;
    std::string result;
    while (text.contains('$')) {
      const auto [before, after] = text.split('$');
      result += before;
      text = after;
      const bool is_braced = text.consume_front("{");
      if (unsigned index = 0; !text.consumeInteger(10, index) && index < names.size()) {
        result += names[index];
      } else {
        result += is_braced ? std::to_string(statements_) : "$";
        text.consume_front("$");
      }
      text = is_braced ? text.split('}').second : text;
    }
    return result += text;
  }

  [[nodiscard]] std::vector<Statement> split(const std::string& text) const {
    if (language_ == AssemblyLanguage::ptx || language_ == AssemblyLanguage::gcn) {
      return language_ == AssemblyLanguage::ptx ? split_ptx(text) : split_gcn(text);
    }
    if (!llvm::StringRef(text).trim().empty()) {
      throw NotSimulated{};
    }
    return {};
  }

  void translate(const Statement& statement) {
    switch (statement.kind) {
      case Statement::Kind::open_scope:
        machine_.open_scope();
        return;
      case Statement::Kind::close_scope:
        machine_.close_scope();
        return;
      case Statement::Kind::label:
        machine_.place_label(statement.mnemonic);
        return;
      case Statement::Kind::instruction:
        break;
    }
    llvm::BasicBlock* after = nullptr;
    if (!statement.guard.empty()) {
      llvm::Value* holds = machine_.read(read_operands(statement.guard).front(), {ScalarType::Kind::untyped, 1});
      after = machine_.new_block();
      llvm::BasicBlock* guarded = machine_.new_block();
      machine_.CreateCondBr(holds, guarded, after);
      machine_.SetInsertPoint(guarded);
    }
    const bool is_ptx = language_ == AssemblyLanguage::ptx;
    attempt(fmt::format("the {} instruction '{}'", is_ptx ? "PTX" : "GCN", statement.mnemonic),
            [&] { (is_ptx ? translate_ptx : translate_gcn)(machine_, statement); });
    if (after != nullptr) {
      machine_.CreateBr(after);
      machine_.SetInsertPoint(after);
    }
  }

  llvm::Value* collect_results(llvm::Type* type) {
    if (!type->isStructTy()) {
      return type->isVoidTy() ? llvm::UndefValue::get(type) : machine_.operand_value(0, type);
    }
    llvm::Value* results = llvm::Constant::getNullValue(type);
    for (unsigned index = 0; index < type->getStructNumElements(); ++index) {
      results =
          machine_.CreateInsertValue(results, machine_.operand_value(index, type->getStructElementType(index)), index);
    }
    return results;
  }

  Machine machine_;
  AssemblyLanguage language_;
  unsigned statements_ = 0;
  bool has_gaps_ = false;
};

}  // namespace
}  // namespace assembly

void translate_assembly(llvm::Module& module, const AssemblyTarget& target) {
  if (target.language == AssemblyLanguage::none) {
    return;
  }
  for (llvm::Function& function : module) {
    std::vector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call != nullptr && call->isInlineAsm()) {
        calls.push_back(call);
      }
    }
    assembly::FunctionTranslator translator(function, target);
    for (llvm::CallInst* call : calls) {
      translator.translate(*call, call == calls.back());
    }
  }
}

}  // namespace clmimic::sim

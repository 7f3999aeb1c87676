#include "sim/compiler/lowering/lowering.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include "sim/compiler/builtins/builtins.hpp"
#include "sim/compiler/lowering/block_operations.hpp"
#include "sim/compiler/lowering/copied_members.hpp"
#include "sim/compiler/lowering/guards.hpp"
#include "sim/compiler/lowering/kernel_state.hpp"
#include "sim/compiler/lowering/open_results.hpp"
#include "sim/compiler/lowering/translator.hpp"
#include "sim/compiler/lowering/unrolling.hpp"
#include "sim/compiler/lowering/unset_values.hpp"

namespace clmimic::sim {
namespace {

// Every call is inlined, so a small program can ask for a very large kernel.
constexpr std::uint64_t max_inlined_instructions = 8'000'000;

// Each round takes one level of nested loops, or of pointers that were held in variables.
constexpr int max_rounds = 16;

bool has_variables(const llvm::Function& function) {
  return llvm::any_of(function.getEntryBlock(), llvm::IsaPred<llvm::AllocaInst>);
}

bool needs_inlining(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && guarded_value(*call) == nullptr &&
         (!callee->isDeclaration() || !is_translatable_call(*callee));
}

std::vector<llvm::CallInst*> calls_to_inline(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (needs_inlining(instruction)) {
      calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
    }
  }
  return calls;
}

// The bytes of a structure that is passed by value are shared by all work-items, and each may change its own.
void copy_structure_arguments(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.getParamByValType();
    if (type == nullptr) {
      continue;
    }
    llvm::AllocaInst* copy = builder.CreateAlloca(type, nullptr, argument.getName() + ".copy");
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, copy->getAlign(),
                         kernel.getDataLayout().getTypeAllocSize(type));
  }
}

}  // namespace

struct Lowering::State {
  explicit State(const LoweringOptions& chosen) : options(chosen) {
    register_analyses<llvm::PassInstrumentationAnalysis, llvm::AssumptionAnalysis, llvm::DominatorTreeAnalysis,
                      llvm::LoopAnalysis, llvm::LazyValueAnalysis, llvm::TargetIRAnalysis>();
    // A kernel's `sqrt` or `printf` is not the C library's.
    llvm::TargetLibraryInfoImpl no_library;
    no_library.disableAllFunctions();
    analyses.registerPass([&] { return llvm::TargetLibraryAnalysis(no_library); });
  }

  template <typename... Analyses>
  void register_analyses() {
    (analyses.registerPass([] { return Analyses(); }), ...);
  }

  template <typename Pass>
  void run(Pass pass, llvm::Function& function) {
    analyses.invalidate(function, pass.run(function, analyses));
  }

  void forget_analyses(llvm::Function& function) { analyses.clear(function, ""); }

  // Gives a body to a function and to all that it can reach, and counts their calls.
  void load(llvm::Function& function) {
    const auto [known, is_new] = progress.try_emplace(&function);
    if (!is_new) {
      if (!known->second.is_loaded) {
        refuse("recursion, as in '" + function.getName() + "'");
      }
      return;
    }
    const bool is_from_source = !function.isDeclaration() && function.hasFnAttribute(liberty::attribute);
    load_body(function);
    function.addFnAttr(llvm::Attribute::NullPointerIsValid);
    if (options.marks_unset_values && is_from_source) {
      mark_unset_variables(function);
      mark_builtin_calls(function);
    }
    if (has_variables(function)) {
      run(llvm::PromotePass(), function);
      forget_analyses(function);
    }
    if (options.marks_unset_values && is_from_source) {
      mark_moves_of_padding(function);
    }
    if (options.checks_divisors && is_from_source) {
      mark_divisors(function);
    }
    if (is_from_source) {
      take_liberties(function);
      settle_open_results(function, options.arithmetic);
    } else {
      settle_open_results_of_builtin(function, options.arithmetic);
    }
    narrow_vector_stores(function);
    guard_function(function, options);
    for (llvm::CallInst* call : calls_to_inline(function)) {
      load(*call->getCalledFunction());
      ++progress[call->getCalledFunction()].calls;
    }
    progress[&function].is_loaded = true;
  }

  static void load_body(llvm::Function& function) {
    if (llvm::Error error = function.materialize()) {
      refuse("this binary: " + llvm::toString(std::move(error)));
    }
    if (function.isDeclaration()) {
      if (!is_builtin(function)) {
        refuse("the function " + function.getName());
      }
      define_builtin(function);
    }
  }

  // Inlines every call, and simplifies. A callee with several calls gets that first, once. One with a single call is
  // taken as it is, since doing so at each level of a deep chain would be quadratic.
  void flatten(llvm::Function& function) {
    if (std::exchange(progress[&function].is_flat, true)) {
      return;
    }
    std::uint64_t size = 0;
    // Inlining splits the caller's block and moves its tail, so the last call goes first.
    for (std::vector<llvm::CallInst*> calls = calls_to_inline(function); !calls.empty();) {
      llvm::CallInst& call = *calls.back();
      calls.pop_back();
      llvm::Function& callee = *call.getCalledFunction();
      if (progress[&callee].calls > 1) {
        flatten(callee);
      }
      size += callee.getInstructionCount();
      if (size > max_inlined_instructions) {
        refuse("more than " + llvm::Twine(max_inlined_instructions) + " instructions in '" + function.getName() +
               "', once its calls are inlined");
      }
      llvm::InlineFunctionInfo inlined;
      if (const llvm::InlineResult result = llvm::InlineFunction(call, inlined, false, nullptr, false);
          !result.isSuccess()) {
        refuse("a call to '" + callee.getName() + "': " + result.getFailureReason());
      }
      for (llvm::CallBase* inner : inlined.InlinedCallSites) {
        if (needs_inlining(*inner)) {
          calls.push_back(llvm::cast<llvm::CallInst>(inner));
        }
      }
    }
    simplify(function);
    number_variables(function);
  }

  // With no recursion, the copies that inlining makes of one variable are never alive together, and can share memory.
  void number_variables(llvm::Function& function) {
    llvm::IRBuilder<> builder(function.getContext());
    for (llvm::Instruction& variable : function.getEntryBlock()) {
      if (llvm::isa<llvm::AllocaInst>(variable) && !variable.hasMetadata(original_variable_metadata)) {
        llvm::Metadata* number = llvm::ConstantAsMetadata::get(builder.getInt64(variables++));
        variable.setMetadata(original_variable_metadata, llvm::MDNode::get(function.getContext(), number));
      }
    }
  }

  void simplify(llvm::Function& function) {
    if (options.marks_unset_values) {
      mark_copies(function);
    }
    release_harmless(function);
    for (int round = 0; round < max_rounds; ++round) {
      if (has_variables(function)) {
        const auto split = [&] { run(llvm::SROAPass(llvm::SROAOptions::PreserveCFG), function); };
        options.marks_unset_values ? keep_members(function, split) : split();
      }
      replace_undefined_values(function);
      run(llvm::EarlyCSEPass(), function);
      if (function.size() > 1) {
        run(llvm::SimplifyCFGPass(), function);
      }
      if (!release_harmless(function)) {
        break;
      }
    }
    forget_analyses(function);
  }

  // The kernel keeps its guards, so another kernel can still call it.
  void finish(llvm::Function& kernel, unsigned wave_width) {
    if (settle_kernel_state(kernel, wave_width)) {
      simplify(kernel);
    }
    if (llvm::any_of(kernel.args(), [](const llvm::Argument& argument) { return argument.hasByValAttr(); })) {
      copy_structure_arguments(kernel);
      simplify(kernel);
    }
    for (int round = 0; round < max_rounds; ++round) {
      if (!unroll_loops(kernel) && !expand_block_operations(kernel, Expansion::short_only)) {
        break;
      }
      simplify(kernel);
    }
    if (options.marks_unset_values) {
      drop_unset_copies(kernel);
    }
    expand_block_operations(kernel, Expansion::all);
    if (options.arithmetic.canonical_float_nan != 0) {
      make_nans_canonical(kernel, options.arithmetic.canonical_float_nan);
    }
    const auto lower_switches = [&] { run(llvm::LowerSwitchPass(), kernel); };
    options.marks_unset_values ? keep_places_of_switches(kernel, lower_switches) : lower_switches();
    llvm::EliminateUnreachableBlocks(kernel);
    forget_analyses(kernel);
    run(llvm::FixIrreduciblePass(), kernel);
    forget_analyses(kernel);
    llvm::DominatorTree dominators(kernel);
    llvm::LoopInfo loops(dominators);
    close_loops(dominators, loops);
  }

  struct Progress {
    bool is_loaded = false;
    bool is_flat = false;
    unsigned calls = 0;
  };

  LoweringOptions options;
  llvm::FunctionAnalysisManager analyses;
  llvm::DenseMap<const llvm::Function*, Progress> progress;
  std::uint64_t variables = 0;
};

bool is_known_to_lowering(const llvm::Function& declaration) { return is_translatable_call(declaration); }

Lowering::Lowering(llvm::Module& module, const LoweringOptions& options) : state_(std::make_unique<State>(options)) {
  // SPIR names no native integers, and without them LLVM leaves in memory whatever a memset has touched.
  module.setDataLayout(module.getDataLayoutStr() + "-n8:16:32:64");
}

Lowering::~Lowering() = default;

std::string Lowering::lower(llvm::Function& kernel) {
  state_->load(kernel);
  state_->flatten(kernel);
  LoweringOptions options = state_->options;
  options.wave_width = kernel.getFnAttributeAsParsedInteger(wave_width_attribute, options.wave_width);
  state_->finish(kernel, options.wave_width);
  return encode_kernel_code(Translator(kernel, options).translate());
}

}  // namespace clmimic::sim

#include "sim/compiler/leniencies.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>

namespace clmimic::sim {
namespace {

using Kind = Leniency::Kind;

// How the names of the built-in functions that came with OpenCL C 2.0 begin.
constexpr llvm::StringRef newer_functions[] = {"work_group_",
                                               "get_global_linear_id",
                                               "get_local_linear_id",
                                               "get_enqueued_local_size",
                                               "ctz",
                                               "atomic_fetch_",
                                               "atomic_load",
                                               "atomic_store",
                                               "atomic_exchange",
                                               "atomic_compare_",
                                               "atomic_init",
                                               "atomic_flag_",
                                               "atomic_work_item_fence",
                                               "to_global",
                                               "to_local",
                                               "to_private"};

// A source that asks about these may well do something else for another compiler.
constexpr llvm::StringRef telling_macros[] = {
    "__OPENCL_C_VERSION__", "__OPENCL_VERSION__", "CL_VERSION_", "__opencl_c_", "__NV", "POCL_"};

bool points_into(clang::QualType type, clang::LangAS space) {
  return type->isPointerType() && type->getPointeeType().getAddressSpace() == space;
}

class LeniencyFinder : public clang::ASTConsumer {
 public:
  LeniencyFinder(const CompileRequest& request, Outcome& outcome)
      : treatments_(request.target.treatments), options_(request.options), found_(outcome.leniencies) {}

  void HandleTranslationUnit(clang::ASTContext& tree) override {
    sources_ = &tree.getSourceManager();
    relies_on_default_ = options_.is_language_assumed && !adapts_to_compiler();
    const auto allows = [&](Construct construct) { return treatments_.allows(construct); };
    if (tree.getDiagnostics().hasErrorOccurred() || (!relies_on_default_ && llvm::none_of(constructs, allows))) {
      return;
    }
    for (const clang::Decl* declaration : tree.getTranslationUnitDecl()->decls()) {
      if (declaration->isImplicit() || sources_->isInSystemHeader(declaration->getLocation())) {
        continue;
      }
      examine_variable(*declaration);
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
          function != nullptr && function->doesThisDeclarationHaveABody()) {
        examine_body(*function->getBody());
      }
    }
  }

 private:
  [[nodiscard]] bool adapts_to_compiler() const {
    const auto asks = [](llvm::StringRef text) {
      return llvm::any_of(telling_macros, [&](llvm::StringRef macro) { return text.contains(macro); });
    };
    return asks(sources_->getBufferData(sources_->getMainFileID())) ||
           std::any_of(sources_->fileinfo_begin(), sources_->fileinfo_end(),
                       [&](const auto& header) { return asks(header.second->getBufferDataIfLoaded().value_or("")); });
  }

  // Generated expressions can be too deep for recursion.
  void examine_body(const clang::Stmt& body) {
    for (std::vector<const clang::Stmt*> pending{&body}; !pending.empty();) {
      const clang::Stmt* statement = pending.back();
      pending.pop_back();
      if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
        examine_call(*call);
      } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(statement)) {
        examine_cast(*cast);
      } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
        llvm::for_each(declarations->decls(), [&](const clang::Decl* declaration) { examine_variable(*declaration); });
      }

      const std::size_t known = pending.size();
      const bool skips_conversions = converts_operands_freely(*statement);
      for (const clang::Stmt* part : statement->children()) {
        if (part != nullptr) {
          const auto* operand = skips_conversions ? llvm::dyn_cast<clang::Expr>(part) : nullptr;
          pending.push_back(operand != nullptr ? operand->IgnoreImpCasts() : part);
        }
      }
      std::reverse(pending.begin() + static_cast<std::ptrdiff_t>(known), pending.end());
    }
  }

  [[nodiscard]] bool is_built_in(const clang::FunctionDecl* function) const {
    return function != nullptr && (function->isImplicit() || sources_->isInSystemHeader(function->getLocation()));
  }

  // Such conversions are not the source's doing: an older language has other overloads, and needs none.
  [[nodiscard]] bool converts_operands_freely(const clang::Stmt& statement) const {
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) {
      return is_built_in(call->getDirectCallee());
    }
    const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&statement);
    return llvm::isa<clang::AbstractConditionalOperator>(statement) ||
           (operation != nullptr && operation->isComparisonOp());
  }

  void examine_variable(const clang::Decl& declaration) {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (relies_on_default_ && variable != nullptr && variable->hasGlobalStorage() &&
        !variable->getType()->isSamplerT() && variable->getType().getAddressSpace() == clang::LangAS::opencl_global) {
      add(Kind::global_variable, variable->getLocation());
    }
  }

  void examine_cast(const clang::CastExpr& cast) {
    const clang::QualType from = cast.getSubExpr()->getType();
    if (relies_on_default_ && points_into(cast.getType(), clang::LangAS::opencl_generic) &&
        (points_into(from, clang::LangAS::opencl_global) || points_into(from, clang::LangAS::opencl_local))) {
      add(Kind::generic_pointer, cast.getBeginLoc());
    }
    const auto* implicit = llvm::dyn_cast<clang::ImplicitCastExpr>(&cast);
    if (implicit != nullptr && !implicit->isPartOfExplicitCast() && treatments_.allows(Construct::integer_as_pointer) &&
        (cast.getCastKind() == clang::CK_IntegralToPointer || cast.getCastKind() == clang::CK_PointerToIntegral)) {
      add(Kind::integer_as_pointer, cast.getBeginLoc());
    }
  }

  void examine_call(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!is_built_in(callee) || callee->getIdentifier() == nullptr) {
      return;
    }
    const llvm::StringRef name = callee->getName();
    const clang::SourceLocation place = call.getBeginLoc();
    if (!callee->hasPrototype() && callee->getBuiltinID() == 0) {
      add(Kind::undeclared_function, place);
    } else if (name == "work_group_barrier" && options_.language_version < 200) {
      add(Kind::work_group_barrier, place);
    } else if (name.starts_with("atom_") && sources_->isInSystemMacro(place) &&
               callee->getASTContext().getTypeSize(callee->getReturnType()) == 64) {
      add(Kind::atomic_of_long, place);
    } else if (relies_on_default_ &&
               llvm::any_of(newer_functions, [&](llvm::StringRef start) { return name.starts_with(start); })) {
      add(Kind::newer_function, place);
    }
  }

  void add(Kind kind, clang::SourceLocation place) {
    const clang::PresumedLoc shown = sources_->getPresumedLoc(place);
    if (shown.isValid() && std::ranges::count(found_, kind, &Leniency::kind) == 0) {
      found_.push_back({kind, shown.getFilename(), shown.getLine(), shown.getColumn()});
    }
  }

  static constexpr std::array constructs{Construct::integer_as_pointer, Construct::undeclared_function,
                                         Construct::work_group_barrier_before_2_0, Construct::atomic_functions_of_long};

  const Treatments& treatments_;
  const CompileOptions& options_;
  std::vector<Leniency>& found_;
  const clang::SourceManager* sources_ = nullptr;
  bool relies_on_default_ = false;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_leniency_finder(const CompileRequest& request, Outcome& outcome) {
  return std::make_unique<LeniencyFinder>(request, outcome);
}

}  // namespace clmimic::sim

#include "sim/compiler/constructs.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaConsumer.h>

#include "sim/program/absent_language.hpp"

namespace clmimic::sim {
namespace {

namespace diag = clang::diag;

// A construct that Clang reports, under one diagnostic or a group of them. It makes sound code whatever the severity.
struct Reported {
  Construct construct;
  unsigned diagnostic = 0;
  llvm::StringRef group = {};
};

constexpr auto reported = std::to_array<Reported>({
    {Construct::missing_int, 0, "implicit-int"},
    {Construct::old_style_definition, 0, "deprecated-non-prototype"},
    {Construct::unnamed_parameter, diag::ext_parameter_name_omitted_c23},
    {Construct::repeated_typedef, diag::ext_redefinition_of_typedef},
    {Construct::bracket_attribute, diag::warn_ext_c23_attributes},
    {Construct::enumeration_with_type, diag::ext_clang_c_enum_fixed_underlying_type},
    {Construct::label_before_brace, diag::ext_c_label_end_of_compound_statement},
    {Construct::label_before_declaration, diag::ext_c_label_followed_by_declaration},
    {Construct::zero_length_array, diag::ext_typecheck_zero_array_size},
    {Construct::unicode_space, diag::ext_unicode_whitespace},
    {Construct::variadic_macro_before_3_0, diag::ext_pp_opencl_variadic_macros},
    {Construct::integer_as_pointer, 0, "int-conversion"},
    {Construct::pointer_cast_to_int, 0, "pointer-to-int-cast"},
    {Construct::incompatible_pointer, diag::ext_typecheck_convert_incompatible_pointer},
    {Construct::nested_pointer_cast, diag::ext_nested_pointer_qualifier_mismatch},
    {Construct::double_without_pragma, diag::ext_opencl_double_without_pragma},
    {Construct::double_literal_without_pragma, diag::warn_double_const_requires_fp64},
    {Construct::and_within_or, 0, "logical-op-parentheses"},
    {Construct::bitwise_and_within_or, 0, "bitwise-op-parentheses"},
    {Construct::xor_as_power, 0, "xor-used-as-pow"},
    {Construct::inexact_integer_as_float, 0, "implicit-const-int-float-conversion"},
    {Construct::printf_mismatch, 0, "format"},
});

void set_severity(clang::DiagnosticsEngine& diagnostics, const Reported& row, diag::Severity severity) {
  if (row.group.empty()) {
    diagnostics.setSeverity(row.diagnostic, severity, {});
  } else {
    diagnostics.setSeverityForGroup(diag::Flavor::WarningOrError, row.group, severity);
  }
}

// Tells the user of a construct that Clang has no diagnostic for, unless the profile is silent about it.
class Reporter {
 public:
  Reporter(const Treatments& treatments, clang::DiagnosticsEngine& diagnostics)
      : treatments_(treatments), diagnostics_(diagnostics) {}

  [[nodiscard]] bool minds(Construct construct) const {
    return treatments_.refuses(construct) || treatments_.of(construct) == Treatment::warned;
  }

  template <typename... Arguments>
  void report(Construct construct, clang::SourceLocation place, llvm::StringRef message,
              const Arguments&... arguments) const {
    const bool is_error =
        treatments_.refuses(construct) || (diagnostics_.getWarningsAsErrors() && !diagnostics_.getIgnoreAllWarnings());
    if (minds(construct) && (is_error || !diagnostics_.getIgnoreAllWarnings())) {
      const auto level = is_error ? clang::DiagnosticIDs::Error : clang::DiagnosticIDs::Warning;
      const clang::DiagnosticBuilder builder =
          diagnostics_.Report(place, diagnostics_.getDiagnosticIDs()->getCustomDiagID(level, message));
      ((builder << arguments), ...);
    }
  }

 private:
  const Treatments& treatments_;
  clang::DiagnosticsEngine& diagnostics_;
};

// Clang is asked this only for a name that it does not know. One that is called gets C89's declaration.
class ImplicitDeclarations : public clang::ExternalSemaSource {
 public:
  explicit ImplicitDeclarations(const Reporter& reporter) : reporter_(reporter) {}

  bool LookupUnqualified(clang::LookupResult& lookup, clang::Scope* /*scope*/) override {
    clang::Sema& sema = lookup.getSema();
    const clang::IdentifierInfo* name = lookup.getLookupName().getAsIdentifierInfo();
    if (name == nullptr || lookup.getLookupKind() != clang::Sema::LookupOrdinaryName || lookup.isForRedeclaration() ||
        !sema.CurContext->isFunctionOrMethod() || !is_called(*name, lookup.getNameLoc(), sema.getSourceManager())) {
      return false;
    }
    clang::FunctionDecl*& function = functions_[name];
    if (function == nullptr) {
      clang::ASTContext& tree = sema.getASTContext();
      const clang::FunctionType::ExtInfo convention(tree.getDefaultCallingConvention(false, false));
      function = clang::FunctionDecl::Create(
          tree, tree.getTranslationUnitDecl(), lookup.getNameLoc(), lookup.getNameLoc(), name,
          tree.getFunctionNoProtoType(tree.IntTy, convention), nullptr, clang::SC_Extern, false, false, false);
      function->setImplicit();
      reporter_.report(Construct::undeclared_function, lookup.getNameLoc(),
                       "implicit declaration of function %0 is invalid in OpenCL", name);
    }
    lookup.addDecl(function);
    return true;
  }

  [[nodiscard]] bool has_declared(const clang::IdentifierInfo* name) const { return functions_.contains(name); }

 private:
  static bool is_called(const clang::IdentifierInfo& name, clang::SourceLocation place,
                        const clang::SourceManager& sources) {
    if (place.isInvalid()) {
      return false;
    }
    const auto [file, offset] = sources.getDecomposedSpellingLoc(place);
    llvm::StringRef text = sources.getBufferData(file).substr(offset);
    return text.consume_front(name.getName()) && text.ltrim().starts_with("(");
  }

  const Reporter& reporter_;
  llvm::DenseMap<const clang::IdentifierInfo*, clang::FunctionDecl*> functions_;
};

bool names_variable(const clang::Stmt& expression) {
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
    return llvm::isa<clang::VarDecl>(name->getDecl());
  }
  return !llvm::isa<clang::UnaryExprOrTypeTraitExpr>(expression) &&
         llvm::any_of(expression.children(),
                      [](const clang::Stmt* part) { return part != nullptr && names_variable(*part); });
}

bool holds_pointer(clang::QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::RecordDecl* record = element->getAsRecordDecl();
  return element->isPointerType() ||
         (record != nullptr && llvm::any_of(record->fields(), [](const clang::FieldDecl* field) {
            return holds_pointer(field->getType());
          }));
}

// Clang declares these functions wherever their macro is defined, and some drivers define it where they lack them.
bool has_stray_group_functions(const CompileRequest& request) {
  const std::string feature = "__opencl_c_work_group_collective_functions";
  const std::uint32_t version = request.options.language_version;
  return (version < 200 || (version > 200 && !offers(request.target, feature))) &&
         llvm::any_of(request.options.driver_macros,
                      [&](const MacroEdit& edit) { return edit.defines && edit.name() == feature; });
}

class Checker : public clang::SemaConsumer {
 public:
  explicit Checker(const CompileRequest& request)
      : request_(request), has_stray_group_functions_(has_stray_group_functions(request)) {}

  void InitializeSema(clang::Sema& sema) override {
    sema_ = &sema;
    reporter_.emplace(request_.target.treatments, sema.getDiagnostics());
    if (request_.target.treatments.allows(Construct::undeclared_function)) {
      implicit_ = new ImplicitDeclarations(*reporter_);
      sema.addExternalSource(implicit_.get());
    }
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration); function && !function->isInvalidDecl()) {
        check_function(*function);
      } else {
        check_variable(*declaration);
      }
    }
    return true;
  }

 private:
  void check_function(clang::FunctionDecl& function) {
    if (implicit_ && implicit_->has_declared(function.getIdentifier())) {
      function.getASTContext().getDiagnostics().Report(function.getLocation(), diag::err_conflicting_types)
          << &function;
    }
    if (!function.doesThisDeclarationHaveABody()) {
      return;
    }
    if (function.hasAttr<clang::OpenCLKernelAttr>()) {
      llvm::for_each(function.parameters(), [&](const auto* parameter) { check_kernel_parameter(*parameter); });
    }
    if (reporter_->minds(Construct::built_in_redefined) && redefines_built_in(function)) {
      reporter_->report(Construct::built_in_redefined, function.getLocation(),
                        "redeclaration of %0 must have the 'overloadable' attribute", &function);
    }
    keep_inline_body(function);
    if (has_stray_group_functions_ ||
        llvm::any_of(found_in_bodies, [&](Construct construct) { return reporter_->minds(construct); })) {
      check_body(*function.getBody());
    }
  }

  [[nodiscard]] bool redefines_built_in(const clang::FunctionDecl& function) const {
    if (function.hasAttr<clang::OverloadableAttr>()) {
      return false;
    }
    clang::LookupResult built_ins(*sema_, function.getDeclName(), function.getLocation(),
                                  clang::Sema::LookupOrdinaryName);
    built_ins.suppressDiagnostics();
    const auto is_alike = [&](const clang::ParmVarDecl* one, const clang::ParmVarDecl* other) {
      return function.getASTContext().hasSameUnqualifiedType(one->getType(), other->getType());
    };
    return sema_->LookupBuiltin(built_ins) && llvm::any_of(built_ins, [&](const clang::NamedDecl* found) {
             const clang::FunctionDecl* built_in = found->getAsFunction();
             return built_in != nullptr && std::ranges::equal(built_in->parameters(), function.parameters(), is_alike);
           });
  }

  // C99 lets `inline` alone mean that the function is defined elsewhere, and unoptimised code then calls that other
  // definition. GPU compilers inline the body instead, and programs rely on it. A weak definition has the same effect.
  void keep_inline_body(clang::FunctionDecl& function) const {
    clang::ASTContext& tree = function.getASTContext();
    const Treatments& treatments = request_.target.treatments;
    if (tree.GetGVALinkageForFunction(&function) != clang::GVA_AvailableExternally) {
      return;
    }
    if (function.hasAttr<clang::OpenCLKernelAttr>()) {
      function.setInlineSpecified(false);
    } else if (!treatments.refuses(Construct::plain_inline) &&
               !(request_.options.is_unoptimised && treatments.refuses(Construct::plain_inline_unoptimised))) {
      function.addAttr(clang::WeakAttr::CreateImplicit(tree));
    }
  }

  void check_kernel_parameter(const clang::ParmVarDecl& parameter) const {
    const clang::QualType type = parameter.getType();
    if (type->isPointerType() && type->getPointeeType()->isPointerType()) {
      reporter_->report(Construct::pointer_to_pointer_parameter, parameter.getLocation(),
                        "kernel parameter cannot be declared as a pointer to a pointer");
    } else if (type->isRecordType() && holds_pointer(type)) {
      reporter_->report(Construct::pointer_in_structure_parameter, parameter.getLocation(),
                        "struct kernel parameters may not contain pointers");
    }
  }

  // Generated expressions can be too deep for recursion.
  void check_body(const clang::Stmt& body) const {
    for (std::vector<const clang::Stmt*> pending{&body}; !pending.empty();) {
      const clang::Stmt* statement = pending.back();
      pending.pop_back();
      const std::size_t known = pending.size();
      llvm::copy_if(statement->children(), std::back_inserter(pending),
                    [](const auto* part) { return part != nullptr; });
      std::reverse(pending.begin() + static_cast<std::ptrdiff_t>(known), pending.end());

      if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
        check_callee(*call);
        check_array_arguments(*call);
      } else if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
        llvm::for_each(declarations->decls(), [&](const clang::Decl* declaration) { check_variable(*declaration); });
      } else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(statement);
                 list != nullptr && list->getNumInits() == 0 && list->getType()->isScalarType()) {
        reporter_->report(Construct::empty_scalar_initialiser, list->getBeginLoc(),
                          "scalar initializer cannot be empty");
      }
    }
  }

  void check_variable(const clang::Decl& declaration) const {
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || variable->isInvalidDecl() || variable->getTypeSourceInfo() == nullptr) {
      return;
    }
    if (variable->getType()->isSpecificBuiltinType(clang::BuiltinType::LongLong) ||
        variable->getType()->isSpecificBuiltinType(clang::BuiltinType::ULongLong)) {
      reporter_->report(Construct::long_long_variable, variable->getBeginLoc(), "'long long' is reserved in OpenCL");
    }
    for (clang::TypeLoc type = variable->getTypeSourceInfo()->getTypeLoc(); !type.isNull();
         type = type.getNextTypeLoc()) {
      const auto array = type.getAs<clang::ArrayTypeLoc>();
      if (!array.isNull() && array.getSizeExpr() != nullptr && names_variable(*array.getSizeExpr())) {
        reporter_->report(Construct::array_sized_by_variable, variable->getLocation(),
                          "variable length arrays are not supported in OpenCL");
      }
    }
  }

  void check_callee(const clang::CallExpr& call) const {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (has_stray_group_functions_ && callee != nullptr && callee->hasAttr<clang::OverloadableAttr>() &&
        callee->isImplicit() && callee->getName().starts_with("work_group_") &&
        !callee->getReturnType()->isVoidType()) {
      callee->getASTContext().getDiagnostics().Report(call.getBeginLoc(), diag::err_undeclared_var_use) << callee;
    }
  }

  void check_array_arguments(const clang::CallExpr& call) const {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    for (unsigned index = 0; callee && index < std::min(call.getNumArgs(), callee->getNumParams()); ++index) {
      const clang::ParmVarDecl& parameter = *callee->getParamDecl(index);
      const clang::Expr& argument = *call.getArg(index);
      const clang::QualType given = argument.IgnoreParenImpCasts()->getType();
      if (parameter.getOriginalType()->isArrayType() && given->isArrayType() &&
          given.getAddressSpace() == clang::LangAS::opencl_private) {
        reporter_->report(Construct::private_array_to_array_parameter, argument.getBeginLoc(),
                          "passing %0 to parameter of type %0 changes address space of pointer",
                          callee->getASTContext().getArrayDecayedType(given), argument.getSourceRange());
      }
    }
  }

  static constexpr std::array found_in_bodies = {Construct::empty_scalar_initialiser, Construct::long_long_variable,
                                                 Construct::array_sized_by_variable,
                                                 Construct::private_array_to_array_parameter};

  const CompileRequest& request_;
  bool has_stray_group_functions_;
  clang::Sema* sema_ = nullptr;
  std::optional<Reporter> reporter_;
  llvm::IntrusiveRefCntPtr<ImplicitDeclarations> implicit_;
};

}  // namespace

void set_severities(const CompileRequest& request, clang::DiagnosticsEngine& diagnostics) {
  for (const Reported& row : reported) {
    const Treatment treatment = request.target.treatments.of(row.construct);
    if (treatment == Treatment::usual ||
        (row.construct == Construct::variadic_macro_before_3_0 && request.options.language_version >= 300)) {
      continue;
    }
    // Clang does not let a warning take the place of an error directly.
    set_severity(diagnostics, row, diag::Severity::Ignored);
    if (treatment != Treatment::accepted) {
      set_severity(diagnostics, row, treatment == Treatment::refused ? diag::Severity::Error : diag::Severity::Warning);
    }
  }
}

std::unique_ptr<clang::ASTConsumer> make_construct_checker(const CompileRequest& request) {
  return std::make_unique<Checker>(request);
}

}  // namespace clmimic::sim

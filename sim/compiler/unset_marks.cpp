#include "sim/compiler/unset_marks.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "sim/compiler/lowering/copied_members.hpp"
#include "sim/compiler/lowering/unset_values.hpp"
#include "sim/program/address_space.hpp"

namespace clmimic::sim {
namespace {

// The variable's name follows.
constexpr llvm::StringRef declaration_annotation = "clmimic.declared.";
// Anything larger is taken for padding throughout.
constexpr std::uint64_t largest_mapped_type = 1U << 16U;

bool is_named_as_padding(const clang::FieldDecl& field) {
  constexpr std::array<llvm::StringRef, 10> words{"pad",    "unused", "reserved", "rsv",    "dummy",
                                                  "filler", "spare",  "align",    "ignore", "gap"};
  const llvm::StringRef name = field.getName();
  return (name.starts_with('_') && name.ltrim("_0123456789").empty()) ||
         llvm::any_of(words, [&](llvm::StringRef word) { return name.contains_insensitive(word); });
}

void keep_common_members(std::string& members, const std::string& other) {
  for (std::size_t index = 0; index < members.size(); ++index) {
    members[index] = index < other.size() && other[index] != 0 ? members[index] : '\0';
  }
}

std::string repeated(const std::string& members, std::uint64_t size) {
  std::string all;
  while (!members.empty() && all.size() < size) {
    all += members;
  }
  all.resize(size);
  return all;
}

class MarkFinder : public clang::ASTConsumer {
 public:
  explicit MarkFinder(UnsetMarks& marks) : marks_(marks) {}

  void Initialize(clang::ASTContext& tree) override { tree_ = &tree; }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl* declaration : group) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody() &&
          !tree_->getDiagnostics().hasErrorOccurred()) {
        examine_body(*function);
      }
    }
    return true;
  }

 private:
  // Generated expressions can be too deep for recursion.
  void examine_body(const clang::FunctionDecl& function) {
    const bool is_helper = !function.hasAttr<clang::OpenCLKernelAttr>();
    for (std::vector<std::pair<clang::Stmt*, bool>> pending{{function.getBody(), false}}; !pending.empty();) {
      const auto [statement, is_in_loop] = pending.back();
      pending.pop_back();
      if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
        llvm::for_each(declarations->decls(),
                       [&, loops = is_in_loop](clang::Decl* each) { examine_variable(*each, loops, is_helper); });
      } else if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
        examine_expression(*expression);
      }
      for (clang::Stmt* part : statement->children()) {
        if (part != nullptr) {
          pending.emplace_back(part,
                               is_in_loop || llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement));
        }
      }
    }
  }

  // Clang puts a call where an annotated variable is declared. Unlike its own marks of a lifetime, that adds no blocks.
  void examine_variable(clang::Decl& declaration, bool is_in_loop, bool is_in_helper) {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (variable != nullptr && !variable->hasInit() && variable->hasLocalStorage() &&
        variable->getType().getAddressSpace() == clang::LangAS::opencl_private &&
        (is_in_loop || (is_in_helper && variable->getType()->isAggregateType()))) {
      const std::string text = (declaration_annotation + variable->getName()).str();
      variable->addAttr(clang::AnnotateAttr::CreateImplicit(*tree_, text, nullptr, 0));
    }
  }

  void examine_expression(const clang::Expr& expression) {
    if (const auto* operation = llvm::dyn_cast<clang::BinaryOperator>(&expression)) {
      if (operation->isAssignmentOp() && operation->getType()->isRecordType()) {
        add_copy(expression, members_of(operation->getType()));
      }
    } else if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression)) {
      examine_cast(cast->getSubExpr()->getType(), cast->getType());
    } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression);
               call != nullptr && call->getBuiltinCallee() == clang::Builtin::BI__builtin_memcpy) {
      examine_memcpy(*call);
    }
  }

  void examine_cast(clang::QualType from, clang::QualType to) {
    const auto has_shared_padding = [&](clang::QualType type) {
      return type.getAddressSpace() != clang::LangAS::opencl_private &&
             type.getAddressSpace() != clang::LangAS::opencl_constant &&
             type->getBaseElementTypeUnsafe()->isRecordType() && llvm::is_contained(members_of(type), '\0');
    };
    if (!marks_.casts_padding && from->isPointerType() && to->isPointerType() &&
        !tree_->hasSameUnqualifiedType(from->getPointeeType(), to->getPointeeType())) {
      marks_.casts_padding = has_shared_padding(from->getPointeeType()) ||
                             (from->getPointeeType().getAddressSpace() != clang::LangAS::opencl_private &&
                              has_shared_padding(to->getPointeeType()));
    }
  }

  // Bytes at the source can be anything.
  void examine_memcpy(const clang::CallExpr& call) {
    const auto element_of = [&](unsigned argument) {
      return clang::QualType(call.getArg(argument)->IgnoreParenCasts()->getType()->getPointeeOrArrayElementType(), 0);
    };
    const std::uint64_t size =
        call.getArg(2)->getIntegerConstantExpr(*tree_).value_or(llvm::APSInt()).getLimitedValue();
    if (size <= largest_mapped_type) {
      const bool is_bytes = element_of(1)->getBaseElementTypeUnsafe()->isCharType();
      add_copy(call, repeated(is_bytes ? "" : members_of(element_of(1)), size));
      if (element_of(0)->isRecordType()) {
        add_copy(call, repeated(members_of(element_of(0)), size));
      }
    }
  }

  // Where copies can't be told apart, a byte is a member only if it is one in each.
  void add_copy(const clang::Expr& copy, const std::string& members) {
    constexpr unsigned most_lines = 64;
    const clang::SourceManager& sources = tree_->getSourceManager();
    const unsigned first = sources.getPresumedLineNumber(copy.getBeginLoc());
    const unsigned last = std::clamp(sources.getPresumedLineNumber(copy.getEndLoc()), first, first + most_lines);
    for (unsigned line = first; line <= last; ++line) {
      keep_common_members(marks_.copies.try_emplace({line, members.size()}, members).first->second, members);
    }
  }

  const std::string& members_of(clang::QualType type) {
    const clang::Type* canonical = type.getCanonicalType().getTypePtr();
    const auto [known, is_new] = members_.try_emplace(canonical);
    if (is_new && !canonical->isIncompleteType() && canonical->isConstantSizeType() &&
        size_of(type) <= largest_mapped_type) {
      known->second = find_members(type);
      known->second.resize(size_of(type));
    }
    return known->second;
  }

  // It may stop short of the type's size.
  std::string find_members(clang::QualType type) {
    if (const auto* vector = type->getAs<clang::VectorType>()) {
      return repeated("\1", vector->getNumElements() * size_of(vector->getElementType()));
    }
    if (const clang::ArrayType* array = tree_->getAsArrayType(type)) {
      return repeated(members_of(array->getElementType()), size_of(type));
    }
    const clang::RecordDecl* record = type->getAsRecordDecl();
    std::string members(size_of(type), record == nullptr || record->isUnion() ? '\1' : '\0');
    if (record == nullptr) {
      return members;
    }
    for (const clang::FieldDecl* field : record->fields()) {
      const std::string own = field->isBitField() || is_named_as_padding(*field) ? "" : members_of(field->getType());
      if (record->isUnion()) {
        keep_common_members(members, own);
      } else {
        members.replace(tree_->getFieldOffset(field) / tree_->getCharWidth(), own.size(), own);
      }
    }
    return members;
  }

  [[nodiscard]] std::uint64_t size_of(clang::QualType type) const {
    return tree_->getTypeSize(type) / tree_->getCharWidth();
  }

  UnsetMarks& marks_;
  clang::ASTContext* tree_ = nullptr;
  std::map<const clang::Type*, std::string> members_;
};

void mark_members(const UnsetMarks& marks, llvm::MemCpyInst& copy) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  const auto target = static_cast<AddressSpace>(copy.getDestAddressSpace());
  if (size == nullptr || !copy.getDebugLoc() || target == AddressSpace::private_memory ||
      target == AddressSpace::local) {
    return;
  }
  if (const auto known = marks.copies.find({copy.getDebugLoc().getLine(), size->getZExtValue()});
      known != marks.copies.end()) {
    set_members(copy, known->second);
  }
}

void mark_declaration(llvm::IntrinsicInst& annotation) {
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(annotation.getArgOperand(1), text) || !text.consume_front(declaration_annotation)) {
    return;
  }
  // A structure that is built in the caller's memory has no name of its own.
  if (auto* result = llvm::dyn_cast<llvm::Argument>(annotation.getArgOperand(0))) {
    result->setName(text);
  }
  llvm::IRBuilder<>(&annotation).CreateLifetimeStart(annotation.getArgOperand(0));
  const std::array strings{annotation.getArgOperand(1), annotation.getArgOperand(2)};
  annotation.eraseFromParent();
  for (llvm::Value* string : strings) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(string); variable != nullptr && variable->use_empty()) {
      variable->eraseFromParent();
    }
  }
}

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_unset_finder(UnsetMarks& marks) { return std::make_unique<MarkFinder>(marks); }

void apply_unset_marks(const UnsetMarks& marks, llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      function.addFnAttr(casts_padding_attribute, marks.casts_padding ? "true" : "false");
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&instruction)) {
        mark_members(marks, *copy);
      } else if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::var_annotation) {
        mark_declaration(*call);
      }
    }
  }
}

}  // namespace clmimic::sim

// Clang's parts are put together here rather than by its CompilerInstance, which would undo the widths that
// make_target sets, and would link LLVM's whole pipeline in, at a cost to every start.

#include "sim/compiler/frontend.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Parse/ParseAST.h>
#include <clang/Serialization/PCHContainerOperations.h>
#include <llvm/IR/Module.h>

#include "icd/report.hpp"
#include "sim/compiler/assembly/constraints.hpp"
#include "sim/compiler/constructs.hpp"
#include "sim/compiler/dialect.hpp"
#include "sim/compiler/leniencies.hpp"
#include "sim/compiler/unset_marks.hpp"

namespace clmimic::sim {
namespace {

// Clang declares a built-in function only while the macro of its extension or feature is defined. One that a driver
// hides from the source is left marked as having a definition, which is all that this lookup asks, and which the
// preprocessor sees through.
class HiddenMacros : public clang::PPCallbacks {
 public:
  HiddenMacros(const CompileRequest& request, clang::SourceManager& sources) : request_(request), sources_(sources) {}

  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& definition,
                      const clang::MacroDirective* /*directive*/) override {
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    const bool is_wanted = text != "cl_khr_fp16" || !request_.target.treatments.refuses(Construct::half_functions);
    if (definition && is_wanted && (text.starts_with("cl_") || text.starts_with("__opencl_c_")) &&
        sources_.isInSystemHeader(name.getLocation())) {
      hidden_.push_back(name.getIdentifierInfo());
    }
  }

  void FileChanged(clang::SourceLocation place, FileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                   clang::FileID /*previous*/) override {
    if (reason == ExitFile && sources_.isWrittenInMainFile(place)) {
      for (clang::IdentifierInfo* name : std::exchange(hidden_, {})) {
        name->setHasMacroDefinition(true);
      }
    }
  }

 private:
  const CompileRequest& request_;
  clang::SourceManager& sources_;
  std::vector<clang::IdentifierInfo*> hidden_;
};

// Clang warns of a pragma for an extension that it has not heard of, or that it only expects in a later OpenCL C.
class DeviceExtensionPragmas : public clang::PPCallbacks {
 public:
  DeviceExtensionPragmas(const CompilerTarget& target, clang::DiagnosticsEngine& diagnostics)
      : target_(target), diagnostics_(diagnostics) {}

  void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo* name, clang::SourceLocation end,
                             unsigned /*state*/) override {
    if (llvm::is_contained(target_.extensions, name->getName())) {
      diagnostics_.pushMappings(start);
      diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                       clang::diag::Severity::Ignored, start);
      diagnostics_.popMappings(end);
    }
  }

 private:
  const CompilerTarget& target_;
  clang::DiagnosticsEngine& diagnostics_;
};

// A generated source can draw a warning for each of its statements, and nobody reads them all.
class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions* options, LogStyle style)
      : TextDiagnosticPrinter(log, options), log_(log), style_(style) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note) {
      is_skipping_ = level == clang::DiagnosticsEngine::Warning && ++warnings_ > most_warnings;
      if (is_skipping_ && warnings_ == most_warnings + 1) {
        log_ << "note: further warnings are left out\n";
      }
    }
    if (is_skipping_) {
      return;
    }
    if (style_ == LogStyle::brief) {
      print_briefly(level, diagnostic);
    } else {
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    }
  }

  void finish() override { log_ << std::exchange(held_warnings_, {}); }

 private:
  // One line for each, with the warnings after the errors and no notes.
  void print_briefly(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) {
    if (level < clang::DiagnosticsEngine::Warning) {
      return;
    }
    const bool is_warning = level == clang::DiagnosticsEngine::Warning;
    ++(is_warning ? NumWarnings : NumErrors);
    llvm::raw_string_ostream held(held_warnings_);
    llvm::raw_ostream& stream = is_warning ? held : log_;
    stream << (is_warning ? "warning: " : "error: ");
    if (diagnostic.hasSourceManager()) {
      diagnostic.getLocation().print(stream, diagnostic.getSourceManager());
    }
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    stream << ": " << message << '\n';
  }

  static constexpr unsigned most_warnings = 200;

  llvm::raw_ostream& log_;
  LogStyle style_;
  std::string held_warnings_;
  unsigned warnings_ = 0;
  bool is_skipping_ = false;
};

// Most programs are built with the same arguments as the one before.
clang::CompilerInvocation& invocation_for(const std::vector<std::string>& arguments) {
  static std::vector<std::string> last_arguments;
  static std::unique_ptr<clang::CompilerInvocation> last;
  if (arguments == last_arguments) {
    return *last;
  }

  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) {
    pointers.push_back(argument.c_str());
  }
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, new clang::DiagnosticOptions,
                                       new clang::IgnoringDiagConsumer);
  auto invocation = std::make_unique<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) {
    throw Failure(fmt::format("Clang refuses the arguments {}", fmt::join(arguments, " ")));
  }
  // Otherwise unoptimised code has `noinline` on every function.
  invocation->getCodeGenOpts().setInlining(clang::CodeGenOptions::NormalInlining);
  last_arguments = arguments;
  last = std::move(invocation);
  return *last;
}

// OpenCL C reserves `long long` and `long double`, and Clang gives them 128 bits. GPU compilers give them 64.
llvm::IntrusiveRefCntPtr<clang::TargetInfo> make_target(clang::CompilerInvocation& invocation,
                                                        clang::DiagnosticsEngine& diagnostics) {
  llvm::IntrusiveRefCntPtr target(clang::TargetInfo::CreateTargetInfo(
      diagnostics, std::make_shared<clang::TargetOptions>(invocation.getTargetOpts())));
  target->adjust(diagnostics, invocation.getLangOpts());
  target->LongLongWidth = target->LongLongAlign = 64;
  target->LongDoubleWidth = target->LongDoubleAlign = 64;
  target->LongDoubleFormat = &llvm::APFloat::IEEEdouble();
  return target;
}

std::shared_ptr<clang::HeaderSearchOptions> search_options(const clang::CompilerInvocation& invocation,
                                                           const CompileOptions& options) {
  auto search = std::make_shared<clang::HeaderSearchOptions>(invocation.getHeaderSearchOpts());
  search->AddPath(".", clang::frontend::Angled, false, true);
  for (const std::string& directory : options.include_directories) {
    search->AddPath(directory, clang::frontend::Angled, false, true);
  }
  return search;
}

std::unique_ptr<llvm::Module> generate(const CompileRequest& request, clang::Preprocessor& preprocessor,
                                       const clang::CompilerInvocation& invocation, clang::LangOptions& language,
                                       llvm::LLVMContext& context, Outcome& outcome) {
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(), language);
  clang::ASTContext tree(language, preprocessor.getSourceManager(), preprocessor.getIdentifierTable(),
                         preprocessor.getSelectorTable(), preprocessor.getBuiltinInfo(), clang::TU_Complete);
  tree.InitBuiltinTypes(preprocessor.getTargetInfo());

  clang::CodeGenerator* generator = clang::CreateLLVMCodeGen(
      preprocessor.getDiagnostics(), main_source_name, preprocessor.getFileManager().getVirtualFileSystemPtr(),
      invocation.getHeaderSearchOpts(), invocation.getPreprocessorOpts(), invocation.getCodeGenOpts(), context);
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
  consumers.push_back(make_construct_checker(request));
  consumers.push_back(make_leniency_finder(request, outcome));
  UnsetMarks unset_marks;
  if (request.target.lowering.marks_unset_values) {
    consumers.push_back(make_unset_finder(unset_marks));
  }
  consumers.emplace_back(generator);
  clang::MultiplexConsumer consumer(std::move(consumers));
  consumer.Initialize(tree);

  clang::ParseAST(preprocessor, &consumer, tree);
  std::unique_ptr<llvm::Module> module(preprocessor.getDiagnostics().hasErrorOccurred() ? nullptr
                                                                                        : generator->ReleaseModule());
  if (module && request.target.lowering.marks_unset_values) {
    apply_unset_marks(unset_marks, *module);
  }
  return module;
}

}  // namespace

std::unique_ptr<llvm::Module> compile_source(const CompileRequest& request, const FileFinder& find,
                                             llvm::LLVMContext& context, Outcome& outcome) {
  clang::CompilerInvocation& invocation = invocation_for(clang_arguments(request.target, request.options));
  clang::LangOptions& language = invocation.getLangOpts();

  llvm::raw_string_ostream log(outcome.log);
  LogPrinter printer(log, &invocation.getDiagnosticOpts(), request.target.log_style);
  clang::DiagnosticsEngine diagnostics(new clang::DiagnosticIDs, &invocation.getDiagnosticOpts(), &printer, false);
  clang::ProcessWarningOptions(diagnostics, invocation.getDiagnosticOpts());
  set_severities(request, diagnostics);

  const auto target = with_constraints_of(request.target.assembly.language, make_target(invocation, diagnostics));
  if (!target->validateOpenCLTarget(language, diagnostics)) {
    return nullptr;
  }

  clang::FileManager files({}, make_source_files(request.headers, find));
  clang::SourceManager sources(diagnostics, files);
  // On a last line with no end, Clang finds each column by counting from the start, and many sources are one line.
  const std::string text =
      request.source.ends_with('\n') || request.source.ends_with('\\') ? request.source : request.source + '\n';
  sources.setMainFileID(sources.createFileID(llvm::MemoryBufferRef(text, main_source_name)));

  const auto search = search_options(invocation, request.options);
  clang::HeaderSearch headers(search, sources, diagnostics, language, target.get());
  clang::ApplyHeaderSearchOptions(headers, *search, language, target->getTriple());

  clang::TrivialModuleLoader no_modules;
  clang::Preprocessor preprocessor(invocation.getPreprocessorOptsPtr(), diagnostics, language, sources, headers,
                                   no_modules);
  preprocessor.Initialize(*target);
  clang::InitializePreprocessor(preprocessor, invocation.getPreprocessorOpts(), clang::RawPCHContainerReader(),
                                invocation.getFrontendOpts(), invocation.getCodeGenOpts());
  preprocessor.setPredefines(preprocessor.getPredefines() + prelude(request.target, request.options));
  preprocessor.addPPCallbacks(std::make_unique<DeviceExtensionPragmas>(request.target, diagnostics));
  preprocessor.addPPCallbacks(std::make_unique<HiddenMacros>(request, sources));

  printer.BeginSourceFile(language, &preprocessor);
  std::unique_ptr<llvm::Module> module = generate(request, preprocessor, invocation, language, context, outcome);
  printer.EndSourceFile();
  printer.finish();
  outcome.warnings = printer.getNumWarnings();
  outcome.errors = printer.getNumErrors();
  outcome.is_repeatable = !preprocessor.SawDateOrTime();
  return module;
}

}  // namespace clmimic::sim

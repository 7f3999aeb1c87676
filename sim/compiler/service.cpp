#include "sim/compiler/service.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>

#include "icd/report.hpp"
#include "sim/compiler/call_graph.hpp"
#include "sim/compiler/description.hpp"
#include "sim/compiler/extensions.hpp"
#include "sim/compiler/frontend.hpp"
#include "sim/compiler/lowering/lowering.hpp"
#include "sim/compiler/native/object_code.hpp"
#include "sim/compiler/recursion.hpp"

namespace clmimic::sim {
namespace {

// Up to this many instructions, lowering kernels that are never launched costs less than a request for each that is.
constexpr unsigned small_program = 1500;

bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && function.hasMetadata("kernel_arg_type") &&
         !function.isDeclaration();
}

void check_read(llvm::Error error) {
  if (error) {
    throw Failure("the program's binary can't be read: " + llvm::toString(std::move(error)));
  }
}

std::unique_ptr<llvm::Module> readable(llvm::Expected<std::unique_ptr<llvm::Module>> module) {
  check_read(module.takeError());
  return std::move(*module);
}

// The linker's complaints arrive this way. With no handler, LLVM would end the process.
void add_to_log(const llvm::DiagnosticInfo* diagnostic, void* log) {
  llvm::raw_string_ostream stream(*static_cast<std::string*>(log));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  stream << llvm::LLVMContext::getDiagnosticMessagePrefix(diagnostic->getSeverity()) << ": ";
  diagnostic->print(printer);
  stream << '\n';
}

// Every object calls its source the same, so those of a linked program are numbered.
void adopt_sources(const ProgramInfo& input, llvm::Module& module, std::vector<SourceFile>& sources) {
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::SmallVector<llvm::DIScope*> scopes(finder.scopes());
  scopes.append(finder.subprograms().begin(), finder.subprograms().end());

  llvm::StringMap<llvm::MDString*> new_names;
  for (SourceFile source : input.sources) {
    if (source.name.starts_with('<')) {
      const auto number = 1 + std::ranges::count(sources, '<', [](const SourceFile& file) { return file.name[0]; });
      const std::string name = fmt::format("<source {}>", number);
      new_names[std::exchange(source.name, name)] = llvm::MDString::get(module.getContext(), name);
    }
    sources.push_back(std::move(source));
  }
  for (llvm::DIScope* scope : scopes) {
    const auto name = new_names.find(scope->getFilename());
    if (name != new_names.end() && !llvm::isa<llvm::DIFile>(scope)) {
      scope->replaceOperandWith(0, llvm::DIFile::get(module.getContext(), name->second->getString(), ""));
    }
  }
}

// Nothing more will be linked in, so no definition can be replaced, and nothing will come to use an idle constant.
void seal(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    const bool is_constant = variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::constant);
    if (variable.use_empty() && (is_constant || variable.getName().starts_with("llvm."))) {
      variable.eraseFromParent();
    }
  }
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isWeakForLinker()) {
      object.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
  }
}

// Some programs include far more than their kernels call. From an object, the rest is then never even read.
void drop_uncalled_functions(llvm::Module& module) {
  llvm::SetVector<llvm::Function*> called;
  for (llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) {
      called.insert(&function);
    }
  }
  for (std::size_t next = 0; next < called.size(); ++next) {
    check_read(called[next]->materialize());
    for (llvm::Instruction& instruction : llvm::instructions(*called[next])) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (llvm::Function* callee = call == nullptr ? nullptr : callee_of(*call)) {
        called.insert(callee);
      }
    }
  }
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function& function : module) {
    if (!called.contains(&function)) {
      function.deleteBody();
    }
  }
  check_read(module.materializeAll());
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.isDeclaration() && function.use_empty()) {
      function.eraseFromParent();
    }
  }
}

std::uint64_t constant_memory_size(const llvm::Module& module) {
  std::uint64_t size = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    // Those with private linkage are strings, and the initial values of private arrays.
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::constant) && !variable.isDeclaration() &&
        !variable.hasPrivateLinkage()) {
      size += module.getDataLayout().getTypeAllocSize(variable.getValueType());
    }
  }
  return size;
}

bool defines_all_that_it_calls(llvm::Module& module, const Treatments& treatments, Outcome& outcome) {
  check_read(module.materializeAll());
  Outcome trial;
  CallGraph calls(module, treatments, trial);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      calls.visit(function);
    }
  }
  if (!trial.undefined_name.empty()) {
    outcome.undefined_name = trial.undefined_name;
    outcome.reasons = trial.reasons;
  }
  return trial.undefined_name.empty();
}

bool describe_executable(llvm::Module& module, const Treatments& treatments, Outcome& outcome) {
  if (treatments.refuses(Construct::unreachable_undefined_function) &&
      !defines_all_that_it_calls(module, treatments, outcome)) {
    return false;
  }
  outcome.program.constant_memory_size = constant_memory_size(module);
  drop_uncalled_functions(module);
  seal(module);
  CallGraph calls(module, treatments, outcome);
  for (llvm::Function& function : module) {
    if (is_kernel(function)) {
      KernelInfo& kernel = outcome.program.kernels.emplace_back(describe_kernel(function));
      const CallGraph::Footprint footprint = calls.examine(function);
      kernel.required_wave_width = function.getFnAttributeAsParsedInteger(wave_width_attribute);
      kernel.local_memory_size = footprint.local_bytes;
      kernel.private_memory_size = footprint.private_bytes;
    }
  }
  outcome.program.variables = describe_variables(module);
  if (calls.has_errors()) {
    return false;
  }
  llvm::for_each(calls.cycles(), replace_recursion_with_loop);
  return true;
}

}  // namespace

struct Service::Workspace {
  std::string lower(const std::string& name, const LoweringOptions& wanted) {
    llvm::Function* kernel = module->getFunction(name);
    if (kernel == nullptr) {
      throw Failure(fmt::format("the program's binary has no kernel '{}'", name));
    }
    if (!lowering) {
      options = wanted;
      lowering.emplace(*module, options);
    }
    return lowering->lower(*kernel);
  }

  // Functions are read only as they are needed.
  void load(std::string bytes) {
    bitcode = std::move(bytes);
    module = readable(llvm::getLazyBitcodeModule({bitcode, "binary"}, context));
  }

  // Set while more of the module's kernels may be asked for.
  std::optional<Digest> kept_as;
  std::string bitcode;
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  LoweringOptions options;
  std::optional<Lowering> lowering;
};

Service::Service(FileFinder find, std::function<std::string()> fetch_bitcode)
    : find_(std::move(find)), fetch_bitcode_(std::move(fetch_bitcode)) {}
Service::~Service() = default;

Outcome Service::answer(const Request& request) {
  Outcome outcome;
  try {
    std::visit([&](const auto& particular) { serve(particular, outcome); }, request);
  } catch (const Failure& failure) {
    outcome.reasons +=
        std::holds_alternative<LowerRequest>(request) ? failure.what() : fmt::format("error: {}\n", failure.what());
    workspace_.reset();
  }
  if (!outcome.has_succeeded) {
    outcome.program.kernels = std::exchange(outcome.program, {}).kernels;
  }
  return outcome;
}

void Service::tidy_up() {
  if (workspace_ && !workspace_->kept_as) {
    workspace_.reset();
  }
}

void Service::serve(const CompileRequest& request, Outcome& outcome) {
  workspace_ = std::make_unique<Workspace>();
  workspace_->module = compile_source(request, find_, workspace_->context, outcome);
  if (!workspace_->module) {
    return;
  }
  apply_extensions(*workspace_->module, request.target);
  for (llvm::Function& function : *workspace_->module) {
    if (request.options.offers_argument_info && is_kernel(function)) {
      function.addFnAttr(argument_info_attribute);
    }
  }
  ProgramInfo& program = outcome.program;
  program.type = request.type;
  program.needs_uniform_groups = request.options.needs_uniform_groups || request.options.language_version < 200;
  program.flushes_denormals = request.options.flushes_denormals;
  program.sources = request.headers;
  program.sources.push_back({std::string(main_source_name), request.source});
  finish(request.target.lowering, request.target.treatments, outcome);
}

void Service::serve(const LinkRequest& request, Outcome& outcome) {
  workspace_ = std::make_unique<Workspace>();
  if (request.inputs.size() == 1) {
    workspace_->load(request.inputs.front().bitcode);
    outcome.program.sources = request.inputs.front().sources;
  } else if (!link(request.inputs, outcome)) {
    return;
  }
  outcome.program.type = request.options.type;
  outcome.program.flushes_denormals =
      request.options.flushes_denormals || std::ranges::all_of(request.inputs, &ProgramInfo::flushes_denormals);
  outcome.program.needs_uniform_groups = std::ranges::any_of(request.inputs, &ProgramInfo::needs_uniform_groups);
  finish(request.lowering, request.treatments, outcome);
}

bool Service::link(const std::vector<ProgramInfo>& inputs, Outcome& outcome) {
  llvm::LLVMContext& context = workspace_->context;
  context.setDiagnosticHandlerCallBack(add_to_log, &outcome.reasons);
  workspace_->module = std::make_unique<llvm::Module>("linked", context);

  llvm::Linker linker(*workspace_->module);
  for (const ProgramInfo& input : inputs) {
    std::unique_ptr<llvm::Module> module = readable(llvm::parseBitcodeFile({input.bitcode, "object"}, context));
    adopt_sources(input, *module, outcome.program.sources);
    if (linker.linkInModule(std::move(module))) {
      outcome.repeated_name = llvm::StringRef(outcome.reasons).split("globals named '").second.split('\'').first;
      return false;
    }
  }
  return true;
}

void Service::serve(const LowerRequest& request, Outcome& outcome) {
  if (!workspace_ || workspace_->options != request.lowering || workspace_->kept_as != request.bitcode) {
    workspace_ = std::make_unique<Workspace>();
    workspace_->load(fetch_bitcode_());
    workspace_->kept_as = request.bitcode;
  }
  outcome.code = workspace_->lower(request.kernel, request.lowering);
  outcome.has_succeeded = true;
}

void Service::serve(const TranslateRequest& request, Outcome& outcome) {
  outcome.code = translate_regions(decode<RegionSet>(request.regions).value());
  outcome.has_succeeded = true;
}

void Service::finish(const LoweringOptions& options, const Treatments& treatments, Outcome& outcome) {
  llvm::Module& module = *workspace_->module;
  ProgramInfo& program = outcome.program;
  if (program.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE && !describe_executable(module, treatments, outcome)) {
    return;
  }
  check_read(module.materializeAll());
  llvm::raw_string_ostream stream(program.bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  outcome.has_succeeded = true;

  if (program.kernels.size() > 1 && module.getInstructionCount() > small_program) {
    return;
  }
  try {
    for (KernelInfo& kernel : program.kernels) {
      kernel.code = workspace_->lower(kernel.name, options);
    }
  } catch (const Failure&) {
    // The program is valid and may never launch that kernel. If it does, the launch asks again and gets the reason.
    return;
  }
}

}  // namespace clmimic::sim

// Takes regions through LLVM's optimiser and its x86 back end, and links the result.

#include "sim/compiler/native/object_code.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Mem2Reg.h>

#include <map>

#include "icd/report.hpp"
#include "sim/compiler/native/region_writer.hpp"

namespace clmimic::sim {
namespace {

constexpr const char* triple = "x86_64-unknown-linux-gnu";

std::unique_ptr<llvm::TargetMachine> make_machine(InstructionSet instructions) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  std::string error;
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const char* cpu = instructions == InstructionSet::avx512 ? "x86-64-v4" : "x86-64-v3";
  return std::unique_ptr<llvm::TargetMachine>(llvm::TargetRegistry::lookupTarget(triple, error)
                                                  ->createTargetMachine(triple, cpu, "", options, llvm::Reloc::PIC_));
}

llvm::Function& declare_region(llvm::Module& module, std::size_t number) {
  llvm::LLVMContext& context = module.getContext();
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(context), {llvm::PointerType::getUnqual(context)}, false);
  llvm::Function& function =
      *llvm::Function::Create(type, llvm::Function::ExternalLinkage, std::to_string(number), module);
  function.setDoesNotThrow();
  function.addFnAttr("no-builtins");
  function.addFnAttr("no-jump-tables", "true");
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("denormal-fp-math", "dynamic,dynamic");
  return function;
}

// The kernel's own code has been optimised already. These clear up after its masks and checks.
void tidy_regions(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  llvm::FunctionPassManager passes;
  passes.addPass(llvm::PromotePass());
  passes.addPass(llvm::ADCEPass());
  passes.addPass(llvm::EarlyCSEPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::JumpThreadingPass());
  passes.addPass(llvm::InstCombinePass(llvm::InstCombineOptions().setVerifyFixpoint(false)));
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::LICMPass(llvm::LICMOptions()), true));
  passes.addPass(llvm::EarlyCSEPass());
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      passes.run(function, functions);
    }
  }
}

bool may_become_ternary_logic(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  while (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(value)) {
    value = cast->getOperand(0);
  }
  return match(value, m_CombineOr(m_Or(m_Value(), m_Value()), m_Xor(m_Value(), m_Value()))) ||
         match(value, m_CombineOr(m_Intrinsic<llvm::Intrinsic::copysign>(), m_Intrinsic<llvm::Intrinsic::ctpop>()));
}

// LLVM 19 gives a VPTERNLOG the wrong table if it folds both a load and a select into it: two of its patterns swap the
// operands wrongly. A fence emits nothing, and keeps the select apart.
void keep_selects_from_logic(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* type = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
    const std::uint64_t bits = type != nullptr ? type->getPrimitiveSizeInBits().getFixedValue() : 0;
    if (!llvm::isa<llvm::SelectInst>(instruction) || bits < 128) {
      continue;
    }
    llvm::IRBuilder<> builder(&instruction);
    llvm::Type* floats = llvm::FixedVectorType::get(builder.getFloatTy(), bits / 32);
    for (llvm::Use& side : llvm::drop_begin(instruction.operands())) {
      if (may_become_ternary_logic(side)) {
        side = builder.CreateBitCast(builder.CreateArithmeticFence(builder.CreateBitCast(side, floats), floats), type);
      }
    }
  }
}

// Lays the sections end to end after the table of functions. They refer to nothing but each other's constants.
class RegionLinker {
 public:
  RegionLinker(const llvm::object::ObjectFile& object, std::size_t regions)
      : object_(object), image_(regions * sizeof(std::uint32_t), '\0') {}

  std::string link() {
    for (const llvm::object::ELFSectionRef section : object_.sections()) {
      if ((section.getFlags() & llvm::ELF::SHF_ALLOC) != 0) {
        image_.resize(llvm::alignTo(image_.size(), section.getAlignment()));
        places_[section] = image_.size();
        image_ += llvm::cantFail(section.getContents());
      }
    }
    for (const llvm::object::SectionRef& section : object_.sections()) {
      for (const llvm::object::ELFRelocationRef relocation : section.relocations()) {
        const std::uint64_t place = places_.at(*llvm::cantFail(section.getRelocatedSection())) + relocation.getOffset();
        const std::uint64_t target = place_of(*relocation.getSymbol()) + llvm::cantFail(relocation.getAddend());
        if (relocation.getType() != llvm::ELF::R_X86_64_PC32) {
          throw Failure(fmt::format("the code has a relocation of type {}", relocation.getType()));
        }
        put(place, target - place);
      }
    }
    for (const llvm::object::SymbolRef& symbol : object_.symbols()) {
      if (std::size_t region = 0; !llvm::cantFail(symbol.getName()).getAsInteger(10, region)) {
        put(region * sizeof(std::uint32_t), place_of(symbol));
      }
    }
    return std::move(image_);
  }

 private:
  [[nodiscard]] std::uint64_t place_of(const llvm::object::SymbolRef& symbol) const {
    const llvm::object::section_iterator section = llvm::cantFail(symbol.getSection());
    if (section == object_.section_end()) {
      throw Failure(fmt::format("the code calls {}", llvm::cantFail(symbol.getName()).str()));
    }
    return places_.at(*section) + llvm::cantFail(symbol.getValue());
  }

  void put(std::uint64_t place, std::uint64_t value) {
    llvm::support::endian::write32le(&image_[place], static_cast<std::uint32_t>(value));
  }

  const llvm::object::ObjectFile& object_;
  std::string image_;
  std::map<llvm::object::SectionRef, std::uint64_t> places_;
};

}  // namespace

std::string translate_regions(const RegionSet& request) {
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(request.instructions);
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const OperationLibrary operations(context);
  llvm::Module module("", context);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  for (std::size_t number = 0; number < request.regions.size(); ++number) {
    write_region(declare_region(module, number), request, request.regions[number], operations);
  }
  std::string complaint;
  if (llvm::raw_string_ostream stream(complaint); llvm::verifyModule(module, &stream)) {
    throw Failure(complaint);
  }
  tidy_regions(module, *machine);
  llvm::for_each(module, keep_selects_from_logic);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  const auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({bytes, ""}));
  return RegionLinker(*object, request.regions.size()).link();
}

}  // namespace clmimic::sim

#include "sim/compiler/extensions.hpp"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>

#include "sim/compiler/assembly/assembly.hpp"
#include "sim/compiler/builtins/builtins.hpp"
#include "sim/compiler/lowering/lowering.hpp"
#include "sim/compiler/markers.hpp"
#include "sim/program/absent_language.hpp"

namespace clmimic::sim {
namespace {

llvm::IRBuilder<> at_start_of(llvm::Function& function) {
  return {&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};
}

void require_wave_width(llvm::Function& kernel, const CompilerTarget& target) {
  const llvm::MDNode* required = kernel.getMetadata("intel_reqd_sub_group_size");
  if (required == nullptr || !offers(target, "cl_intel_required_subgroup_size")) {
    return;
  }
  const std::uint64_t width = llvm::mdconst::extract<llvm::ConstantInt>(required->getOperand(0))->getZExtValue();
  if (llvm::is_contained(target.wave_widths, width)) {
    kernel.addFnAttr(wave_width_attribute, std::to_string(width));
  } else {
    llvm::IRBuilder<> builder = at_start_of(kernel);
    mark_invalid(builder, fmt::format("kernel '{}' requires sub-groups of {}, which the device does not have",
                                      kernel.getName().str(), width));
  }
}

// Empty for a type that is simulated.
std::string_view absent_owner_of_type(const llvm::Type& type) {
  const auto* opaque = llvm::dyn_cast<llvm::TargetExtType>(&type);
  const llvm::StringRef name = opaque != nullptr ? opaque->getName() : "";
  constexpr unsigned multisampled = 3;
  if (name == "spirv.Image" && opaque->getIntParameter(multisampled) != 0) {
    return "cl_khr_gl_msaa_sharing";
  }
  return name == "spirv.Pipe" ? "__opencl_c_pipes" : name == "spirv.Queue" ? "__opencl_c_device_enqueue" : "";
}

void mark_arguments(llvm::Function& kernel, const CompilerTarget& target) {
  for (llvm::Argument& argument : kernel.args()) {
    if (const std::string_view feature = absent_owner_of_type(*argument.getType());
        !feature.empty() && offers(target, feature)) {
      argument.addAttr(llvm::Attribute::get(kernel.getContext(), absent_type_attribute));
      llvm::IRBuilder<> builder = at_start_of(kernel);
      mark_absent(builder, fmt::format("the arguments of {}", feature));
    }
  }
}

void mark_calls(llvm::Function& declaration, std::string_view feature) {
  const std::string name = llvm::demangle(declaration.getName());
  const std::string what = fmt::format("the function {} of {}", name.substr(0, name.find('(')), feature);
  for (llvm::User* user : llvm::make_early_inc_range(declaration.users())) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) {
      llvm::IRBuilder<> builder(call);
      mark_absent(builder, what);
      call->replaceAllUsesWith(llvm::UndefValue::get(call->getType()));
      call->eraseFromParent();
    }
  }
}

}  // namespace

void apply_extensions(llvm::Module& module, const CompilerTarget& target) {
  translate_assembly(module, target.assembly);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      require_wave_width(function, target);
      mark_arguments(function, target);
    } else if (const std::string_view feature = absent_owner_of_function(function.getName(), target);
               !feature.empty() && !is_known_to_lowering(function) && !is_builtin(function)) {
      mark_calls(function, feature);
    }
  }
}

}  // namespace clmimic::sim

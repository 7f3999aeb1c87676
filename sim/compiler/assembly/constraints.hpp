// Lets Clang's SPIR target take the constraints of another target's inline assembly.
#pragma once

#include <clang/Basic/TargetInfo.h>

#include "sim/program/assembly_target.hpp"

namespace clmimic::sim {

// Clang does not install its targets' classes, so this copies one and asks it whatever SPIR overrides.
class AssemblingTarget final : public clang::TargetInfo {
 public:
  AssemblingTarget(llvm::IntrusiveRefCntPtr<clang::TargetInfo> spir, AssemblyLanguage language)
      : TargetInfo(*spir), spir_(std::move(spir)), language_(language) {
    // Braces are part of the text.
    NoAsmVariants = true;
  }

  bool validateAsmConstraint(const char*& name, ConstraintInfo& info) const override {
    const llvm::StringRef registers = language_ == AssemblyLanguage::ptx   ? "chlfd"
                                      : language_ == AssemblyLanguage::gcn ? "vsa"
                                      : language_ == AssemblyLanguage::x86 ? "abcdSDAqQRlxvytuk"
                                                                           : "";
    // x87 registers are only for input.
    const bool is_x87_input =
        language_ == AssemblyLanguage::x86 && *name == 'f' && !info.getConstraintStr().starts_with('=');
    if (!registers.contains(*name) && !is_x87_input) {
      return language_ == AssemblyLanguage::unchecked;
    }
    info.setAllowsRegister();
    return true;
  }

  [[nodiscard]] bool isValidGCCRegisterName(llvm::StringRef /*name*/) const override {
    return language_ == AssemblyLanguage::gcn || language_ == AssemblyLanguage::x86;
  }

  void getTargetDefines(const clang::LangOptions& options, clang::MacroBuilder& builder) const override {
    spir_->getTargetDefines(options, builder);
  }
  [[nodiscard]] llvm::ArrayRef<clang::Builtin::Info> getTargetBuiltins() const override { return {}; }
  [[nodiscard]] BuiltinVaListKind getBuiltinVaListKind() const override { return spir_->getBuiltinVaListKind(); }
  [[nodiscard]] std::string_view getClobbers() const override { return ""; }
  [[nodiscard]] bool hasFeature(llvm::StringRef feature) const override { return spir_->hasFeature(feature); }
  [[nodiscard]] bool hasBitIntType() const override { return spir_->hasBitIntType(); }
  [[nodiscard]] bool hasInt128Type() const override { return spir_->hasInt128Type(); }
  [[nodiscard]] bool useFP16ConversionIntrinsics() const override { return spir_->useFP16ConversionIntrinsics(); }
  [[nodiscard]] clang::CallingConv getDefaultCallingConv() const override { return spir_->getDefaultCallingConv(); }
  [[nodiscard]] CallingConvCheckResult checkCallingConvention(clang::CallingConv convention) const override {
    return spir_->checkCallingConvention(convention);
  }
  [[nodiscard]] std::optional<unsigned> getDWARFAddressSpace(unsigned space) const override {
    return spir_->getDWARFAddressSpace(space);
  }

 protected:
  [[nodiscard]] llvm::ArrayRef<const char*> getGCCRegNames() const override { return {}; }
  [[nodiscard]] llvm::ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }

 private:
  llvm::IntrusiveRefCntPtr<clang::TargetInfo> spir_;
  AssemblyLanguage language_;
};

inline llvm::IntrusiveRefCntPtr<clang::TargetInfo> with_constraints_of(
    AssemblyLanguage language, llvm::IntrusiveRefCntPtr<clang::TargetInfo> spir) {
  if (language == AssemblyLanguage::none) {
    return spir;
  }
  return llvm::makeIntrusiveRefCnt<AssemblingTarget>(std::move(spir), language);
}

}  // namespace clmimic::sim

// The inline assembly that a device's compiler takes.
#pragma once

#include <cstdint>

namespace clmimic::sim {

// As the behaviour `inline_assembly` lists them.
enum class AssemblyLanguage : std::uint8_t { none, unchecked, x86, ptx, gcn };

struct AssemblyTarget {
  AssemblyLanguage language = AssemblyLanguage::none;
  // Whether it is `asm` as well as `__asm__`.
  bool has_plain_keyword = false;
  // For PTX: 90 for sm_90, and %nsmid.
  std::uint32_t generation = 0;
  std::uint32_t compute_units = 0;

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(language, has_plain_keyword, generation, compute_units);
  }
};

}  // namespace clmimic::sim

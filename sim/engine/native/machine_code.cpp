#include "sim/engine/native/machine_code.hpp"

#include <hwy/targets.h>
#include <sys/mman.h>

#include <cstring>

namespace clmimic::sim {

std::optional<InstructionSet> instruction_set_for_machine_code() {
#if HWY_ARCH_X86_64
  static const std::int64_t targets = hwy::SupportedTargets();
  if ((targets & (HWY_AVX2 | HWY_AVX3)) != 0) {
    return (targets & HWY_AVX3) != 0 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return std::nullopt;
}

std::unique_ptr<MachineCode> MachineCode::load(std::string_view bytes) {
  void* start = mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    return nullptr;
  }
  auto code = std::make_unique<MachineCode>(start, bytes.size());
  std::memcpy(start, bytes.data(), bytes.size());
  return mprotect(start, bytes.size(), PROT_READ | PROT_EXEC) == 0 ? std::move(code) : nullptr;
}

MachineCode::~MachineCode() { munmap(start_, size_); }

RegionFunction MachineCode::function_of(std::size_t region) const {
  return reinterpret_cast<RegionFunction>(static_cast<char*>(start_) +
                                          static_cast<const std::uint32_t*>(start_)[region]);
}

}  // namespace clmimic::sim

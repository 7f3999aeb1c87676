#pragma once

#include <cstddef>

namespace clmimic::sim {

// The host's memory that stands for a device's. It is zero at first, committed only when touched, and mapped apart
// from the program's heap, so its address is never one that a buffer has been given.
class HostBlock {
 public:
  // Blocks are aligned to the least power of two that holds them, from 128 bytes up to this.
  static constexpr std::size_t greatest_alignment = 4096;

  HostBlock() = default;
  // Throws std::bad_alloc.
  explicit HostBlock(std::size_t size);
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  [[nodiscard]] char* data() const { return data_; }

 private:
  std::size_t capacity_ = 0;
  char* data_ = nullptr;
};

}  // namespace clmimic::sim

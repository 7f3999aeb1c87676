#pragma once

#include <cstddef>
#include <cstdint>

namespace clmimic::sim {

// The host's memory that stands for a device's. It is committed only when touched, and mapped apart from the program's
// heap, so its address is never one that a buffer has been given.
class HostBlock {
 public:
  // Blocks are aligned to the least power of two that holds them, from 128 bytes up to this.
  static constexpr std::size_t greatest_alignment = 4096;

  // What a new block may hold in place of zeros: nothing, what an earlier block left for it, or anything.
  enum class Contents : std::uint8_t { zeros, leftovers, any };

  HostBlock() = default;
  // Under a seed, one that the program gets to see has little more than the alignment that it is promised, if that is
  // given. Throws std::bad_alloc.
  explicit HostBlock(std::size_t size, Contents contents = Contents::zeros, std::size_t promised_alignment = 0);
  HostBlock(const HostBlock&) = delete;
  HostBlock& operator=(const HostBlock&) = delete;
  ~HostBlock();

  [[nodiscard]] char* data() const { return data_ + skew_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_ - skew_; }

  void leave_contents() { leaves_contents_ = true; }
  // Whether it came with what an earlier block left for it.
  [[nodiscard]] bool has_leftovers() const { return has_leftovers_; }

  // For a block that has not been touched. `expected_use` is about how many of the bytes are soon to be written.
  void put_junk(std::size_t size, std::size_t expected_use);

 private:
  // The bytes before data().
  std::size_t skew_ = 0;
  std::size_t capacity_ = 0;
  char* data_ = nullptr;
  std::uint32_t junk_mappings_ = 0;
  bool is_reused_ = false;
  bool has_leftovers_ = false;
  bool leaves_contents_ = false;
};

}  // namespace clmimic::sim

// Which bytes of a buffer, an image or an SVM allocation have been set. Any thread may use it.
//
// The shadow's bytes start as untouched zeros, and are inverted if the memory starts unset. They are given back once
// all of it is set. So only the touched part of memory that is partly set has a cost.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "icd/findings/finding.hpp"
#include "icd/region.hpp"

namespace clmimic::sim {

// Its addresses and regions are those of the memory itself.
class ShadowMemory {
 public:
  // Keeps the shadow's bytes in place while a kernel uses them.
  class Loan {
   public:
    // `expected_use` is about how many bytes the kernel will write.
    Loan(ShadowMemory& memory, std::uint64_t expected_use);
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    [[nodiscard]] char* shadow_of(const char* data) const { return memory_.shadow_of(to_word(data)); }
    [[nodiscard]] bool is_inverted() const { return memory_.is_inverted_; }

   private:
    ShadowMemory& memory_;
  };

  struct SpoiltByte {
    Word address;
    // For the store that is likeliest to have put it there.
    std::shared_ptr<const Finding> store;
  };

  ShadowMemory(const char* data, std::uint64_t size, bool is_set);
  ~ShadowMemory();

  // Whether all the bytes below `end` are known to be set.
  [[nodiscard]] bool is_set_below(Word end) const { return offset_of(end) <= set_prefix_.load(); }
  [[nodiscard]] bool is_all_set() const { return set_prefix_.load() == size_; }
  // Whether it started unset, and no command has had the chance to write it.
  [[nodiscard]] bool is_pristine() const { return is_pristine_; }
  void end_pristine() { is_pristine_ = false; }

  void mark_set(const Region& region);
  // The regions have one shape.
  void copy_from(ShadowMemory& source, const Region& from, const Region& to);

  // For a kernel that has it on loan, before it makes any byte from `first` on unset.
  void expect_unset_from(Word first);
  void add_store(Word first, Word end, std::shared_ptr<const Finding> store);

  [[nodiscard]] std::optional<SpoiltByte> find_spoilt(const Region& region);

 private:
  class Bytes;

  struct Store {
    Word first;
    Word end;
    std::shared_ptr<const Finding> finding;
  };

  [[nodiscard]] std::uint64_t offset_of(Word address) const { return std::min(address - start_, size_); }
  [[nodiscard]] bool is_whole(const Region& region) const { return region.size() >= size_ && loans_ == 0; }
  [[nodiscard]] char* shadow_of(Word address) const;
  void provide_bytes();
  void restart(bool is_set);
  void extend_prefix();
  void remember(Store store);

  const Word start_;
  const std::uint64_t size_;
  // The bytes before this offset are set. It grows only while there is no loan.
  std::atomic<std::uint64_t> set_prefix_;
  std::atomic<bool> is_pristine_;

  std::mutex mutex_;
  std::unique_ptr<Bytes> bytes_;
  bool is_inverted_;
  std::uint32_t loans_ = 0;
  // The latest is last. With none, no byte is spoilt.
  std::vector<Store> stores_;
};

}  // namespace clmimic::sim

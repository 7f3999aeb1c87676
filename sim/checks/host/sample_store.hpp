#pragma once

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "icd/checks.hpp"
#include "icd/opencl.hpp"

namespace clmimic::sim {

// Room for samples of lent memory, which is given out in order and taken back all at once. It must live for ever.
class SampleStore {
 public:
  std::optional<Word> add(Word size) {
    if (used_ + size > capacity_) {
      const Word capacity = std::max(used_ + size, 2 * capacity_);
      char* grown = static_cast<char*>(std::realloc(bytes_, capacity));
      if (grown == nullptr) {
        return std::nullopt;
      }
      bytes_ = grown;
      capacity_ = capacity;
    }
    return std::exchange(used_, used_ + size);
  }

  void clear() {
    used_ = 0;
    if (capacity_ > most_sampled_if_thorough) {
      std::free(std::exchange(bytes_, nullptr));
      capacity_ = 0;
    }
  }

  [[nodiscard]] char* at(Word offset) const { return bytes_ + offset; }
  [[nodiscard]] bool is_full() const {
    return used_ >= most_sampled && (used_ >= most_sampled_if_thorough || !chosen_checks().is_thorough());
  }

 private:
  static constexpr Word most_sampled = Word{4} << 20U;
  static constexpr Word most_sampled_if_thorough = Word{256} << 20U;

  char* bytes_ = nullptr;
  Word capacity_ = 0;
  Word used_ = 0;
};

}  // namespace clmimic::sim

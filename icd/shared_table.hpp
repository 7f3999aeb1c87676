// Parts for memory that processes share. They begin as zeros, and take no lock, since a process may die at any point.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <string>
#include <vector>

namespace clmimic {

// Cut short if need be.
template <std::size_t Size>
class FixedText {
 public:
  void set(std::string_view text) { text.copy(letters_.data(), Size); }
  [[nodiscard]] std::string get() const { return {letters_.data(), strnlen(letters_.data(), Size)}; }

 private:
  std::array<char, Size> letters_;
};

// Keys are digests, and never zero.
template <typename Row, std::size_t Size>
class SharedTable {
 public:
  // `fill` is called for a new row, which another thread may meanwhile be using. Null if the table is full.
  template <typename Fill>
  Row* find_or_add(std::uint64_t key, const Fill& fill) {
    for (std::size_t step = 0; step < Size; ++step) {
      const std::size_t place = (key + step) % Size;
      std::uint64_t found = keys_[place];
      if (found == 0 && keys_[place].compare_exchange_strong(found, key)) {
        fill(rows_[place]);
        filled_[count_++] = place + 1;
        return &rows_[place];
      }
      if (found == key) {
        return &rows_[place];
      }
    }
    return nullptr;
  }

  // The oldest is first.
  [[nodiscard]] std::vector<const Row*> list() const {
    std::vector<const Row*> rows;
    for (std::size_t index = 0; index < std::min<std::size_t>(count_, Size); ++index) {
      if (const std::size_t place = filled_[index]; place != 0 && place <= Size) {
        rows.push_back(&rows_[place - 1]);
      }
    }
    return rows;
  }

 private:
  std::atomic<std::size_t> count_;
  std::array<std::atomic<std::uint64_t>, Size> keys_;
  // Places, plus one.
  std::array<std::atomic<std::size_t>, Size> filled_;
  std::array<Row, Size> rows_;
};

}  // namespace clmimic

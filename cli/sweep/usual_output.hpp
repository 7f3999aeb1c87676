// What a program prints when nothing fails, apart from what it prints differently each time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clmimic {

class UsualOutput {
 public:
  // That of two runs. Both must outlive it.
  UsualOutput(std::string_view one, std::string_view other, bool has_several_threads);

  // False if those two have too little in common.
  [[nodiscard]] bool is_known() const { return is_known_; }

  // In words, or nothing if there is none or it can't be told.
  [[nodiscard]] std::optional<std::string> difference_in(std::string_view output) const;

 private:
  std::string_view one_;
  std::string_view other_;
  bool is_shuffled_;
  // Threads may have printed in one order twice by chance.
  bool has_any_order_;
  bool is_known_;
};

}  // namespace clmimic

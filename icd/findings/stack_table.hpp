// Keeps each of the program's call stacks once, with the libraries that its addresses lay in. Any thread may call
// these, and they take no lock, so a fork can't leave one held.
#pragma once

#include <span>
#include <string>

#include "icd/findings/call_stack.hpp"

namespace clmimic {

constexpr std::size_t greatest_stack_value = std::size_t{1} << 15U;

// It outlives the loading that it describes.
struct Library {
  // Empty for the program itself.
  std::string path;
  // What the loading added to the addresses in the file.
  std::uintptr_t base = 0;
  const Library* next = nullptr;

  [[nodiscard]] std::string file() const;
  [[nodiscard]] bool is_loaded_at(std::uintptr_t address) const;
};

struct ReturnAddress {
  std::uintptr_t address = 0;
  // Null for code that was made at run time.
  const Library* library = nullptr;
};

// The innermost is first, in both. As the table fills, stacks are cut short, and in the end they are unknown.
CallStack intern_stack(std::span<const std::uintptr_t> addresses);
std::span<const ReturnAddress> addresses_of(CallStack stack);

}  // namespace clmimic

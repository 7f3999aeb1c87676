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
  // Whether it is the loader, clmimic or a language's runtime, and so has none of the program's code.
  [[nodiscard]] bool is_of_system() const;
  [[nodiscard]] bool is_loaded_at(std::uintptr_t address) const;
};

// Under `rerun` a recorded call takes the place of a stack. Numbers from 2^31 on are not told apart.
constexpr std::uint32_t recorded_call_mark = 1U << 31U;
constexpr CallStack stack_of_recorded_call(std::uint64_t number) {
  return number < recorded_call_mark ? static_cast<CallStack>(recorded_call_mark | number) : CallStack::unknown;
}
constexpr bool is_recorded_call(CallStack stack) { return static_cast<std::uint32_t>(stack) >= recorded_call_mark; }

struct ReturnAddress {
  std::uintptr_t address = 0;
  // Null for code that was made at run time.
  const Library* library = nullptr;
};

// The innermost is first, in both. As the table fills, stacks are cut short, and in the end they are unknown.
CallStack intern_stack(std::span<const std::uintptr_t> addresses);
std::span<const ReturnAddress> addresses_of(CallStack stack);

// Makes current_call_stack give this on every thread, until it is called with `unknown`.
void impose_call_stack(CallStack stack);

}  // namespace clmimic

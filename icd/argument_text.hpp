// A call's arguments as people read them.
#pragma once

#include <string>
#include <vector>

#include "icd/call.hpp"

namespace clmimic {

template <typename Element, typename Show>
std::string list_text(std::string_view bytes, Show&& show) {
  constexpr std::size_t max_elements_shown = 16;
  const std::size_t count = bytes.size() / sizeof(Element);
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < count; ++index) {
    // Every element is passed to `show`, which may be numbering new objects.
    std::string part = show(load<Element>(bytes, index));
    if (index < max_elements_shown) {
      parts.push_back(std::move(part));
    }
  }
  if (count > max_elements_shown) {
    parts.push_back(fmt::format("and {} more", count - max_elements_shown));
  }
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// Both are cut short if they are long.
std::string quoted_text(std::string_view text);
std::string bytes_text(std::string_view bytes);

// What a pointer parameter points to, where that holds no handles: sizes, a format, a name, plain bytes.
std::string pointee_text(const Parameter& parameter, std::string_view bytes);

// Whether a parameter means the same in every run: a number, a size or a name, but no handle, address or data.
bool is_plain(const Parameter& parameter);

// The call with its plain arguments, as in "clCreateKernel(kernel_name="blur")". `subject` comes before them.
std::string plain_call_text(CallId id, const Arguments& arguments, std::string_view subject = {});

}  // namespace clmimic

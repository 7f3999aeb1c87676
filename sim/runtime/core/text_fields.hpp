#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace clmimic::sim {

// Puts each value in the place of its "{name}". Other braces stay as they are.
inline std::string filled(std::string text,
                          std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  for (const auto& [name, value] : fields) {
    const std::string field = "{" + std::string(name) + "}";
    for (std::size_t at = text.find(field); at != std::string::npos; at = text.find(field, at + value.size())) {
      text.replace(at, field.size(), value);
    }
  }
  return text;
}

}  // namespace clmimic::sim

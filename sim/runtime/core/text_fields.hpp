#pragma once

#include <map>
#include <string>
#include <string_view>

namespace clmimic::sim {

using Fields = std::map<std::string_view, std::string>;

// Puts each value in the place of its "{name}". Other braces stay as they are, and so do any in the values.
inline std::string filled(std::string_view pattern, const Fields& fields) {
  std::string text;
  while (!pattern.empty()) {
    const std::size_t close = pattern.front() == '{' ? pattern.find('}') : std::string_view::npos;
    const auto field = close == std::string_view::npos ? fields.end() : fields.find(pattern.substr(1, close - 1));
    text += field == fields.end() ? pattern.substr(0, 1) : field->second;
    pattern.remove_prefix(field == fields.end() ? 1 : close + 1);
  }
  return text;
}

}  // namespace clmimic::sim

// Text from a trace inside JSON.
#pragma once

#include <string>

namespace clmimic::inspect {

// With its quotes, in ASCII. Bytes that are not UTF-8 become U+FFFD.
void add_json_string(std::string& out, std::string_view text);

inline std::string json_string(std::string_view text) {
  std::string quoted;
  add_json_string(quoted, text);
  return quoted;
}

}  // namespace clmimic::inspect

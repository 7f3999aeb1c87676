// Reads an environment variable that turns something on.
#pragma once

#include <string_view>

namespace clmimic {

constexpr bool is_switched_on(std::string_view value) {
  return !value.empty() && value != "0" && value != "false" && value != "no" && value != "off";
}

}  // namespace clmimic

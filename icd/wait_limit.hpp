#pragma once

#include "icd/settings.hpp"

namespace clmimic {

inline double wait_limit_seconds() {
  const char* text = std::getenv(settings::wait_limit.variable);
  const double seconds = text == nullptr ? 0 : std::strtod(text, nullptr);
  return seconds > 0 ? seconds : settings::default_wait_limit;
}

}  // namespace clmimic

// What the user has left out of matching.
#pragma once

#include <string>
#include <vector>

#include "icd/watched_memory.hpp"

namespace clmimic {

class Exemptions {
 public:
  // Lists of KERNEL:ARG and of KERNEL:ARG:OFFSET:LENGTH. Throws a Failure that names a malformed one.
  Exemptions(std::string_view arguments, std::string_view byte_ranges);
  static Exemptions from_environment();

  // `name` is empty if the parameter's name is unknown.
  [[nodiscard]] std::vector<Range> ranges_for(std::string_view kernel, std::size_t index, std::string_view name) const;

 private:
  struct Exemption {
    std::string kernel;
    std::string argument;
    Range bytes;
  };

  std::vector<Exemption> exemptions_;
};

}  // namespace clmimic

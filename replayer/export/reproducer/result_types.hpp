// The element types that results are compared by, as constants for support.h.
#pragma once

#include <map>

#include "replayer/values/tolerance.hpp"

namespace clmimic::exporting {

class ResultTypes {
 public:
  explicit ResultTypes(const values::Tolerance& tolerance) : tolerance_(tolerance) {}

  // The constant's name. Empty for a type that has nothing to compare.
  const std::string& name_of(const values::Type& type);
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  [[nodiscard]] std::string initializer_of(const values::Member& member) const;
  [[nodiscard]] std::string initializer_of(const values::ElementType& type) const;

  values::Tolerance tolerance_;
  values::Type last_type_;
  std::string last_name_;
  std::map<std::string, std::string> names_by_initializer_;
  std::map<std::string, int> uses_of_name_;
  std::string definitions_;
};

}  // namespace clmimic::exporting

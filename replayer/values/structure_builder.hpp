// Lays out a structure by OpenCL C's rules, with the members of those inside it as its own.
#pragma once

#include "replayer/values/element_type.hpp"

namespace clmimic::values {

const Type& address_type();

class StructureBuilder {
 public:
  explicit StructureBuilder(std::string name) { structure_.name = std::move(name); }

  // False if the member's type or count is unknown, or the structure grows too large to describe.
  bool add(std::string_view name, const Type& type, Word count);
  [[nodiscard]] std::size_t members() const { return structure_.members.size(); }
  // Null if it is empty.
  Type finish();

 private:
  ElementType structure_;
};

}  // namespace clmimic::values

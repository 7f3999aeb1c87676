// What a pointer parameter points to, as a C expression.
#pragma once

#include "replayer/export/reproducer/variables.hpp"
#include "replayer/values/element_type.hpp"

namespace clmimic::exporting {

// For an operand that is bytes, other than a kernel's argument of a known type.
CText pointer_to_input(const Variables& variables, const CallSpec& call, const Parameter& parameter,
                       const script::Operand& operand);

struct TypedValue {
  std::string type;
  CText pointer;
};

// A handle, or a number or a vector of `type`, which may be null. Absent for anything else.
std::optional<TypedValue> typed_value(const Variables& variables, const script::Operand& operand,
                                      const values::ElementType* type);

CText patch_value(const Variables& variables, const script::Patch& patch);

}  // namespace clmimic::exporting

// Names each form of each operation. Clang compiles this to the IR that operation_library.cpp copies from.

#include "sim/program/operation_semantics.hpp"

namespace clmimic::sim::semantics {

#define OPERATION(name, ...)                                                          \
  extern "C" const auto narrow_##name = &Form<Operation::name, Width::narrow>::apply; \
  extern "C" const auto wide_##name = &Form<Operation::name, Width::wide>::apply;
#include "sim/program/operations.def"
#undef OPERATION

}  // namespace clmimic::sim::semantics

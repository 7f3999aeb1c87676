// The names of OpenCL's errors, enumerations and flags.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "icd/call_table.hpp"

namespace clmimic {

struct Constant {
  std::string_view name;
  std::int64_t value;
};

// Errors, and the enumerations that share one range of numbers, with core names before those of extensions.
std::span<const Constant> all_constants();

// The flags and states, whose numbers only their context can name.
std::vector<Constant> all_flags();

// Each gives the number itself where there is no name for it.
std::string error_name(cl_int status);
std::string constant_name(Word value);
std::string number_text(Word value, Notation notation);

// The queries from `first` to `last` that have names which start with `prefix`.
std::vector<Word> constants_named(std::string_view prefix, Word first, Word last);

// The extension functions that Khronos' headers declare.
std::span<const char* const> known_extension_functions();

// What kind of object a query answers with, if it answers with handles.
ObjectKind object_in_answer(Word query);

}  // namespace clmimic

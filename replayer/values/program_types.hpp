// The types of a program's kernels' parameters, read from its source without a compiler.
//
// Unlike the analysis in replayer/source, this proves nothing: it only decides how bytes are compared and shown. So it
// runs the preprocessor as a typical driver would, and takes the likeliest reading.
#pragma once

#include <map>
#include <span>

#include "icd/source/includes.hpp"
#include "replayer/values/element_type.hpp"

namespace clmimic::values {

struct TypedParameter {
  std::string kernel;
  // -1 stands for the memory that a kernel reaches through pointers.
  int index = -1;
  std::string name;
  // Of the value, or of what it points to. Never null.
  Type type = unknown_type();
  // It is declared as a pointer to bytes, and `type` is what the kernel casts it to.
  bool is_cast = false;
  // Every use is a load, though it may not be declared const.
  bool only_loads = false;
  bool is_used_once = false;
  bool is_pointer = false;
  bool is_local = false;
};

constexpr std::size_t max_parameters_typed = 1024;

struct ProgramTypes {
  std::map<std::string, std::vector<std::shared_ptr<const TypedParameter>>, std::less<>> kernels;
};

// Takes any text, in time and memory that are bounded by its length.
ProgramTypes read_program_types(std::string_view source, std::span<const Header> headers, std::string_view options);

}  // namespace clmimic::values

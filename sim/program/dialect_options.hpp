// How a driver's compiler differs from Clang.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clmimic::sim {

enum class Construct : std::uint8_t {
#define CONSTRUCT(name, sample, help) name,
#include "sim/program/constructs.def"
#undef CONSTRUCT
};

// `usual` is what docs/compiler.md says of the generic profile, and otherwise what Clang does.
enum class Treatment : std::uint8_t { usual, refused, warned, accepted };

struct Treatments {
  // One for each construct.
  std::vector<Treatment> all;

  [[nodiscard]] Treatment of(Construct construct) const { return all[static_cast<std::size_t>(construct)]; }
  [[nodiscard]] bool refuses(Construct construct) const { return of(construct) == Treatment::refused; }
  // With or without a warning.
  [[nodiscard]] bool allows(Construct construct) const { return of(construct) >= Treatment::warned; }
};

// Something in a source that OpenCL C forbids, and that the profile's compiler has accepted.
struct Leniency {
  enum class Kind : std::uint8_t {
    recursion,
    integer_as_pointer,
    undeclared_function,
    work_group_barrier,
    atomic_of_long,
    // These need a later language than the specification gives a build with no -cl-std.
    generic_pointer,
    global_variable,
    newer_function,
  };

  Kind kind{};
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

// As the behaviour `diagnostic_style` has them.
enum class LogStyle : std::uint8_t { numbered, unnumbered, brief };

// A -D or a -U.
struct MacroEdit {
  // NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
  std::string text;
  bool defines = true;

  [[nodiscard]] std::string name() const { return text.substr(0, text.find_first_of("=( \t\r\n")); }
};

}  // namespace clmimic::sim

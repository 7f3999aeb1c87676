// Reads the simple declarations that parameters, members, typedefs and casts nearly always are:
// qualifiers and a type, stars, a name, array sizes. Anything else is refused.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "replayer/source/program_text.hpp"

namespace clmimic {

// Only those spelt out are set. `has_macro` says that there may be others.
struct Qualifiers {
  bool is_const = false;
  bool is_constant = false;
  bool is_write_only = false;
  bool is_read_write = false;
  bool has_macro = false;
};

// With none of `name`, `tag` and `body`, the type is unknown.
struct TypeSpecifier {
  std::string_view name;  // A built-in type or a typedef. Signedness is dropped, so `unsigned short int` is "short".
  std::string_view tag;
  std::optional<std::size_t> body;  // The opening brace of a struct defined in place.
  Qualifiers qualifiers;
};

struct Declarator {
  std::optional<std::size_t> name;
  std::size_t stars = 0;
  Qualifiers pointee_qualifiers;        // Of what the outermost pointer points to.
  std::vector<std::size_t> dimensions;  // 0 where the size is not a literal.
};

struct Declaration {
  TypeSpecifier type;
  std::vector<Declarator> declarators;
};

std::optional<Declaration> parse_declaration(const ProgramText& text, TokenRange range);

}  // namespace clmimic

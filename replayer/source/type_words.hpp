// The words that OpenCL C declarations are made of.

#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace clmimic {

// OpenCL's own qualifiers may be spelt with two leading underscores.
inline bool spells(std::string_view word, std::string_view qualifier) {
  return word == qualifier || (word.starts_with("__") && word.substr(2) == qualifier);
}

inline bool is_attribute(std::string_view word) { return word == "__attribute__" || word == "__attribute"; }

inline bool is_tag_keyword(std::string_view word) { return word == "struct" || word == "union" || word == "enum"; }

inline bool is_read_only_qualifier(std::string_view word) { return spells(word, "const") || spells(word, "constant"); }

inline bool is_image_type(std::string_view word) {
  return (word.starts_with("image1d_") || word.starts_with("image2d_") || word.starts_with("image3d_")) &&
         word.ends_with("_t");
}

// A word that may stand beside a type without changing its layout.
bool is_qualifier(std::string_view word);

// A word of C's integer types, several of which may make one type.
bool is_integer_keyword(std::string_view word);

struct ArithmeticType {
  std::size_t scalar_size = 0;  // 0 if it depends on the device.
  std::size_t lanes = 1;
  bool fits_address = false;
};

// Knows the built-in scalars and vectors.
std::optional<ArithmeticType> arithmetic_type(std::string_view word);

}  // namespace clmimic

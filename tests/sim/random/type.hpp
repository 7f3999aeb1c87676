// OpenCL C's scalar and vector types.
#pragma once

#include <string>

namespace random_kernels {

struct Type {
  enum class Kind { signed_integer, unsigned_integer, floating };

  Kind kind = Kind::unsigned_integer;
  unsigned bits = 32;
  unsigned length = 1;

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  [[nodiscard]] bool is_vector() const { return length > 1; }
  [[nodiscard]] Type with_length(unsigned other) const { return {kind, bits, other}; }
  [[nodiscard]] Type as_unsigned() const { return {Kind::unsigned_integer, bits, length}; }

  // An unsigned type that is not promoted to int, so that its arithmetic wraps.
  [[nodiscard]] Type wrapping() const {
    return {Kind::unsigned_integer, !is_vector() && bits < 32 ? 32 : bits, length};
  }

  [[nodiscard]] std::string name() const {
    const std::string suffix = is_vector() ? std::to_string(length) : "";
    if (is_floating()) {
      return (bits == 32 ? "float" : "double") + suffix;
    }
    const char* stem = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
    return (kind == Kind::unsigned_integer ? "u" : "") + (stem + suffix);
  }

  // Goes before a value in brackets, of the same length.
  [[nodiscard]] std::string conversion() const { return is_vector() ? "convert_" + name() : "(" + name() + ")"; }
};

constexpr Type uint_type{};

}  // namespace random_kernels

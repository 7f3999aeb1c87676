// What a mangled name says about a built-in function. LLVM's own types lack signedness and what a pointer points to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/program/address_space.hpp"

namespace clmimic::sim {

struct ParameterType {
  enum class Kind : std::uint8_t { none, boolean, signed_integer, unsigned_integer, floating, named };

  // For a pointer, the fields up to `is_atomic` describe what it points to. `none` is void.
  Kind kind = Kind::none;
  // Of one element of a number.
  unsigned bits = 0;
  // 1 for a scalar.
  unsigned length = 1;
  // Of a named type, such as "ocl_image2d_ro", "ocl_sampler", "ocl_event" or "memory_order".
  std::string_view name;
  bool is_atomic = false;

  bool is_pointer = false;
  AddressSpace space = AddressSpace::private_memory;
  bool is_const = false;
  bool is_volatile = false;

  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] bool is_integer() const { return is_signed() || kind == Kind::unsigned_integer; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  [[nodiscard]] bool is_number() const { return is_integer() || is_floating(); }

  bool operator==(const ParameterType&) const = default;
};

struct Signature {
  std::string_view name;
  std::vector<ParameterType> parameters;
};

// Nothing if the name is not mangled, or has a type that no built-in function takes. The result points into `mangled`.
std::optional<Signature> demangle(std::string_view mangled);

// "frexp(f32,i32*)", "dot(f64x3,f64x3)". Qualifiers and address spaces are left out.
std::string overload_key(const Signature& signature);

}  // namespace clmimic::sim

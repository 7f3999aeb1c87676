// What the elements of some memory are: numbers, vectors, pixels or plain structures.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "icd/opencl.hpp"

namespace clmimic::values {

enum class Kind : std::uint8_t {
  unknown,
  signed_integer,
  unsigned_integer,
  floating,
  // An image's channel that stands for a fraction. Drivers may round to either neighbour.
  signed_normalized,
  unsigned_normalized,
  // It differs from run to run, so it is never compared.
  address,
};

struct Scalar {
  Kind kind = Kind::unknown;
  // 1, 2, 4 or 8.
  std::uint8_t size = 4;
  // For a channel of a packed pixel. With no `bits`, it has them all.
  std::uint8_t shift = 0;
  std::uint8_t bits = 0;

  bool operator==(const Scalar&) const = default;
};

// `count` scalars side by side: one number, the lanes of a vector, or an array.
struct Member {
  // As in ".position". Empty unless the element is a structure or a packed pixel.
  std::string name;
  Word offset = 0;
  Scalar scalar;
  Word count = 1;

  bool operator==(const Member&) const = default;
};

struct ElementType {
  // As OpenCL C spells it. It may come from a trace, so pass it through `printable`.
  std::string name;
  // With its padding, which is the bytes in no member. Never zero.
  Word size = 0;
  Word alignment = 1;
  std::vector<Member> members;

  [[nodiscard]] bool is_known() const { return !name.empty(); }
  // The one scalar that all its members are made of, if there is one. A float3 has room for four.
  [[nodiscard]] std::optional<Scalar> common_scalar() const;
  bool operator==(const ElementType&) const = default;
};

using Type = std::shared_ptr<const ElementType>;

// Words of four bytes, with no name.
const Type& unknown_type();
// "float4", "uint". Null for any other word.
Type built_in_type(std::string_view name);
Type pixel_type(const cl_image_format& format);

// Of the scalar at the start of `bytes`. A long double holds every one exactly.
long double number_in(Scalar scalar, std::string_view bytes);
// With as many digits as tell it from its neighbours.
std::string scalar_text(Scalar scalar, std::string_view bytes);
// "2.5", "{1, 2, 3}", "{.x = 1, .y = 2}". Absent if the type is unknown or is not of that size.
std::optional<std::string> value_text(const ElementType& type, std::string_view bytes);

}  // namespace clmimic::values

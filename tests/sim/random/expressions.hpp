// Random expressions. None has a side effect, and each has exactly one right value whatever its operands hold, except
// that the sign and payload of a NaN never show.
#pragma once

#include <string_view>
#include <vector>

#include "tests/sim/random/dice.hpp"
#include "tests/sim/random/type.hpp"

namespace random_kernels {

// Something that can be read, such as "v3" or "a2[@i % 5]".
struct Place {
  enum class Access { read, write, address };

  // A pattern for Expressions::expand.
  std::string text;
  Type type;
  // Each allows the ones before it. Only private memory that is not part of a union may have its address taken.
  Access access = Access::read;
  // The same in all of a group's work-items, provided that its indices are.
  bool is_uniform = false;
  // In the local memory that work-items pass values through.
  bool is_shared = false;
};

class Expressions {
 public:
  // What an expression may read.
  struct Limits {
    bool is_uniform = false;
    bool avoids_shared = false;
  };

  // Chooses the few types that one kernel's variables have.
  explicit Expressions(Dice& dice);

  // Fills in a pattern from left to right:
  //   @T  an expression of `type`      $T  its name         $t  a conversion to it
  //   @U  one of its unsigned twin     $W  type.wrapping()  $w  a conversion to that
  //   @i  a uint                       @c  a condition      @n  a small number
  //   @L  a literal of `type`          @p  a place of `type`, or else a literal
  std::string expand(std::string_view pattern, Type type = uint_type);

  // A uint that depends on every bit of the value.
  static std::string digest(const std::string& value, Type type);

  // Some of a vector's components, as in ".s20". They can be assigned to if they are `distinct`.
  std::string swizzle(unsigned from_length, unsigned to_length, bool distinct);

  Type any_type() { return dice_.pick(types_); }

  std::vector<Place> places;
  Limits limits;

 private:
  std::string placeholder(char sigil, char letter, Type type);
  std::string expression(Type type);
  std::string composite(Type type);
  std::string converted(Type type);
  std::string regrouped(Type type);
  std::string condition();
  std::string leaf(Type type);
  std::string literal(Type type);
  std::string scalar_literal(Type type);

  Dice& dice_;
  std::vector<Type> types_;
  int depth_ = 0;
  int depth_limit_ = 0;
};

}  // namespace random_kernels

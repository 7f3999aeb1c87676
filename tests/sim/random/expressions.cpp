#include "tests/sim/random/expressions.hpp"

#include <algorithm>

#include "tests/sim/random/draft.hpp"

namespace random_kernels {
namespace {

using Kind = Type::Kind;

// Each has exactly the type asked for, so that overloads resolve, and binds as tightly as a cast.
constexpr std::string_view integer_forms[] = {
    "$t($w(@T) + $w(@T))",
    "$t($w(@T) + $w(@T))",
    "$t($w(@T) - $w(@T))",
    "$t($w(@T) * $w(@T))",
    "$t($w(@T) * $w(@L) + $w(@T))",
    "$t($w(@T) << $w(@T))",
    "$t($w(@T) << @n)",
    "$t(-$w(@T))",
    "$t(@T >> @T)",
    "$t(@T >> @n)",
    "$t(@T & @T)",
    "$t(@T | @T)",
    "$t(@T ^ @T)",
    "$t(@T ^ @T)",
    "$t(~@T)",
    "$t(@T / ((@T & ($T)(63)) + ($T)(1)))",
    "$t(@T % ((@T & ($T)(63)) + ($T)(1)))",
    "$t(@T / (~(@T & ($T)(63)) - ($T)(1)))",
    "$t(@T / ($T)(1 + @n))",
    "$t(@T % ($T)(1 + @n))",
    "$t(@T % ($T)(11) * (@T % ($T)(11)) - @T % ($T)(11))",
    "$t(@T < @T)",
    "$t(@T >= @T)",
    "$t(!@T)",
    "$t(@T > @T ? @T : @T)",
    "$t(@c ? @T : @T)",
    "min(@T, @T)",
    "max(@T, @T)",
    "$t(abs(@T))",
    "add_sat(@T, @T)",
    "mul_hi(@T, @T)",
    "rotate(@T, @T)",
    "popcount(@T)",
    "clz(@T)",
    "bitselect(@T, @T, @T)",
    "select(@T, @T, @U)",
};

constexpr std::string_view floating_forms[] = {
    "(@T + @T)",       "(@T - @T)",      "(@T * @T)",           "(@T * @L + @T)",     "(-@T)",
    "fma(@T, @T, @T)", "fabs(@T)",       "floor(@T)",           "ceil(@T)",           "trunc(@T)",
    "rint(@T)",        "(@c ? @T : @T)", "(@T < @T ? @T : @T)", "select(@T, @T, @U)",
};

// For floats these are not exactly defined.
constexpr std::string_view double_forms[] = {"(@T / @T)", "sqrt(fabs(@T))"};

constexpr std::string_view condition_forms[] = {
    "(@i % 2)",  "(@i % 3 == 0)", "(@i % 7 != 1)", "(@i % 16 < @n)", "(@i & 4)",   "(@i < @i)",
    "(@i < @n)", "(@c && @c)",    "(@c || @c)",    "(!@c)",          "(@c != @c)", "(@c ? @c : @c)",
};
constexpr std::string_view scalar_comparisons[] = {"(@T < @T)", "(@T <= @T)", "(@T > @T)", "(@T != @T)", "(@T == @T)"};
constexpr std::string_view vector_comparisons[] = {"any(@T > @T)", "all(@T != @T)", "any(@T == @T)"};

// Shapes of divergence that random values seldom make: one lane, a prefix, whole chunks, whole rows.
constexpr std::string_view lane_conditions[] = {
    "(get_local_id(0) == 0)",           "(get_local_id(0) < @n)", "(get_global_id(0) % 2 == 1)",
    "(get_global_id(0) / 16 % 2 == 0)", "(get_local_id(1) != 1)", "(get_global_id(0) > 40)",
    "(get_global_id(1) < @n)",
};

}  // namespace

Expressions::Expressions(Dice& dice) : dice_(dice), types_{uint_type, uint_type} {
  for (unsigned count = dice.between(1, 4); count > 0; --count) {
    const Kind kind = dice.pick({Kind::signed_integer, Kind::signed_integer, Kind::unsigned_integer, Kind::floating});
    const unsigned bits = kind == Kind::floating ? dice.pick({32U, 64U}) : dice.pick({8U, 16U, 32U, 64U});
    types_.push_back({kind, bits, dice.percent(60) ? 1 : dice.pick({2U, 2U, 3U, 3U, 4U, 4U, 4U, 8U, 16U})});
  }
}

std::string Expressions::expand(std::string_view pattern, Type type) {
  if (depth_ == 0) {
    depth_limit_ = dice_.pick({1, 2, 2, 3, 3, 4});
  }
  ++depth_;
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '@' || pattern[at] == '$') {
      text += placeholder(pattern[at], pattern[at + 1], type);
      ++at;
    } else {
      text += pattern[at];
    }
  }
  --depth_;
  return text;
}

std::string Expressions::placeholder(char sigil, char letter, Type type) {
  if (sigil == '$') {
    const Type named = letter == 'W' || letter == 'w' ? type.wrapping() : type;
    return letter == 'T' || letter == 'W' ? named.name() : named.conversion();
  }
  switch (letter) {
    case 'T':
      return expression(type);
    case 'U':
      return expression(type.as_unsigned());
    case 'i':
      return expression(uint_type);
    case 'c':
      return replaceable(condition(), "1");
    case 'n':
      return std::to_string(dice_.below(12));
    case 'L':
      return literal(type);
    default:
      return leaf(type);
  }
}

std::string Expressions::expression(Type type) {
  const bool is_leaf = depth_ >= depth_limit_ || dice_.percent(20);
  return replaceable(is_leaf ? leaf(type) : composite(type), type == uint_type ? "1u" : "(" + type.name() + ")(1)");
}

std::string Expressions::composite(Type type) {
  const unsigned choice = dice_.below(100);
  if (choice < 18) {
    return converted(type);
  }
  if (choice < (type.is_vector() ? 40 : 24)) {
    return regrouped(type);
  }
  if (!type.is_floating()) {
    return expand(dice_.pick(integer_forms), type);
  }
  return expand(type.bits == 64 && dice_.percent(20) ? dice_.pick(double_forms) : dice_.pick(floating_forms), type);
}

// From another kind of element.
std::string Expressions::converted(Type type) {
  const Type source = any_type();
  if (type == uint_type && dice_.percent(50)) {
    return digest(expand("@p", source), source);
  }
  const Type from = source.with_length(type.length);
  if (from.is_floating() && !type.is_floating()) {
    // fmin and fmax drop a NaN, and leave a value that every integer type holds.
    return type.conversion() + expand("(fmin(fmax(fabs(@T), ($T)(0.5f)), ($T)(127)))", from);
  }
  const bool saturates = !type.is_floating() && dice_.percent(25);
  return (saturates ? "convert_" + type.name() + "_sat" : type.conversion()) + expand("(@T)", from);
}

// From the same kind of element, in another number.
std::string Expressions::regrouped(Type type) {
  if (type.is_vector() && dice_.percent(40)) {
    std::string parts;
    for (unsigned left = dice_.percent(25) ? 1 : type.length; left > 0;) {
      const unsigned length = std::min(left, dice_.pick({1U, 2U, 3U, 4U}));
      parts += expand(parts.empty() ? "@T" : ", @T", type.with_length(length));
      left -= length;
    }
    return "((" + type.name() + ")(" + parts + "))";
  }
  const auto is_kin = [&](Type other) { return other.is_vector() && other.with_length(type.length) == type; };
  const auto kin = std::ranges::find_if(types_, is_kin);
  const Type from = kin != types_.end() ? *kin : type.with_length(dice_.pick({2U, 3U, 4U}));
  const std::string vector = expand("(@T)", from);
  return vector + swizzle(from.length, type.length, false);
}

std::string Expressions::swizzle(unsigned from_length, unsigned to_length, bool distinct) {
  if (from_length == 2 * to_length && dice_.percent(50)) {
    return dice_.pick({".lo", ".hi", ".even", ".odd"});
  }
  std::string unused = std::string("0123456789abcdef").substr(0, from_length);
  std::string text = ".s";
  for (unsigned count = 0; count < to_length; ++count) {
    const unsigned index = dice_.below(unused.size());
    text += unused[index];
    unused.erase(index, distinct ? 1 : 0);
  }
  return text;
}

std::string Expressions::condition() {
  if (!limits.is_uniform && dice_.percent(15)) {
    return expand(dice_.pick(lane_conditions));
  }
  if (depth_ <= depth_limit_ && dice_.percent(65)) {
    return expand(dice_.pick(condition_forms));
  }
  const Type type = any_type();
  return expand(type.is_vector() ? dice_.pick(vector_comparisons) : dice_.pick(scalar_comparisons), type);
}

std::string Expressions::leaf(Type type) {
  std::vector<const Place*> readable;
  for (const Place& place : places) {
    const bool is_allowed = (place.is_uniform || !limits.is_uniform) && !(place.is_shared && limits.avoids_shared);
    const bool is_shallow = depth_ <= depth_limit_ || place.text.find("@i") == std::string::npos;
    if (place.type == type && is_allowed && is_shallow) {
      // Variables carry the results of earlier statements, which is what the test is about.
      readable.insert(readable.end(), place.access == Place::Access::read ? 1 : 3, &place);
    }
  }
  if (readable.empty() && type != uint_type && dice_.percent(70)) {
    const std::string spread = type.with_length(1).conversion() + "(" + leaf(uint_type) + ")";
    const std::string offsets = literal(type);
    return "(" + type.name() + ")((" + type.name() + ")(" + spread + (type.is_floating() ? ") * " : ") ^ ") + offsets +
           ")";
  }
  return readable.empty() || dice_.percent(12) ? literal(type) : expand(dice_.pick(readable)->text, type);
}

std::string Expressions::literal(Type type) {
  if (!type.is_vector()) {
    return scalar_literal(type);
  }
  std::string elements;
  for (unsigned count = dice_.percent(30) ? 1 : type.length; count > 0; --count) {
    elements += (elements.empty() ? "" : ", ") + scalar_literal(type.with_length(1));
  }
  return "((" + type.name() + ")(" + elements + "))";
}

std::string Expressions::scalar_literal(Type type) {
  if (type.is_floating()) {
    const std::string digits = std::to_string(static_cast<int>(dice_.below(2000)) - 1000);
    return "(" + digits + dice_.pick({".0", ".5", "e-2", "e-3", "e-3", "e7"}) + (type.bits == 32 ? "f)" : ")");
  }
  const std::uint64_t top = std::uint64_t{1} << (type.bits - 1);
  const std::uint64_t random = dice_.bits();
  const std::uint64_t value = dice_.pick(
      {random, random, random, random % 10, random % 300, top, top - 1, ~std::uint64_t{0}, top >> random % 8});
  const std::string digits = std::to_string(value & (top | (top - 1))) + (type.bits == 64 ? "ul" : "u");
  return type == uint_type ? digits : type.conversion() + digits;
}

std::string Expressions::digest(const std::string& value, Type type) {
  std::string bits = value;
  if (type.is_floating()) {
    bits = "as_" + type.as_unsigned().name() + "(NO_NAN(" + type.name() + ", " + value + "))";
  }
  if (type.bits == 64) {
    bits = "BOTH_HALVES(" + bits + ")";
  }
  bits = uint_type.with_length(type.length).conversion() + "(" + bits + ")";
  return type.is_vector() ? "fold" + std::to_string(type.length) + "(" + bits + ")" : bits;
}

}  // namespace random_kernels

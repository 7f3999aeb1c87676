// Reads the part of the Itanium mangling that Clang uses for OpenCL C's built-in functions on SPIR targets.

#include "sim/compiler/builtins/signature.hpp"

#include <array>
#include <charconv>

namespace clmimic::sim {
namespace {

using Kind = ParameterType::Kind;

struct BasicType {
  std::string_view code;
  Kind kind;
  unsigned bits;
};

constexpr std::array basic_types = {
    BasicType{"v", Kind::none, 0},
    BasicType{"b", Kind::boolean, 1},
    BasicType{"c", Kind::signed_integer, 8},
    BasicType{"a", Kind::signed_integer, 8},
    BasicType{"h", Kind::unsigned_integer, 8},
    BasicType{"s", Kind::signed_integer, 16},
    BasicType{"t", Kind::unsigned_integer, 16},
    BasicType{"i", Kind::signed_integer, 32},
    BasicType{"j", Kind::unsigned_integer, 32},
    BasicType{"l", Kind::signed_integer, 64},
    BasicType{"m", Kind::unsigned_integer, 64},
    BasicType{"Dh", Kind::floating, 16},
    BasicType{"f", Kind::floating, 32},
    BasicType{"d", Kind::floating, 64},
};

class Demangler {
 public:
  explicit Demangler(std::string_view text) : rest_(text) {}

  std::optional<Signature> signature() {
    const auto name = consume("_Z") ? identifier() : std::nullopt;
    if (!name) {
      return std::nullopt;
    }
    Signature result{*name, {}};
    if (rest_ == "v") {
      return result;
    }
    while (!rest_.empty()) {
      const auto parameter = type();
      if (!parameter) {
        return std::nullopt;
      }
      result.parameters.push_back(*parameter);
    }
    return result;
  }

 private:
  bool consume(std::string_view prefix) {
    const bool matches = rest_.starts_with(prefix);
    if (matches) {
      rest_.remove_prefix(prefix.size());
    }
    return matches;
  }

  std::optional<unsigned> number(int base = 10) {
    unsigned value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    rest_.remove_prefix(end - rest_.data());
    return error == std::errc{} ? std::optional(value) : std::nullopt;
  }

  std::optional<std::string_view> identifier() {
    const auto size = number();
    if (!size || *size > rest_.size()) {
      return std::nullopt;
    }
    const std::string_view text = rest_.substr(0, *size);
    rest_.remove_prefix(*size);
    return text;
  }

  std::optional<ParameterType> type() {
    for (const BasicType& basic : basic_types) {
      if (consume(basic.code)) {
        ParameterType result;
        result.kind = basic.kind;
        result.bits = basic.bits;
        return result;
      }
    }
    if (consume("S")) {
      return substitution();
    }
    const auto result = consume("P") ? pointer() : consume("Dv") ? vector() : consume("U7_Atomic") ? atomic() : named();
    if (result) {
      earlier_types_.push_back(*result);
    }
    return result;
  }

  std::optional<ParameterType> substitution() {
    constexpr int base = 36;
    const auto sequence = number(base);
    const std::size_t index = sequence ? std::size_t{*sequence} + 1 : 0;
    return consume("_") && index < earlier_types_.size() ? std::optional(earlier_types_[index]) : std::nullopt;
  }

  std::optional<ParameterType> pointer() {
    const auto space = consume("U3AS") ? digit() : 0;
    consume("r");
    const bool is_volatile = consume("V");
    const bool is_const = consume("K");
    auto result = type();
    if (!result || result->is_pointer || space > static_cast<unsigned>(AddressSpace::generic)) {
      return std::nullopt;
    }
    result->space = static_cast<AddressSpace>(space);
    result->is_volatile = is_volatile;
    result->is_const = is_const;
    // The qualified type counts even when nothing shows, because `private` is a qualifier with no spelling.
    earlier_types_.push_back(*result);
    result->is_pointer = true;
    return result;
  }

  // A name's length may follow at once, so that this is not a number().
  unsigned digit() {
    const char character = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return static_cast<unsigned>(character - '0');
  }

  std::optional<ParameterType> vector() {
    const auto length = number();
    auto result = length && consume("_") ? type() : std::nullopt;
    if (result) {
      result->length = *length;
    }
    return result;
  }

  std::optional<ParameterType> atomic() {
    auto result = type();
    if (result) {
      result->is_atomic = true;
    }
    return result;
  }

  std::optional<ParameterType> named() {
    const auto name = identifier();
    if (!name) {
      return std::nullopt;
    }
    ParameterType result;
    result.kind = Kind::named;
    result.name = *name;
    return result;
  }

  std::string_view rest_;
  std::vector<ParameterType> earlier_types_;
};

}  // namespace

std::optional<Signature> demangle(std::string_view mangled) { return Demangler(mangled).signature(); }

std::string overload_key(const Signature& signature) {
  std::string key(signature.name);
  key += '(';
  for (const ParameterType& parameter : signature.parameters) {
    if (key.back() != '(') {
      key += ',';
    }
    if (parameter.kind == Kind::named) {
      key += parameter.name;
    } else {
      key += parameter.is_floating() ? 'f' : parameter.is_signed() ? 'i' : 'u';
      key += std::to_string(parameter.bits);
    }
    if (parameter.length > 1) {
      key += 'x';
      key += std::to_string(parameter.length);
    }
    if (parameter.is_pointer) {
      key += '*';
    }
  }
  key += ')';
  return key;
}

}  // namespace clmimic::sim

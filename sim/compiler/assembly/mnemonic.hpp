// What the name of a PTX instruction says, and whether PTX has such an instruction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic::sim::assembly {

struct ScalarType {
  enum class Kind : std::uint8_t { untyped, unsigned_integer, signed_integer, floating };

  Kind kind = Kind::untyped;
  // One for a predicate.
  unsigned bits = 0;

  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] bool is_floating() const { return kind == Kind::floating; }
  [[nodiscard]] bool is_integer() const { return is_signed() || kind == Kind::unsigned_integer; }
  [[nodiscard]] std::string name() const;
};

// From "u32", "pred" and their kind.
std::optional<ScalarType> scalar_type(std::string_view name);

class Mnemonic {
 public:
  // Throws Invalid unless PTX has the instruction on a device of this generation, which is 90 for sm_90 and zero for
  // any. It keeps pointers into the text.
  Mnemonic(std::string_view text, unsigned generation);

  [[nodiscard]] std::string_view opcode() const { return opcode_; }
  [[nodiscard]] const std::vector<ScalarType>& types() const { return types_; }
  // Throws NotSimulated if it has fewer, as it does when a type is no scalar.
  [[nodiscard]] ScalarType type(std::size_t index = 0) const;

  // Removes the first of these modifiers that it has, and returns it. Empty if it has none. Spaces separate them.
  std::string_view take(std::string_view choices);
  // Removes all of them, because they make no difference to the simulator.
  void ignore(std::string_view choices);
  // Throws NotSimulated if a modifier has not been taken.
  void expect_no_modifiers() const;

  // The modifiers that are left in alphabetical order, then the types: "_cc_lo_u32" for "mad.lo.cc.u32".
  [[nodiscard]] std::string suffixes() const;

 private:
  [[nodiscard]] bool has(std::string_view choices) const;
  void check_form(unsigned generation) const;

  std::string_view opcode_;
  std::vector<std::string_view> modifiers_;
  std::vector<ScalarType> types_;
};

// Whether `word` is one of `words`, which spaces separate.
bool is_among(std::string_view word, std::string_view words);

}  // namespace clmimic::sim::assembly

// Reads the text of inline assembly. An operand of the `asm` statement is a register with a name such as "$0".
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic::sim::assembly {

// No assembler would take the text, so the build fails.
struct Invalid : std::runtime_error {
  using runtime_error::runtime_error;
};

// The text may well be right, but the simulator can't run it.
struct NotSimulated {};

struct Operand {
  // `single` is the bits of a float, and `real` those of a double.
  enum class Kind : std::uint8_t { name, integer, single, real, list, address, pair };

  Kind kind = Kind::integer;
  // Of a register or a label, or the base of an address if it has one.
  std::string name;
  // What follows a dot after the name, as in "%tid.x" or "r.b0".
  std::string selector;
  // After "!".
  bool is_negated = false;
  // Of a number, or the offset of an address.
  std::uint64_t bits = 0;
  // Of "{a, b}" or "a|b".
  std::vector<Operand> elements;
};

struct Statement {
  enum class Kind : std::uint8_t { instruction, label, open_scope, close_scope };

  Kind kind = Kind::instruction;
  // The predicate after "@", or nothing.
  std::string guard;
  // As in "mad.lo.u32" or ".reg", or the label.
  std::string mnemonic;
  // Left unread, because instructions that are not simulated have forms of operands of their own.
  std::string operands;
};

// These throw Invalid.
std::vector<Statement> split_ptx(std::string_view text);
std::vector<Statement> split_gcn(std::string_view text);
std::vector<Operand> read_operands(std::string_view text);

// The parts between the separators, without space around them. Empty parts are left out.
std::vector<std::string_view> words_of(std::string_view text, char separator);

}  // namespace clmimic::sim::assembly

// An instruction of AMD's GCN is the function of sim/builtins/gcn.cl that is named after it.

#include <llvm/ADT/StringExtras.h>

#include "sim/compiler/assembly/instructions.hpp"

namespace clmimic::sim::assembly {

void translate_gcn(Machine& machine, const Statement& statement) {
  const std::string lower = llvm::StringRef(statement.mnemonic).lower();
  llvm::StringRef name = lower;
  if (!is_among(name.split('_').first, "v s ds buffer tbuffer flat global scratch image exp") &&
      !name.starts_with('.') && !statement.operands.starts_with(':')) {
    throw Invalid("there is no such instruction");
  }
  if (is_among(name, "s_nop s_waitcnt s_sleep s_setprio")) {
    return;
  }
  std::ignore = name.consume_back("_e32") || name.consume_back("_e64");
  llvm::Function& function = machine.library("gcn_" + name);

  // Modifiers and the hardware's own registers are not simulated, and can't be told from mistakes.
  std::vector<Operand> operands;
  for (const std::string_view text : words_of(statement.operands, ',')) {
    if (name.contains("_co_") && is_among(text, "vcc vcc_lo")) {
      continue;
    }
    const bool is_plain = text == "vcc" || ((text[0] == '$' || text[0] == '-' || llvm::isDigit(text[0])) &&
                                            text.find_first_of(" \t") == text.npos && !text.starts_with("-$"));
    if (!is_plain) {
      throw NotSimulated{};
    }
    llvm::append_range(operands, read_operands(text));
  }
  const std::size_t results = function.getReturnType()->isVoidTy() ? 0 : 1;
  expect_operands(operands, results + function.arg_size());
  llvm::Value* result =
      machine.call(function, machine.read_arguments(function, Operands(operands).drop_front(results), false));
  if (results != 0) {
    machine.write_result(operands[0], result, false);
  }
}

}  // namespace clmimic::sim::assembly

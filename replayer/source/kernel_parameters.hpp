// Describes the parameters of one definition of a kernel.

#pragma once

#include <optional>
#include <vector>

#include "replayer/source/kernel_signatures.hpp"
#include "replayer/source/program_text.hpp"
#include "replayer/source/token_pasting.hpp"
#include "replayer/source/type_table.hpp"

namespace clmimic {

// Each range is what the brackets enclose, and is absent if the preprocessor may change where they end.
struct FunctionDefinition {
  std::optional<TokenRange> parameters;
  std::optional<TokenRange> body;
};

// Absent if the number of parameters is unknown. `functions` are all those that the program declares.
std::optional<std::vector<KernelParameter>> describe_parameters(const ProgramText& text, TypeTable& types,
                                                                const Words& functions,
                                                                const FunctionDefinition& definition);

}  // namespace clmimic

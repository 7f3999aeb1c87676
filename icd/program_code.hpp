// The code that a live call hands to the driver.
#pragma once

#include <string>
#include <vector>

#include "icd/call.hpp"

namespace clmimic {

// One source with its strings joined, one IL module, or a binary for each device. Empty for other calls.
std::vector<std::string> read_program_code(const Call& call);

// The names in clCompileProgram's header_include_names.
std::vector<std::string> embedded_header_names(const Call& call);

}  // namespace clmimic

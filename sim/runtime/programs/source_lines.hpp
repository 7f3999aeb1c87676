#pragma once

#include "icd/findings/finding.hpp"
#include "sim/program/program_info.hpp"

namespace clmimic::sim {

// For a place as the compiler named it, with the line's text where that can be found.
SourceLine source_line_in(const ProgramInfo& program, std::string_view file, std::uint32_t line, std::uint32_t column);

}  // namespace clmimic::sim

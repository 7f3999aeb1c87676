// --tolerance, which means the same to every command that compares results.
#pragma once

#include "cli/command.hpp"
#include "replayer/values/tolerance.hpp"

namespace clmimic {

// Pass the text to values::Tolerance::parse once the options have been read.
inline void add_tolerance_option(CommandLine& options, std::string& text) {
  options.add_text(settings::tolerance, "REL[,ABS]", text, false);
}

}  // namespace clmimic

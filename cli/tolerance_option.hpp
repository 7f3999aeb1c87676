// --tolerance, which means the same to every command that compares results.
#pragma once

#include "cli/command.hpp"
#include "replayer/values/tolerance.hpp"

namespace clmimic {

inline CLI::Option* add_tolerance_option(CLI::App& command, values::Tolerance& tolerance) {
  return command
      .add_option_function<std::string>(
          "--tolerance", [&tolerance](const std::string& text) { tolerance = values::Tolerance::parse(text); },
          "How far floating-point results may differ; 0 asks for the same bits (default: 1e-4 for float, 1e-9 for "
          "double, 1e-2 for half)")
      ->type_name("REL[,ABS]");
}

}  // namespace clmimic

// Reads the options string of clBuildProgram and clCompileProgram.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clmimic {

// `-D A=1` and `-DA=1` are both {"-D", "A=1"}. An option with no operand, as `-cl-std=CL2.0`, is all flag.
struct BuildOption {
  std::string flag;
  std::string value;

  bool names_include_directory() const;
  bool names_included_file() const;

  bool operator==(const BuildOption&) const = default;
};

// Double quotes group and are removed, and a backslash protects a double quote or a space. Single quotes group too,
// but are removed only around a whole word or a directory, since `-DC='a'` defines a character.
std::vector<BuildOption> split_build_options(std::string_view options);

// The #define line that a -D option with this value stands for.
std::string define_directive(std::string_view value);

}  // namespace clmimic

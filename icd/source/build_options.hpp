// Reads the options string of clBuildProgram and clCompileProgram.

#pragma once

#include <cstdint>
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

// Drivers differ in these. The defaults take what any of them takes.
struct OptionSyntax {
  // `around_words` groups, but removes the quotes only around a whole word or a directory, since `-DC='a'` defines a
  // character.
  enum class SingleQuotes : std::uint8_t { around_words, everywhere, plain };

  std::string_view separators = " \t\n\r\f\v";
  SingleQuotes single_quotes = SingleQuotes::around_words;
  // Whether a backslash protects a double quote or a space.
  bool has_escapes = true;
  // Double quotes always group, and are always removed from the definition of a macro.
  bool unquotes_only_macros = false;
};

std::vector<BuildOption> split_build_options(std::string_view options, const OptionSyntax& syntax = {});

// The #define line that a -D option with this value stands for.
std::string define_directive(std::string_view value);

}  // namespace clmimic

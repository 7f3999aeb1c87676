// The places in one text that inlining must act on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "icd/source/macros.hpp"

namespace clmimic::sealing {

struct Mark {
  enum class Kind : std::uint8_t {
    // These are replaced.
    include,
    include_next,
    import,
    pragma_once,
    has_include,
    // These stay.
    open_conditional,
    next_branch,
    close_conditional,
    define,
    undefine,
    line,
  };

  Kind kind{};
  // A directive ends before its line ending.
  std::size_t begin = 0;
  std::size_t end = 0;
  std::uint32_t next_line = 0;
  // The tokens after the directive's name, or between the parentheses of __has_include. Of a macro, only the name.
  std::vector<Token> operand;
  // Which of its macro's definitions a #define is, from 1.
  std::size_t definition = 0;

  [[nodiscard]] bool includes() const { return kind <= Kind::import; }
};

struct Outline {
  std::vector<Mark> marks;
  // Set if all but a #pragma once is within `#ifndef G`, which `#define G` follows. The last mark is then its #endif.
  std::string_view guard;
  std::size_t guard_mark = 0;
};

// Adds the text's definitions to `macros`. Both results point into the lexer and its text.
Outline read_outline(Lexer& lexer, MacroTable& macros);

}  // namespace clmimic::sealing

// Puts headers in the place of the directives that include them.
//
// Conditionals stay for the compiler to evaluate, since they depend on the driver's own macros. So a header is copied
// to every directive that may be the first to include it, and a computed include becomes a conditional itself.
#pragma once

#include "replayer/sealing/texts.hpp"

namespace clmimic::sealing {

struct InlinedText {
  // What must come before the source. With any such lines, the text needs `first_line` before it.
  std::string prologue;
  std::string first_line;
  std::string text;
};

// Throws a Failure if the result would pass the limit.
InlinedText inline_headers(const Texts& texts);

}  // namespace clmimic::sealing

// The guarantee behind sealing: after this, no compiler finds a request for a file in the text.
//
// Compilers disagree on trigraphs, raw strings, digit separators and odd line splices, and so on where comments and
// strings end. So nothing here relies on a lexer: whatever is a directive under any reading is renamed, even if it lies
// in a comment under ours.
#pragma once

#include <string>
#include <string_view>

namespace clmimic::sealing {

struct DefusedText {
  // Lines to go before the text. They take away the operators that its macros could put together. Nearly always empty.
  std::string prologue;
  std::string text;
};

// `options` may define macros too. Throws a Failure if inline assembly asks for a file.
DefusedText defuse(std::string text, std::string_view options);

}  // namespace clmimic::sealing

// Finds the headers on disk that a build may read.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic {

struct Header {
  std::string name;  // As the directive spells it after macro expansion, so it may be an absolute path.
  std::string text;

  bool operator==(const Header&) const = default;
};

// Returns each file once, in the order of first visit. Conditionals are not evaluated, so there may be more files than
// the compiler reads. Those that are missing or not regular are skipped.
//
// The search goes through the including file's directory, the -I directories and the current directory. Drivers
// disagree on the order of the last two, so a match in each is returned.
// `embedded` are clCompileProgram's input headers: they win over the disk and are followed, but are not returned.
std::vector<Header> read_included_headers(std::string_view source, std::string_view options,
                                          std::span<const Header> embedded = {});

}  // namespace clmimic

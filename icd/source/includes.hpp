// Finds the headers on disk that a build may read.

#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clmimic {

struct Header {
  std::string name;  // As the directive spells it after macro expansion, so it may be an absolute path.
  std::string text;
  // The key of each Inclusion that leads to it, and a null character after each. Names alone would not tell two headers
  // of one name apart, and paths would tell of the user's machine.
  std::string inclusions{};  // NOLINT(readability-redundant-member-init): so that it may be left out

  bool operator==(const Header& other) const { return name == other.name && text == other.text; }
};

// One text's request for a header.
struct Inclusion {
  enum class Form : char { quoted = '"', angled = '<', option = '-' };

  // Texts are numbered: the source is 0, the embedded headers follow, and then those from disk.
  std::size_t includer = 0;
  Form form = Form::quoted;
  bool is_next = false;
  std::string name;

  // A spelling with no delimiters is taken as it is: some drivers keep the quotes of `-D HEADER="a.h"`, which we
  // remove.
  static Inclusion of(std::size_t includer, std::string_view spelling, bool is_next);
  [[nodiscard]] std::string key() const;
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

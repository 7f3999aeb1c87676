// `show --private`: what a trace gives away to whoever gets it.
#pragma once

#include <set>

#include "replayer/inspect/output.hpp"
#include "replayer/inspect/personal_text.hpp"
#include "replayer/inspect/program_parts.hpp"

namespace clmimic::inspect {

struct Disclosure {
  // Of pieces and of clues. The rest are only counted.
  static constexpr std::size_t max_kept = 10'000;

  // A source, a header, a binary, a log or some options. Equal ones are one piece.
  struct Piece {
    ProgramPart::Kind kind{};
    std::uint32_t process = 0;
    std::uint64_t program = 0;
    Word size = 0;
    // A header's name, or the options themselves.
    std::string text;
    // Those that a source defines.
    std::set<std::string> kernels;
  };
  struct Total {
    std::uint64_t pieces = 0;
    std::uint64_t bytes = 0;
  };
  struct Clue {
    // The first, and how many texts have it.
    std::string place;
    std::uint64_t places = 0;
    std::uint64_t last_text = 0;
  };

  std::vector<Piece> pieces;
  std::map<ProgramPart::Kind, Total> totals;
  std::map<std::pair<Personal, std::string>, Clue> clues;
  bool has_more_clues = false;
  // Why some of the trace could not be searched. Empty if all was.
  std::string damage;
};

Disclosure find_disclosure(const Trace& trace, const Survey& survey);

void print_disclosure(Output& out, const Trace& trace, const Survey& survey, const Disclosure& disclosure);
void print_disclosure_json(Output& out, const Trace& trace, const Survey& survey, const Disclosure& disclosure);

}  // namespace clmimic::inspect

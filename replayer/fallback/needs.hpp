// Which of the log's entries can still matter. One pass from its end finds the bytes and objects that are live.
#pragma once

#include "replayer/fallback/history.hpp"

namespace clmimic::fallback {

struct Needs {
  // By the entry's number.
  std::vector<bool> is_needed;
  std::uint64_t count = 0;
  // For programs whose headers have changed or gone since they were built: a creation's source with the headers inside,
  // and a build's options to go with it.
  std::map<std::uint64_t, std::string> replaced_texts;
};

Needs find_needs(const History& history);

}  // namespace clmimic::fallback

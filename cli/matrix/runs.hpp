// A program's runs under several profiles, with how each was answered.
#pragma once

#include <deque>

#include "cli/batch/run.hpp"
#include "icd/journal.hpp"

namespace clmimic {

struct ProfileRun : Run {
  explicit ProfileRun(std::string name) : profile(std::move(name)) {
    settings = {{settings::profile, profile}, {settings::journal, journal.path()}};
    is_hung = [this] { return journal.has_hang(); };
    // Until it has run.
    stop = Stop::interrupt;
  }

  std::string profile;
  Journal journal;
};

using Runs = std::deque<ProfileRun>;

}  // namespace clmimic

// Compares two builds: what they were made from, and with which options.
#pragma once

#include "replayer/diff/findings.hpp"

namespace clmimic::diff {

// Whether they differ. Comments, layout and temporary paths do not count.
bool compare_builds(Session& session, const Step& a, const Step& b);

// The start of a build's log, from its first error on if it has one.
std::vector<std::string> log_lines(std::string_view log);

}  // namespace clmimic::diff

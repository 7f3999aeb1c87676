// What `clmimic matrix` prints.
#pragma once

#include "cli/matrix/runs.hpp"

namespace clmimic {

// A row for each run, with the details beneath it, and then the standard error of the runs that failed.
std::string table_of(const Runs& runs);

}  // namespace clmimic

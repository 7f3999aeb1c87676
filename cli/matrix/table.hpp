// What `clmimic matrix` prints.
#pragma once

#include "cli/batch/junit_file.hpp"
#include "cli/matrix/runs.hpp"

namespace clmimic {

// A row for each run, with the details beneath it, and then the standard error of the runs that failed. Each row
// becomes a case too.
std::string table_of(const Runs& runs, JunitFile& junit);

}  // namespace clmimic

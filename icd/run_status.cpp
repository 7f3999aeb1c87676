#include "icd/run_status.hpp"

#include <unistd.h>

#include "icd/report.hpp"

namespace clmimic {

std::uint64_t standard_error_file() {
  struct stat status{};
  fstat(STDERR_FILENO, &status);
  return status.st_ino ^ (status.st_dev << 32U);
}

int RunStatus::Flags::verdict() const {
  if (has_finding) {
    return exit_finding;
  }
  return has_failure ? exit_failure : 0;
}

RunStatus::RunStatus() : memory_(sizeof(Flags)) { flags().error_file = standard_error_file(); }

RunStatus::RunStatus(std::string path) : memory_(sizeof(Flags), std::move(path)) {}

}  // namespace clmimic

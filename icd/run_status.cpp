#include "icd/run_status.hpp"

#include "icd/report.hpp"

namespace clmimic {

int RunStatus::Flags::verdict() const {
  if (has_finding) {
    return exit_finding;
  }
  return has_failure ? exit_failure : 0;
}

RunStatus::RunStatus() : memory_(sizeof(Flags)) {}

RunStatus::RunStatus(std::string path) : memory_(sizeof(Flags), std::move(path)) {}

}  // namespace clmimic

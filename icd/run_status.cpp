#include "icd/run_status.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>

#include "icd/report.hpp"

namespace clmimic {
namespace {

// Follows the flags. A process may outlive the launcher, whose id and descriptor may then be another program's.
constexpr std::string_view signature = "clmimic run";

File new_file() {
  File file = File::in_memory("clmimic-run");
  file.write_at(sizeof(RunStatus::Flags), {signature});
  return file;
}

File launchers_file(std::string path) {
  File file(std::move(path), O_RDWR | O_NONBLOCK | O_NOCTTY);
  std::array<char, signature.size()> found{};
  if (!file.read_at(sizeof(RunStatus::Flags), found) || std::string_view(found.data(), found.size()) != signature) {
    throw SystemFailure("cannot reach the launcher", ESRCH);
  }
  return file;
}

}  // namespace

int RunStatus::Flags::verdict() const {
  if (has_finding) {
    return exit_finding;
  }
  return has_failure ? exit_failure : 0;
}

RunStatus::RunStatus() : file_(new_file()), memory_(*file_, 0, sizeof(Flags)) {}

RunStatus::RunStatus(std::string path) : memory_(launchers_file(std::move(path)), 0, sizeof(Flags)) {}

std::string RunStatus::path() const { return file_->path_for_others(); }

}  // namespace clmimic

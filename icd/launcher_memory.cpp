#include "icd/launcher_memory.hpp"

#include <fcntl.h>

#include <array>
#include <cerrno>

#include "icd/report.hpp"

namespace clmimic {
namespace {

// Follows the memory. A process may outlive the launcher, whose id and descriptor may then be another program's.
constexpr std::string_view signature = "clmimic run";

File new_file(std::uint64_t size) {
  File file = File::in_memory("clmimic-run");
  file.write_at(size, {signature});
  return file;
}

File launchers_file(std::uint64_t size, std::string path) {
  File file(std::move(path), O_RDWR | O_NONBLOCK | O_NOCTTY);
  std::array<char, signature.size()> found{};
  if (!file.read_at(size, found) || std::string_view(found.data(), found.size()) != signature) {
    throw SystemFailure("cannot reach the launcher", ESRCH);
  }
  return file;
}

}  // namespace

LauncherMemory::LauncherMemory(std::uint64_t size) : file_(new_file(size)), memory_(*file_, 0, size) {}

LauncherMemory::LauncherMemory(std::uint64_t size, std::string path)
    : memory_(launchers_file(size, std::move(path)), 0, size) {}

}  // namespace clmimic

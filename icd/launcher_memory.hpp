// Memory that the launcher shares with the program's processes. It is all zeros at first, and leaves no file behind.
#pragma once

#include <optional>

#include "icd/file.hpp"
#include "icd/report.hpp"

namespace clmimic {

class LauncherMemory {
 public:
  // For the launcher.
  explicit LauncherMemory(std::uint64_t size);
  // For a process of the program. Throws a SystemFailure if the launcher is out of reach.
  LauncherMemory(std::uint64_t size, std::string path);

  // What other processes open, for as long as this one lives.
  [[nodiscard]] std::string path() const { return file_->path_for_others(); }
  [[nodiscard]] char* data() const { return memory_.data(); }

 private:
  std::optional<File> file_;
  Mapping memory_;
};

// Opens something that lives in such memory, for good. Null if there is no path, if the launcher has ended, or if this
// process is in a container.
template <typename Shared>
const Shared* reach_launcher(std::string_view path) {
  try {
    return path.empty() ? nullptr : new Shared(std::string(path));
  } catch (const SystemFailure&) {
    return nullptr;
  }
}

}  // namespace clmimic

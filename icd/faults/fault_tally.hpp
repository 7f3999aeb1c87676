// Shared memory in which processes count what fault rules have met, so that the launcher can name those that fired in
// none of them.
#pragma once

#include <atomic>
#include <vector>

#include "icd/launcher_memory.hpp"
#include "icd/shared_table.hpp"

namespace clmimic {

class FaultTally {
 public:
  struct Counts {
    std::atomic<std::uint64_t> matches;
    std::atomic<std::uint64_t> firings;
  };

  // For the launcher.
  FaultTally();
  // For a process of the program. Throws a SystemFailure if the launcher is out of reach.
  explicit FaultTally(std::string path);

  [[nodiscard]] std::string path() const { return memory_.path(); }

  // They begin at zero. Null if there is no room for another rule.
  [[nodiscard]] Counts* counts_of(std::string_view rule) const;
  [[nodiscard]] bool has_fired(std::string_view rule) const;
  // A message for each.
  [[nodiscard]] std::vector<std::string> unfired() const;

 private:
  struct Row;
  using Rows = SharedTable<Row, 1024>;

  [[nodiscard]] Rows& rows() const { return *reinterpret_cast<Rows*>(memory_.data()); }

  LauncherMemory memory_;
};

}  // namespace clmimic

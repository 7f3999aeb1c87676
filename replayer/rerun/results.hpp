// Compares the bytes that commands give with the recorded ones.
#pragma once

#include "replayer/rerun/twin.hpp"
#include "replayer/script/step.hpp"
#include "replayer/values/comparison.hpp"

namespace clmimic::rerun {

class Results {
 public:
  // Before the driver is loaded.
  explicit Results(const Job& job);

  // `index` counts the script's Expects. Returns the lines that describe a difference, or none.
  std::vector<std::string> compare(const script::Expect& expected, std::uint64_t index, std::string_view actual);

 private:
  struct Verdict {
    std::optional<values::Difference> difference;
    bool depends_on_junk = false;
  };

  Verdict compare_written_bytes(const script::Expect& expected, const values::Runs& runs, std::uint64_t index,
                                std::string_view actual);
  [[nodiscard]] std::vector<std::string> describe(const script::Expect& expected, const Verdict& verdict) const;

  const Job& job_;
  Twin twin_;
  // Asked only where the first leaves a doubt, and about the difference that is described.
  Twin second_twin_;
};

}  // namespace clmimic::rerun

// The maintainer's changes to the recorded programs.
#pragma once

#include <map>

#include "replayer/script/script.hpp"

namespace clmimic::rerun {

class Edits {
 public:
  struct Change {
    ProgramEdits files;
    std::optional<std::string> options;
  };

  Edits() = default;
  // Each of `sources` is FILE, FOLDER, NUMBER=FILE or HEADER=FILE. Throws a Failure for one that matches nothing.
  Edits(const Trace& trace, const std::vector<std::string>& sources, std::string more_options);

  [[nodiscard]] bool is_empty() const { return changes_.empty() && more_options_.empty(); }
  [[nodiscard]] SealedProgram seal(script::ProgramPlace program, const RecordedBuild& build) const;
  [[nodiscard]] bool was_last_build_edited() const { return was_last_build_edited_; }

 private:
  std::map<script::ProgramPlace, Change> changes_;
  std::string more_options_;
  mutable bool was_last_build_edited_ = false;
};

}  // namespace clmimic::rerun

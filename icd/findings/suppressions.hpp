// The findings that the user knows of, and does not want to hear of. docs/reports.md has the file's form.
#pragma once

#include "icd/findings/finding.hpp"

namespace clmimic {

class Suppressions {
 public:
  // An empty path gives none. Throws a Failure that names the file and the line.
  explicit Suppressions(const std::string& path);

  [[nodiscard]] bool cover(const Finding& finding) const;

  struct Condition {
    enum class Subject : std::uint8_t { check, kernel, library };

    Subject subject;
    std::string pattern;
  };

 private:
  // A finding is covered if it meets every condition of some line.
  std::vector<std::vector<Condition>> lines_;
};

}  // namespace clmimic

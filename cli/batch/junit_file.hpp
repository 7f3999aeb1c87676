// The file that --junit names.
#pragma once

#include <map>

#include "cli/batch/run.hpp"
#include "icd/junit.hpp"

namespace clmimic {

class JunitFile {
 public:
  // With no path it does nothing. It empties the file, so that a wrong path shows before the work, and so that an
  // earlier run's results are never taken for this one's. Throws a Failure.
  JunitFile(const std::string& path, std::string_view command, const std::vector<std::string>& program);

  [[nodiscard]] bool is_wanted() const { return file_.has_value(); }

  // Its group is filled in. `order` is its place in the file.
  void add(std::uint64_t order, JunitCase test);
  // For a run that passes if its status is zero.
  void add(std::uint64_t order, std::string name, const Run& run, std::string_view details = {});
  void write() const;

 private:
  std::optional<File> file_;
  std::string suite_;
  std::map<std::uint64_t, JunitCase> cases_;
};

}  // namespace clmimic

// The file that --report names. Every process adds to it under a lock, and each change replaces it whole, so it is
// valid however they end.
#pragma once

#include "icd/findings/report_formats.hpp"

namespace clmimic {

// Every function throws a Failure that names the file.
class ReportFile {
 public:
  explicit ReportFile(const std::string& path);

  // Leaves a report with no findings.
  void clear() const;
  // A repeat of what is there adds to its count. A file that is missing, or is no report, counts as an empty one.
  void add(const std::vector<FindingRecord>& records) const;

 private:
  void update(const std::vector<FindingRecord>& records, bool keeps_earlier) const;

  ReportFormat format_;
  std::string path_;
};

}  // namespace clmimic

// The launcher's part in writing a trace: beginning the file, and tidying it when the command has ended.
#pragma once

#include <filesystem>

#include "traces/indexer.hpp"

namespace clmimic {

class TraceOutput {
 public:
  // An existing file is refused unless `replace` is set, and even then it stays until there is something to record.
  TraceOutput(const std::filesystem::path& path, bool replace);
  TraceOutput(const TraceOutput&) = delete;
  TraceOutput& operator=(const TraceOutput&) = delete;
  // Removes a trace that was not finished and is not worth keeping.
  ~TraceOutput();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Empty unless an existing file is to be replaced. The first process that records renames it to path().
  [[nodiscard]] const std::filesystem::path& staged_path() const { return staged_; }

  // As it is now, wherever the trace is.
  [[nodiscard]] FileHeader header();

  // Notes how the command ended. False if some process that it started is still recording.
  [[nodiscard]] bool finish(Ending ending);

 private:
  [[nodiscard]] const std::filesystem::path& current_path() const;

  std::filesystem::path path_;
  std::filesystem::path staged_;
  bool is_kept_ = false;
  std::optional<Indexer> indexer_;
};

}  // namespace clmimic

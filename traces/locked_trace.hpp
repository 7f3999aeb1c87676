// Exclusive access to the end of a trace that several processes write.
#pragma once

#include "traces/format.hpp"

namespace clmimic {

// The file is opened anew each time, because a program may close or reuse any descriptor that a guest keeps.
// The lock belongs to the process, so its threads must take turns by other means.
class LockedTrace {
 public:
  explicit LockedTrace(const std::string& path);

  [[nodiscard]] const File& file() const { return file_; }

  // Each makes the change, and that of `header`, visible to others.
  void append(const Frame& frame);
  // Returns where the journal's contents start.
  std::uint64_t append_journal(std::uint32_t process);
  void commit() const { write_file_header(file_, header); }

  // Says "still recording" for as long as a mapping of this file lasts, however the process ends.
  void mark_in_use() const;
  [[nodiscard]] bool is_in_use() const;

  FileHeader header;

 private:
  File file_;
};

}  // namespace clmimic

// Turns a call stack into the few frames that tell a reader where the program was.
#pragma once

#include <filesystem>
#include <map>

#include "icd/findings/record.hpp"
#include "icd/findings/stack_table.hpp"

struct backtrace_state;

namespace clmimic {

// For one thread at a time. It reads debug information when it is first asked, and that memory can't be given back.
class Symboliser {
 public:
  explicit Symboliser(std::filesystem::path root) : root_(std::move(root)) {}

  // Without those of the loader, the C library and system headers. Empty on a thread of the driver's own.
  std::vector<HostFrame> telling_frames(CallStack stack);

  // Printable, and relative if it lies below the root.
  [[nodiscard]] std::string shown_path(const std::filesystem::path& path) const;

 private:
  struct Reader {
    backtrace_state* state = nullptr;
    // Where the reader takes the library to be.
    std::uintptr_t base = 0;
  };

  Reader reader_for(const ReturnAddress& frame);
  // More than one if calls were inlined. Paths and names are as the library has them.
  std::vector<HostFrame> frames_at(const ReturnAddress& frame);

  std::filesystem::path root_;
  std::map<const Library*, Reader> readers_;
  // A state knows only the libraries that had been loaded when it was made.
  backtrace_state* newest_state_ = nullptr;
  std::uint64_t loadings_known_ = 0;
};

}  // namespace clmimic

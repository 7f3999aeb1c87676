// Gives every run the same standard input. The launcher's own is read only as fast as the runs take it, so it need
// never end. A terminal is not read at all: nobody would see what the runs ask for.
#pragma once

#include <poll.h>

#include "icd/file.hpp"

namespace clmimic {

class SharedInput {
 public:
  SharedInput();

  // The bytes from `offset` on, as many as can be had without waiting and up to some limit.
  std::string read_from(std::uint64_t offset);
  // Whether there will never be more than `size` bytes.
  [[nodiscard]] bool ends_at(std::uint64_t size) const { return has_ended_ && size == size_; }

 private:
  // All that has been read, for the runs that begin later.
  File kept_ = File::temporary();
  std::uint64_t size_ = 0;
  bool has_ended_;
};

// The pipe to one run.
class InputFeed {
 public:
  InputFeed();
  InputFeed(const InputFeed&) = delete;
  InputFeed& operator=(const InputFeed&) = delete;
  ~InputFeed();

  [[nodiscard]] int reading_end() const { return reading_end_; }
  // Once the run has it.
  void close_reading_end();

  // Passes on some input if it can, and returns what to wait for before the next call. SIGPIPE must be blocked.
  pollfd advance(SharedInput& input);

 private:
  int reading_end_;
  int writing_end_;
  std::uint64_t sent_ = 0;
};

}  // namespace clmimic

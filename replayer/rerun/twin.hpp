// A second rerun of the same process, in which new memory holds a known byte.
//
// A result may include bytes that nothing ever wrote. They are garbage in the recording and must not count as a
// difference. A twin tells them apart, on any driver: they are the ones that hold its byte. It starts only when a
// result differs, and from then on runs only as far as it is asked to.
//
// It runs the recorded kernels, and on the simulator as the recorded device. So a byte that an edit or another vendor
// fails to write is still a difference.
#pragma once

#include "replayer/rerun/board.hpp"
#include "replayer/rerun/child.hpp"

namespace clmimic::rerun {

class Twin {
 public:
  // Before the driver is loaded, since it forks.
  Twin(const Job& job, char filler);
  Twin(const Twin&) = delete;
  Twin& operator=(const Twin&) = delete;
  ~Twin();

  // Whether it runs just what the main process does.
  [[nodiscard]] bool is_alike() const {
    return job_.options.edits.is_empty() && job_.options.target != RerunOptions::Target::profile;
  }
  [[nodiscard]] char filler() const { return filler_; }
  // Its bytes for the script's Expect with this index, which must rise each time. Nothing if it did not get so far.
  std::optional<std::string> result(std::uint64_t index, Word size);

 private:
  const Job& job_;
  const char filler_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int socket_ = -1;
  std::optional<Child> child_;
};

}  // namespace clmimic::rerun

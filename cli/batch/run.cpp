#include "cli/batch/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace clmimic {

std::string_view Capture::text() const {
  if (!mapping_) {
    size_ = file_.size();
    // A mapping can't be empty.
    mapping_.emplace(file_, 0, std::max<std::uint64_t>(size_, 1));
  }
  return {mapping_->data(), size_};
}

std::string Run::status_text() const {
  switch (stop) {
    case Stop::hang:
      return "hung";
    case Stop::time_limit:
      return "timed out";
    case Stop::output_limit:
      return "over 1 GiB of output";
    case Stop::interrupt:
      return "interrupted";
    default: {
      const char* signal = sigabbrev_np(status - 128);
      return signal == nullptr ? std::to_string(status) : fmt::format("{} (SIG{})", status, signal);
    }
  }
}

}  // namespace clmimic

#include "replayer/rerun/board.hpp"

#include "icd/report.hpp"
#include "traces/call_text.hpp"

namespace clmimic::rerun {

std::string Job::call_text(CallId call, Serial serial) const {
  return fmt::format("{} ({})", spec_of(call).name, call_label(trace, process, serial));
}

void Job::note(const std::string& text) const {
  const std::uint64_t digest = digest_of(text).low | 1U;
  for (std::atomic<std::uint64_t>& printed : board.notes) {
    if (printed == 0) {
      printed = digest;
      report(text);
    }
    if (printed == digest) {
      return;
    }
  }
}

}  // namespace clmimic::rerun

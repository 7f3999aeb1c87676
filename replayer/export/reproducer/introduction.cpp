#include "replayer/export/reproducer/introduction.hpp"

#include <ranges>

#include "icd/constants.hpp"
#include "icd/report.hpp"
#include "replayer/export/reproducer/c_text.hpp"
#include "traces/summary.hpp"

namespace clmimic::exporting {
namespace {

constexpr std::uint64_t most_listed = 5;

}  // namespace

void Introduction::note(const script::Issue& issue) {
  has_calls_ = true;
  if (issue.never_returned) {
    note_failure(issue.serial, issue.named_call(),
                 "never returned; the program " + ending_text(trace_.header().ending));
  } else if (issue.status.value_or(CL_SUCCESS) != CL_SUCCESS) {
    note_failure(issue.serial, issue.named_call(), "gave " + error_name(*issue.status));
  }
}

void Introduction::note(const script::Expect& result) {
  may_compare_junk_ = may_compare_junk_ || std::ranges::any_of(result.runs, [](const values::Run& run) {
                        return run.writer && run.writer->may_have_left_junk;
                      });
}

void Introduction::note(const script::ExpectStatus& ending) {
  if (ending.status < 0) {
    note_failure(ending.serial, ending.call, "enqueued a command that ended with " + error_name(ending.status));
  }
}

void Introduction::note_failure(Serial serial, CallId call, std::string_view what) {
  if (++failures_ <= most_listed) {
    first_failures_ += fmt::format("//   call #{}, {}, {}\n", serial, spec_of(call).name, comment_text(what));
  }
}

std::string Introduction::text(std::string_view unread) const {
  const std::vector<std::string> devices = trace_.notes(Topic::device);
  std::string text = fmt::format("{} that clmimic made{}\n", first_words_of_reproducer, devices.empty() ? "." : " on:");
  for (const std::string& device : devices | std::views::take(most_listed)) {
    text += fmt::format("//   {}\n", comment_text(device));
  }
  if (trace_.processes().size() > 1) {
    text += fmt::format("// They are those of process {}, one of {}.\n", process_, trace_.processes().size());
  }
  if (!unread.empty()) {
    text += fmt::format("// They end early: {}\n", comment_text(unread));
  }
  text +=
      "//\n"
      "// Build:  cc main.c -lOpenCL\n"
      "// Run:    ./a.out [DEVICE]      DEVICE is a number from 0, or part of a device's or a platform's name\n"
      "//\n";
  if (failures_ == 0) {
    text += "// None of these calls failed in the recording.\n";
  } else {
    text += "// The recording has a failure, and the program says whether it reproduces:\n" + first_failures_;
    text +=
        failures_ > most_listed ? fmt::format("//   and {} more\n", fmt::group_digits(failures_ - most_listed)) : "";
  }
  text +=
      "// Each status and each result is compared with the recorded one, right or wrong. The exit status is 0 if all\n"
      "// is as recorded, 1 if anything differs, and 2 if the program could not run.\n";
  if (may_compare_junk_) {
    text += "// Where only a kernel has written a buffer, any elements that it skips hold junk, and may differ.\n";
  }
  return text +
         "//\n"
         "// A check begins with the number of its call in the recording. load() and expect() end with a size and a\n"
         "// place in data.bin. Calls marked \"added\" stand in for the program's threads, callbacks and polls.\n";
}

}  // namespace clmimic::exporting

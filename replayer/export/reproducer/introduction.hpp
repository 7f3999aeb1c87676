// The comment at the top of main.c: what was recorded, how to run it, and what to expect.
#pragma once

#include "replayer/script/step.hpp"
#include "traces/trace.hpp"

namespace clmimic::exporting {

constexpr std::string_view first_words_of_reproducer = "// This program repeats the OpenCL calls of a recording";

class Introduction {
 public:
  Introduction(const Trace& trace, std::uint32_t process) : trace_(trace), process_(process) {}

  void note(const script::Issue& issue);
  void note(const script::Expect& result);
  void note(const script::ExpectStatus& ending);

  [[nodiscard]] bool has_calls() const { return has_calls_; }
  // `unread` says why the calls end early, if they do.
  [[nodiscard]] std::string text(std::string_view unread) const;

 private:
  void note_failure(Serial serial, CallId call, std::string_view what);

  const Trace& trace_;
  std::uint32_t process_;
  std::uint64_t failures_ = 0;
  std::string first_failures_;
  bool has_calls_ = false;
  bool may_compare_junk_ = false;
};

}  // namespace clmimic::exporting

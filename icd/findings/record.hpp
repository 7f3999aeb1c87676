// A finding as people and report files get it: with lines in place of addresses, and with a count of its repeats.
#pragma once

#include "icd/findings/finding.hpp"

namespace clmimic {

// Paths are printable, and relative if they lie below the run's directory.
struct HostFrame {
  // Empty and zero with no debug information.
  std::string file;
  std::uint32_t line = 0;
  // Empty with no symbols either.
  std::string function;
  std::string library;
  std::uint64_t offset = 0;

  // Then `function` is as in "call #12".
  [[nodiscard]] bool is_recorded_call() const { return line == 0 && library.empty(); }
};

struct ResolvedPlace {
  std::string event;
  // The innermost is first. There is at least one.
  std::vector<HostFrame> frames;
};

struct FindingRecord {
  std::string check;
  bool is_note = false;
  std::string title;
  std::string kernel;
  SourceLine source;
  // Empty unless the kernel's source is a file on disk.
  std::string source_path;
  std::vector<std::string> details;
  std::vector<ResolvedPlace> host_places;
  std::string vendors;
  // Those under which it was found.
  std::vector<std::string> profiles;
  std::uint64_t count = 0;

  // The same for repeats, in any process.
  [[nodiscard]] std::string identity() const;
  // As in "out-of-bounds write in kernel 'blur' (blur.cl:14:5)".
  [[nodiscard]] std::string heading() const;
  // The heading and the lines below it.
  [[nodiscard]] std::string text(bool has_colour = false) const;
};

// As in "util.h:12 (from main.cpp:41)".
std::string frames_text(const ResolvedPlace& place);

}  // namespace clmimic

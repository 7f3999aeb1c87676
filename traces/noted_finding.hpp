// What the simulator found during a run that `record --as` recorded. Each is a note, so a summary reads no calls for
// it.
#pragma once

#include "traces/record_writer.hpp"
#include "traces/trace.hpp"

namespace clmimic {

struct NotedFinding {
  std::uint32_t process = 0;
  // The last call that the program had begun.
  Serial serial = 0;
  // Empty unless the mistake lies within one launch of this kernel.
  std::string kernel;
  // As it was printed. The first line is its heading.
  std::string text;
};

// Notes it at the program's latest call.
void note_finding(TraceSink& sink, RecordWriter& writer, std::string_view kernel, std::string_view text);

// In the order in which they were made.
std::vector<NotedFinding> findings_in(const Trace& trace);

}  // namespace clmimic

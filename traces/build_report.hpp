// What became of a build, from the queries that the recorder makes when one has ended.
#pragma once

#include "traces/call_reader.hpp"

namespace clmimic {

// A build, a compilation or a link.
inline bool is_build(const Call& call) { return call.spec().index_of(Role::options) != no_parameter; }

struct BuildReport {
  bool has_failed = false;
  // The logs of all its devices, each different one once.
  std::string log;
};

// `build` is one of the process's own calls.
BuildReport read_build_report(const Trace& trace, std::uint32_t process, const RecordedCall& build);

// A build with a callback may return before it fails. This gives it a failed completion, as a command would have.
void note_late_build_failure(const Trace& trace, std::uint32_t process, RecordedCall& recorded);

}  // namespace clmimic

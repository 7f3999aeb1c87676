// Cuts a trace down to what one launch or one failure needs. docs/trimming.md says what stays.
#pragma once

#include "replayer/trim/goal.hpp"
#include "traces/trace_sink.hpp"

namespace clmimic::trim {

// With no goal, every call is kept.
void write_trimmed(const Trace& from, const std::optional<Goal>& goal, bool drops_data, TraceSink& to);

}  // namespace clmimic::trim

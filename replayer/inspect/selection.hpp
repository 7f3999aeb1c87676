// Goes through the calls that pass a filter, and reads only the sections that may have some.
#pragma once

#include <functional>

#include "replayer/inspect/filter.hpp"

namespace clmimic::inspect {

struct Selected {
  std::uint32_t process;
  const RecordedCall& recorded;
  const ObjectNames& names;
  // Among its kernel's launches in the whole trace. Zero if it is none.
  std::uint64_t launch;
};

struct SelectionVisitor {
  std::function<void(const Selected&)> on_call;
  // What the driver said after a process's last call.
  std::function<void(std::uint32_t process, const Callback&)> on_last_message = {};
  // Before work that may find nothing for a while.
  std::function<void()> on_pause = {};
};

void add_launches(const std::vector<Section>& sections, LaunchTotals& totals);

// If part of the trace is damaged, it visits the calls of the other processes too before it throws a Failure.
void select_calls(const Trace& trace, const Survey& survey, const Filter& filter, const SelectionVisitor& visitor);

}  // namespace clmimic::inspect

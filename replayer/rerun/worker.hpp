// The child process that reruns one recorded process.
#pragma once

#include "replayer/rerun/judge.hpp"
#include "replayer/script/script.hpp"

namespace clmimic::rerun {

script::ScriptOptions script_options(const Job& job, bool describes_results);

// Ends the process, once it has told the board how things went.
[[noreturn]] void work(const Job& job);

}  // namespace clmimic::rerun

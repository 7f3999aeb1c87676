// Finds a live call's recorded answer.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

// The next answer under the key, or the last one again. Null if the recording has no such call.
AnswerRef find_answer(LiveCall& live, const Digest& key);
// The same, but ends the process if there is none.
AnswerRef require_answer(LiveCall& live, const Digest& key);

// Gives the call the answer's status, plain outputs and notifications, or ends the process if the recorded call did.
void accept(LiveCall& live, const Answer& answer);

// At the horizon, other threads have to catch up before more of the recording can be read.
bool is_held_up_by_other_threads(const LiveCall& live);
// How long they may be idle before the horizon is moved instead.
constexpr std::chrono::milliseconds catch_up_limit(250);

}  // namespace clmimic

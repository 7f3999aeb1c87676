// Replays what a program can learn from events, and how it waits for them.
#pragma once

#include "replayer/live/replay.hpp"

namespace clmimic {

// Of a user event that has been set, or one whose command has run.
cl_int final_status(const Event& event);

// False if it is not a query for a status or a time that the command's outcome answers.
bool replay_event_query(LiveCall& live, Event& event, const Digest& key);

// Each is called once the call has its recorded answer, if there is one.
void replay_wait(LiveCall& live, const Answer* answer);
void replay_event_callback(LiveCall& live, const Answer* answer);

}  // namespace clmimic

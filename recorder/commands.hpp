// Records the data that commands move, and follows the queues and user events that order them.
#pragma once

#include "recorder/recording.hpp"

namespace clmimic {

// Each runs the call.
void record_command(Invocation& invocation);
void record_queue_change(Invocation& invocation);
void record_user_event_creation(Invocation& invocation);
void record_user_event_status(Invocation& invocation);

}  // namespace clmimic

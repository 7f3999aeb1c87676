#include "sim/runtime/core/event_callbacks.hpp"

#include "icd/between_tests.hpp"
#include "sim/checks/host/command_hooks.hpp"
#include "sim/checks/host/unflushed.hpp"
#include "sim/runtime/core/callback_thread.hpp"
#include "sim/runtime/core/command.hpp"

namespace clmimic::sim {
namespace {

bool is_due(const EventCallback& callback, const Command& command) {
  return command.status <= callback.status && (command.has_ended() || !behaviours().callbacks_wait_for_end) &&
         (!behaviours().callbacks_wait_for_release || !callback.event->is_held_by_program());
}

void choose_status(EventCallback& callback, const Command& command, bool is_late) {
  if (command.failure != CL_SUCCESS) {
    if (behaviours().failure_callbacks == FailureCallbacks::told_of_error) {
      callback.status = command.status < 0 ? command.status.load() : command.failure;
    } else if (behaviours().failure_callbacks == FailureCallbacks::never && !is_late) {
      callback.function = nullptr;
    }
  } else if (command.has_ended() && callback.status != CL_COMPLETE && !is_late) {
    if (behaviours().skipped_status_callbacks == SkippedStatusCallbacks::told_of_end) {
      callback.status = CL_COMPLETE;
    } else if (behaviours().skipped_status_callbacks == SkippedStatusCallbacks::never) {
      callback.function = nullptr;
    }
  }
}

// Under the StateLock.
std::size_t shuffles_so_far = 0;
const AtEndOfTest restart_shuffles([] {
  const StateLock lock;
  shuffles_so_far = 0;
});

// Differently each time, but in the same way on every run.
void shuffle(std::vector<EventCallback>& callbacks) {
  std::ranges::rotate(callbacks, callbacks.begin() + static_cast<std::ptrdiff_t>(shuffles_so_far++ % callbacks.size()));
}

}  // namespace

void EventCallback::operator()() const {
  if (function != nullptr) {
    lend(event->handle());
    check_callback(event->command());
    tell_status(event->command(), status);
    function(event->handle(), status, user_data);
  }
}

std::vector<EventCallback> take_due_callbacks(const StateLock& /*lock*/, Command& command, bool are_late) {
  std::vector<EventCallback> due;
  for (EventCallback& callback : command.callbacks) {
    if (is_due(callback, command)) {
      choose_status(callback, command, are_late);
      due.push_back(std::move(callback));
    }
  }
  std::erase_if(command.callbacks, [](const EventCallback& callback) { return !callback.event; });
  if (due.size() > 1 && !behaviours().callbacks_keep_order) {
    shuffle(due);
  }
  return due;
}

void deliver(StateLock& lock, std::vector<EventCallback> due, bool is_on_caller) {
  for (EventCallback& callback : due) {
    if (const Lateness lateness = callback.lateness; lateness != 0 || !is_on_caller) {
      post_callback(lock, std::move(callback), lateness);
    }
  }
  if (!is_on_caller) {
    return;
  }
  std::erase_if(due, [](const EventCallback& callback) { return !callback.event; });
  lock.unlock();
  for (const EventCallback& callback : std::exchange(due, {})) {
    callback();
  }
  lock.lock();
}

}  // namespace clmimic::sim

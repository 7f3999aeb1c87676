#include "sim/runtime/core/lagging_work.hpp"

namespace clmimic::sim {
namespace {

// Commands keep their objects and their data, so a program that never waits would otherwise fill the memory.
constexpr std::uint64_t longest_lag = 256;
// For their ranks. One user event may let any number of commands start.
constexpr int most_compared = 32;

bool runs_newest_first(const Queue& queue) {
  return behaviours().out_of_order_queues == OutOfOrderQueues::run_newest_first &&
         (queue.flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

}  // namespace

bool lags(const Command& command) {
  const Behaviours& driver = behaviours();
  if (is_seeded()) {
    return command.is_slow && !command.has_failed_event;
  }
  if (!driver.work_lags || !command.callbacks.empty()) {
    return false;
  }
  if (command.has_failed_event) {
    return driver.cancellations_lag;
  }
  return command.type == CL_COMMAND_MARKER ? driver.markers_lag
                                           : command.type != CL_COMMAND_BARRIER || driver.barriers_lag;
}

LaggingWork* LaggingWork::copy_for_child() const {
  auto* copy = new LaggingWork(run_);
  copy->commands_ = commands_;
  return copy;
}

void LaggingWork::add(const StateLock& lock, const std::shared_ptr<Command>& command) {
  command->show_unstarted(command->is_gated ? behaviours().ungated_is_queued : behaviours().lagging_is_queued);
  command->was_polled = false;
  commands_.emplace(command->number, command);
  watch_.start(lock);
}

std::shared_ptr<Command> LaggingWork::take_next(const StateLock& /*lock*/, std::uint64_t last) {
  auto next = commands_.begin();
  if (next == commands_.end() || next->first > last) {
    return nullptr;
  }
  if (is_seeded()) {
    auto later = next;
    for (int seen = 0; seen < most_compared && later != commands_.end() && later->first <= last; ++seen, ++later) {
      next = later->second->rank < next->second->rank ? later : next;
    }
  } else if (const Queue* queue = next->second->queue.get(); runs_newest_first(*queue)) {
    for (auto later = next; later != commands_.end() && later->first <= last; ++later) {
      next = later->second->queue.get() == queue ? later : next;
    }
  }
  return std::move(commands_.extract(next).mapped());
}

void LaggingWork::watch_rest(const StateLock& lock) {
  watch_.stop(lock);
  if (!is_empty()) {
    watch_.start(lock);
  }
}

bool LaggingWork::is_full(std::uint64_t last) const {
  return !is_empty() && last - commands_.begin()->first >= longest_lag;
}

}  // namespace clmimic::sim

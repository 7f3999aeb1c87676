// What the checks of order keep with each command. timeline.hpp has the model.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "sim/runtime/core/access.hpp"

namespace clmimic::sim {

struct Timeline;

// A command, by its number among those of its queue. The first is 1.
struct Turn {
  bool operator==(const Turn&) const = default;

  Timeline* timeline = nullptr;
  std::uint64_t number = 0;
};

// Consecutive commands of one queue.
struct Stretch {
  bool operator==(const Stretch&) const = default;

  Timeline* timeline;
  std::uint64_t first;
  std::uint64_t last;
};

// Commands share a list until a wait list adds to it. One stretch, as two queues that take turns have, needs no list.
class Stretches {
 public:
  Stretches() = default;
  explicit Stretches(std::span<const Stretch> all) {
    if (all.size() == 1) {
      only_ = all.front();
    } else if (!all.empty()) {
      list_ = std::make_shared<const std::vector<Stretch>>(all.begin(), all.end());
    }
  }

  // Two lists are equal only if they are shared.
  bool operator==(const Stretches&) const = default;

  [[nodiscard]] bool is_empty() const { return only_.timeline == nullptr && !list_; }
  [[nodiscard]] std::span<const Stretch> all() const {
    return list_ ? std::span(*list_) : std::span(&only_, only_.timeline == nullptr ? 0 : 1);
  }

 private:
  Stretch only_{};
  std::shared_ptr<const std::vector<Stretch>> list_;
};

// A command, and all that it comes after.
struct Position {
  Turn turn;
  // Its own queue's commands up to this number,
  std::uint64_t follows = 0;
  // and these.
  Stretches others;
};

// Under the StateLock. The timeline is null for a user event, and if the checks are off.
struct CommandOrder {
  Position position;
  // Until the command starts. They are the enqueuing call's own, unless it returns first.
  Accesses accesses;
  std::vector<CommandAccess> kept_accesses;
  // Whether its call returns only once it has ended.
  bool is_blocking = false;
  // See hot_loops.hpp.
  bool is_watched = true;
  // Whether the program must keep its hands off the source or the target until it has learnt of the end.
  bool lends_source = false;
  bool lends_target = false;
  // Whether junk in the target could mislead nobody but a program that looks too early.
  bool may_hide_target = false;
  // Whether the program has freed what its work would touch.
  bool skips_work = false;
  // Whether a kernel's footprints are wanted, and whether that is only in case its queue gets a rival later.
  bool is_traced = false;
  bool is_traced_in_case = false;
  // Whether a wait or a poll has nothing left to do for the checks. It may be read with no lock.
  std::atomic<bool> is_learnt = false;

  // For unflushed.hpp.
  cl_int status_shown = CL_QUEUED;
  std::uint16_t polls = 0;
  std::uint16_t idle_polls = 0;
  std::uint64_t enqueued_at_last_poll = 0;
  std::int64_t first_idle_poll = 0;
};

}  // namespace clmimic::sim

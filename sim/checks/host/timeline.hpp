// The order that the specification gives to commands, whenever the simulator really runs them, and what the program
// knows to be complete. All of this is under the StateLock.
//
// A command's position has what its queue and its wait list put before it. All else that orders two commands goes
// through the host, which has then learnt of the first before the second starts. So a command is after another if its
// position says so, or if the other is known when it runs.
//
// Where a bound is reached, the model assumes more order and more knowledge than there is, which only hides mistakes.
#pragma once

#include "icd/findings/call_stack.hpp"
#include "sim/checks/host/command_order.hpp"
#include "sim/runtime/core/object.hpp"

namespace clmimic::sim {

class Context;
class Device;
class Event;
class Queue;
struct KernelTrace;

// For unordered.hpp: bytes that a command touched.
struct PastAccess {
  Position position;
  Region region;
  bool reads;
  bool writes;
  cl_command_type type;
  CallStack enqueued_at;
  // For a kernel, which touched only part of the region.
  std::shared_ptr<const KernelTrace> trace;
};

// The timelines of one context.
struct Family {
  std::vector<Timeline*> members;
  std::size_t living = 0;
};

// One queue's commands. It outlives the queue, and is never freed: a later queue takes it over, once all of its
// commands count as known, and goes on with the numbers.
struct Timeline {
  std::uint64_t last = 0;
  std::uint64_t last_flushed = 0;
  // Of the first command after that one.
  CallStack first_unflushed_at = CallStack::unknown;
  // All commands up to this number are known, and so are the stretches.
  std::uint64_t known = 0;
  std::vector<Stretch> known_later;

  // What any of its commands comes after, and what its last barrier puts before all that follow.
  Stretches others;
  Position barrier;

  std::shared_ptr<Family> family;
  const Device* device = nullptr;
  CallStack made_at = CallStack::unknown;
  // The oldest is first.
  std::vector<PastAccess> history;
};

Timeline& open_timeline(const Queue& queue);
void close_timeline(Timeline& timeline);
std::span<Timeline* const> all_timelines();
std::span<Timeline* const> timelines_of(const Context& context);

enum class Ordering : std::uint8_t { after_all, after_barrier };
// Fills in the empty position of a new command.
void take_next_position(Timeline& timeline, Ordering ordering, Position& position);
// These two are for the command that was the last to get a position.
void put_after(Position& position, std::span<const Ref<Event>> wait_list);
void make_barrier(const Position& position);
// That of a marker that would be enqueued now. It has the last command's number.
Position end_of(Timeline& timeline);

bool is_before(Turn earlier, const Position& later);
bool is_known_out_of_order(Turn turn);
inline bool is_known(Turn turn) {
  return turn.number <= turn.timeline->known || (!turn.timeline->known_later.empty() && is_known_out_of_order(turn));
}

// The program knows that what the command comes after is complete; and that the command is too.
void learn_past(const Position& position);
void learn(const Position& position);

}  // namespace clmimic::sim

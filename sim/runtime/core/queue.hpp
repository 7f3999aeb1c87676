// Queues and events. command.hpp has the commands behind them.
#pragma once

#include <functional>
#include <list>

#include "sim/runtime/core/context.hpp"
#include "sim/runtime/core/seed.hpp"

namespace clmimic::sim {

struct Command;
struct Timeline;

// Does a command's work, with no lock held and on any thread, and returns how long the device took. An error or an
// exception fails the command. It must own all that it uses, and is dropped before anyone learns that it has ended.
using CommandWork = std::function<Result<Nanoseconds>()>;

// Whether a command may be unfinished after its call, although nothing holds it back.
inline bool work_may_lag() { return behaviours().work_lags || is_seeded(); }

class Queue : public ObjectOf<cl_command_queue, queue_handle, Rule::queue_valid> {
 public:
  struct Settings {
    cl_command_queue_properties flags = 0;
    // As a query gives them back.
    std::vector<cl_queue_properties> properties = {};
    // Only a queue on the device has one.
    std::optional<cl_uint> size = {};
  };

  Queue(Context& context, Device& device, Settings settings);
  ~Queue() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] cl_command_queue_properties flags() const { return flags_; }
  void set_flags(cl_command_queue_properties flags) { flags_ = flags; }
  [[nodiscard]] const std::vector<cl_queue_properties>& properties() const { return settings_.properties; }
  [[nodiscard]] std::optional<cl_uint> size() const { return settings_.size; }
  // Under a seed: for the choices about one command. Other queues' commands do not change them.
  [[nodiscard]] Dice next_dice() { return fixed_dice(Topic::queues).for_key(dice_key_).for_key(dice_taken_++); }
  void restart_dice() { dice_taken_ = 0; }
  // For device_faults.hpp.
  [[nodiscard]] std::atomic<bool>& fault_mark() const { return fault_mark_; }

  // The scheduler's, under the StateLock.
  struct Backlog {
    // In the order of enqueueing.
    std::list<std::shared_ptr<Command>> unfinished;
    // The last barrier among them, or null.
    Command* barrier = nullptr;
    // The number of the last command that was no marker or barrier, or zero.
    std::uint64_t last_worker = 0;
    Nanoseconds last_end = 0;
  };
  Backlog& backlog() { return backlog_; }
  // Null unless a check needs the order of commands.
  [[nodiscard]] Timeline* timeline() const { return timeline_; }

 private:
  Ref<Context> context_;
  Ref<Device> device_;
  std::atomic<cl_command_queue_properties> flags_;
  Settings settings_;
  mutable std::atomic<bool> fault_mark_ = false;
  std::uint64_t dice_key_ = is_seeded() ? next_turn(Topic::queues) : 0;
  std::atomic<std::uint64_t> dice_taken_ = 0;
  Backlog backlog_;
  Timeline* timeline_ = nullptr;
};

// The program's view of a command. A user event has a command with no queue and no work.
class Event : public ObjectOf<cl_event, event_handle | user_event_handle, Rule::event_valid> {
 public:
  Event(Context& context, Ref<Queue> queue, std::shared_ptr<Command> command)
      : ObjectOf(queue ? event_handle : user_event_handle),
        context_(context),
        queue_(std::move(queue)),
        command_(std::move(command)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Queue* queue() const { return queue_.get(); }
  [[nodiscard]] Command& command() const { return *command_; }

 private:
  Ref<Context> context_;
  Ref<Queue> queue_;
  std::shared_ptr<Command> command_;
};

}  // namespace clmimic::sim

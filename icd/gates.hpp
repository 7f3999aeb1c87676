// Whether a command is waiting for user events, directly or through the commands before it.
//
// Nothing here locks: the owner guards all gates and queues with one mutex.
#pragma once

#include <memory>
#include <vector>

#include "icd/call_table.hpp"

namespace clmimic {

// A user event, which is closed until its status is set, or a junction that is closed until two others are open.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  static std::shared_ptr<Gate> join(const std::shared_ptr<Gate>& one, const std::shared_ptr<Gate>& other);

  // Opens a user event, and the junctions that waited only for it.
  void set(cl_int status);

  [[nodiscard]] bool is_closed() const { return closed_inputs_ != 0; }
  // The error that it, or one of its inputs, was set to. Otherwise CL_COMPLETE.
  [[nodiscard]] cl_int failure() const { return failure_; }

 private:
  int closed_inputs_ = 1;
  cl_int failure_ = CL_COMPLETE;
  std::vector<std::shared_ptr<Gate>> junctions_;
};

// All that one command waits for. It is one pointer, however many user events that is.
class Gates {
 public:
  Gates() = default;
  explicit Gates(std::shared_ptr<Gate> gate) : gate_(std::move(gate)) {}

  void add(const Gates& others) {
    if (others.matter() && others.gate_ != gate_) {
      gate_ = matter() ? Gate::join(gate_, others.gate_) : others.gate_;
    }
  }
  void forget_if_open() { gate_ = any_closed() ? gate_ : nullptr; }

  [[nodiscard]] bool any_closed() const { return gate_ && gate_->is_closed(); }
  [[nodiscard]] cl_int failure() const { return gate_ ? gate_->failure() : CL_COMPLETE; }

 private:
  [[nodiscard]] bool matter() const { return any_closed() || failure() != CL_COMPLETE; }

  std::shared_ptr<Gate> gate_;
};

class QueueOrder {
 public:
  // The gates of a new command on this queue, given those of the events in its wait list.
  Gates admit(CallId command, bool has_wait_list, Gates awaited);
  // What clFinish would wait for.
  [[nodiscard]] const Gates& outstanding() const { return outstanding_; }

  bool in_order = true;

 private:
  Gates outstanding_;
  // What every later command waits for on an out-of-order queue.
  Gates barriers_;
};

}  // namespace clmimic

// Which user events a command is waiting for, directly or through the commands before it.
//
// Nothing here locks: the owner guards all gates and queues with one mutex.
#pragma once

#include <memory>
#include <vector>

#include "icd/call_table.hpp"

namespace clmimic {

// A user event, which is closed until its status is set.
struct Gate {
  cl_int status = CL_SUBMITTED;

  [[nodiscard]] bool is_closed() const { return status > CL_COMPLETE; }
};

class Gates {
 public:
  Gates() = default;
  explicit Gates(std::shared_ptr<Gate> gate) : gates_{std::move(gate)} {}

  void add(const Gates& others) {
    if (!others.gates_.empty()) {
      merge(others);
    }
  }
  [[nodiscard]] bool any_closed() const;
  // The error that one of them was set to, or CL_COMPLETE.
  [[nodiscard]] cl_int failure() const;
  void forget_open();

 private:
  void merge(const Gates& others);

  std::vector<std::shared_ptr<Gate>> gates_;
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

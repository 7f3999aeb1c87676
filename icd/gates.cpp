#include "icd/gates.hpp"

#include <algorithm>
#include <utility>

#include "icd/command_types.hpp"

namespace clmimic {

// A chain of junctions can be as long as a queue, so neither this nor set() recurses along it.
Gate::~Gate() {
  while (!junctions_.empty()) {
    const std::shared_ptr<Gate> junction = std::move(junctions_.back());
    junctions_.pop_back();
    if (junction.use_count() == 1) {
      std::ranges::move(std::exchange(junction->junctions_, {}), std::back_inserter(junctions_));
    }
  }
}

std::shared_ptr<Gate> Gate::join(const std::shared_ptr<Gate>& one, const std::shared_ptr<Gate>& other) {
  auto junction = std::make_shared<Gate>();
  junction->closed_inputs_ = 0;
  junction->failure_ = std::min(one->failure_, other->failure_);
  for (Gate* input : {one.get(), other.get()}) {
    if (input->is_closed()) {
      ++junction->closed_inputs_;
      input->junctions_.push_back(junction);
    }
  }
  return junction;
}

void Gate::set(cl_int status) {
  closed_inputs_ = 0;
  failure_ = std::min(status, CL_COMPLETE);
  std::vector<std::shared_ptr<Gate>> opened;
  const auto tell_junctions = [&](Gate& input) {
    for (std::shared_ptr<Gate>& junction : std::exchange(input.junctions_, {})) {
      junction->failure_ = std::min(junction->failure_, input.failure_);
      if (--junction->closed_inputs_ == 0) {
        opened.push_back(std::move(junction));
      }
    }
  };
  tell_junctions(*this);
  while (!opened.empty()) {
    const std::shared_ptr<Gate> next = std::move(opened.back());
    opened.pop_back();
    tell_junctions(*next);
  }
}

Gates QueueOrder::admit(CallId command, bool has_wait_list, Gates awaited) {
  const bool follows_all = in_order || awaits_whole_queue(command, has_wait_list);

  outstanding_.forget_if_open();
  barriers_.forget_if_open();
  awaited.add(follows_all ? outstanding_ : barriers_);
  if (follows_all) {
    outstanding_ = awaited;
  } else {
    outstanding_.add(awaited);
  }
  if (holds_back_later_commands(command)) {
    barriers_ = awaited;
  }
  return awaited;
}

}  // namespace clmimic

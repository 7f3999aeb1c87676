#include "icd/gates.hpp"

#include <algorithm>

namespace clmimic {

void Gates::merge(const Gates& others) {
  std::vector<std::shared_ptr<Gate>> both;
  std::ranges::set_union(gates_, others.gates_, std::back_inserter(both));
  gates_ = std::move(both);
}

bool Gates::any_closed() const { return std::ranges::any_of(gates_, &Gate::is_closed); }

cl_int Gates::failure() const {
  const auto failed = std::ranges::find_if(gates_, [](const auto& gate) { return gate->status < 0; });
  return failed == gates_.end() ? CL_COMPLETE : (*failed)->status;
}

void Gates::forget_open() {
  std::erase_if(gates_, [](const auto& gate) { return !gate->is_closed(); });
}

Gates QueueOrder::admit(CallId command, bool has_wait_list, Gates awaited) {
  const bool is_barrier = command == CallId::clEnqueueBarrier || command == CallId::clEnqueueBarrierWithWaitList ||
                          command == CallId::clEnqueueWaitForEvents;
  const bool is_marker = command == CallId::clEnqueueMarker || command == CallId::clEnqueueMarkerWithWaitList;
  const bool follows_all = in_order || ((is_barrier || is_marker) && !has_wait_list);

  outstanding_.forget_open();
  barriers_.forget_open();
  awaited.add(follows_all ? outstanding_ : barriers_);
  outstanding_.add(awaited);
  if (is_barrier) {
    barriers_.add(awaited);
  }
  return awaited;
}

}  // namespace clmimic

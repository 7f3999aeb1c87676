#include "traces/launches_in_flight.hpp"

namespace clmimic {
namespace {

// A program may release one queue after another without waiting for any.
constexpr std::size_t max_queues = 256;

}  // namespace

void LaunchesInFlight::add(const RecordedCall& recorded, const ObjectNames& names) {
  const Call& call = recorded.call;
  if (!call.succeeded() || (!recorded.finished && names.launch_number() == 0)) {
    return;
  }
  if (call.spec().kind == CallKind::command) {
    add_command(recorded, names);
  } else if (queues_.empty()) {
    // There is nothing to finish.
  } else if (const NamedObject* queue = call.id() == CallId::clFinish ? names.find(call.arguments[0]) : nullptr) {
    queues_.erase(queue->number);
  } else if (call.id() == CallId::clWaitForEvents) {
    for (const Word event : words_in(call.bytes(Role::wait_list))) {
      finish_event(names.find(event));
    }
  } else if (call.id() == CallId::clGetEventInfo && call.value("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS &&
             call.bytes(Role::array_out) == bytes_of(cl_int{CL_COMPLETE})) {
    finish_event(names.find(call.arguments[0]));
  }
}

void LaunchesInFlight::add_command(const RecordedCall& recorded, const ObjectNames& names) {
  const Call& call = recorded.call;
  const NamedObject* queue = names.find(call.arguments[0]);
  if (queue == nullptr) {
    return;
  }
  const bool has_completed =
      recorded.completion ? recorded.completion->status == CL_COMPLETE : call.value("blocking") != 0;
  if (has_completed) {
    for (const Word event : words_in(call.bytes(Role::wait_list))) {
      finish_event(names.find(event));
    }
    finish_command(queue->number, recorded.serial);
    return;
  }
  if (names.launch_number() == 0) {
    return;
  }
  if (queues_.size() == max_queues && !queues_.contains(queue->number)) {
    queues_.erase(queues_.begin());
  }
  OnQueue& on_queue = queues_[queue->number];
  on_queue.is_in_order = (queue->detail & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  on_queue.latest.push_back(
      {recorded.serial, call.id(), names.find_kernel(call.value("kernel"))->name, names.launch_number()});
  if (on_queue.latest.size() > InFlight::max_listed) {
    on_queue.last_earlier = on_queue.latest.front().serial;
    on_queue.first_earlier = on_queue.earlier++ == 0 ? on_queue.last_earlier : on_queue.first_earlier;
    on_queue.latest.pop_front();
  }
}

void LaunchesInFlight::finish_event(const NamedObject* event) {
  if (event != nullptr && event->kind == ObjectKind::event) {
    finish_command(event->detail, event->made_by);
  }
}

void LaunchesInFlight::finish_command(std::uint64_t queue, Serial serial) {
  const auto found = queues_.find(queue);
  if (found == queues_.end()) {
    return;
  }
  OnQueue& on_queue = found->second;
  auto& latest = on_queue.latest;
  const auto [first, last] = std::ranges::equal_range(latest, serial, {}, &LaunchName::serial);
  latest.erase(on_queue.is_in_order ? latest.begin() : first, last);
  if (on_queue.is_in_order && serial >= on_queue.last_earlier) {
    on_queue.earlier = 0;
  }
}

InFlight LaunchesInFlight::now() const {
  InFlight all;
  std::optional<Serial> since;
  for (const auto& [number, queue] : queues_) {
    if (queue.earlier != 0 || !queue.latest.empty()) {
      all.count += queue.earlier + queue.latest.size();
      since = std::min(since.value_or(UINT64_MAX), queue.earlier != 0 ? queue.first_earlier : queue.latest[0].serial);
      all.latest.insert(all.latest.end(), queue.latest.begin(), queue.latest.end());
    }
  }
  all.since = since.value_or(0);
  std::ranges::sort(all.latest, {}, &LaunchName::serial);
  all.latest.erase(all.latest.begin(),
                   all.latest.end() - std::min<std::ptrdiff_t>(std::ssize(all.latest), InFlight::max_listed));
  return all;
}

}  // namespace clmimic

#include "replayer/export/timeline/queues.hpp"

#include "icd/command_types.hpp"
#include "icd/constants.hpp"
#include "icd/report.hpp"

namespace clmimic::exporting {
namespace {

constexpr std::size_t max_name_size = 200;

// Those of a call's arguments that say what its command works on.
constexpr std::array<std::string_view, 10> arguments_shown{
    "buffer",    "image",     "memobj",           "src_buffer",      "dst_buffer",
    "src_image", "dst_image", "global_work_size", "local_work_size", "region"};

Word device_of(const Queue& queue) { return queue.parent ? queue.parent->handle : 0; }

void describe(const RecordedCall& recorded, const Command& command, const Details& arguments, Activity& activity) {
  activity.details.emplace_back("call", fmt::format("#{}", recorded.serial));
  if (command.kernel) {
    activity.name = command.kernel->name.substr(0, max_name_size);
  } else {
    activity.name = recorded.call.spec().name.substr(std::string_view("clEnqueue").size());
    if (!command.accesses.empty()) {
      const Word size = command.accesses.front().region.size();
      activity.name += ", " + counted(size, "byte");
      activity.details.emplace_back("bytes", std::to_string(size));
    }
  }
  std::ranges::copy_if(arguments, std::back_inserter(activity.details),
                       [](const auto& argument) { return std::ranges::count(arguments_shown, argument.first) != 0; });
  if (recorded.completion && recorded.completion->status < 0) {
    activity.has_failed = true;
    activity.name += " failed: " + error_name(recorded.completion->status);
  }
}

// Whether a query's answer shows that its event's command has ended.
bool shows_end(const Call& call) {
  const std::string_view answer = call.bytes(Role::array_out);
  return call.id() == CallId::clGetEventInfo && call.value("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS &&
         !answer.empty() && load<cl_int>(answer) <= CL_COMPLETE;
}

}  // namespace

Queues::Queues(EventFile& file, Model& model, std::string group_name)
    : file_(file), model_(model), group_name_(std::move(group_name)), schedule_(file) {
  model_.objects.on_destruction = [this](const Object& object) { forget(object); };
}

void Queues::forget(const Object& object) {
  queues_.erase(&object);
  events_.erase(&object);
}

void Queues::learn_from_recorder(const Call& call) {
  if (call.id() == CallId::clGetDeviceInfo && call.value("param_name") == CL_DEVICE_NAME) {
    const std::string_view name = call.bytes(Role::array_out);
    device_names_[call.value("device")] = name.substr(0, std::min(name.find('\0'), max_name_size));
  }
}

void Queues::add_call(const RecordedCall& recorded, Track track, Interval interval) {
  call_track_ = track;
  call_ = interval;
  schedule_.advance_to(call_.start);
  const Call& call = recorded.call;
  if (!recorded.finished) {
    return;
  }
  const auto has_ended = [&](const std::shared_ptr<Activity>& command) {
    if (command) {
      schedule_.bound(command, call_.end);
    }
  };
  if (call.id() == CallId::clFinish) {
    if (const auto queue = queues_.find(model_.objects.find(call.value("command_queue"))); queue != queues_.end()) {
      std::ranges::for_each(std::exchange(queue->second.outstanding, {}), has_ended);
    }
  } else if (call.id() == CallId::clWaitForEvents) {
    std::ranges::for_each(words_in(call.bytes(Role::wait_list)), [&](Word event) { has_ended(activity_of(event)); });
  } else if (shows_end(call)) {
    has_ended(activity_of(call.value("event")));
  } else if (call.id() == CallId::clSetUserEventStatus && call.succeeded()) {
    if (const auto event = activity_of(call.value("event")); event && !event->lanes) {
      event->is_placed = true;
      event->track = track;
      event->placed = {call_.start, call_.start};
    }
  }
}

void Queues::add_command(const RecordedCall& recorded, const Command& command, const Details& arguments) {
  const Call& call = recorded.call;
  QueueState& queue = state_of(*command.queue, arguments.front().second);
  const auto activity = std::make_shared<Activity>();
  activity->serial = recorded.serial;
  activity->lanes = queue.lanes;
  activity->enqueued = {call_track_, call_.start};
  activity->measured = measure(recorded, *command.queue);
  describe(recorded, command, arguments, *activity);

  for (const Word event : words_in(call.bytes(Role::wait_list))) {
    if (auto awaited = activity_of(event)) {
      activity->after.push_back(std::move(awaited));
    }
  }
  activity->listed = activity->after.size();
  order(queue, call, command.queue->order.in_order, activity);
  if (command.event && load<Word>(call.bytes(Role::event_out)) != 0) {
    events_[command.event.get()] = activity;
  }
  schedule_.add(activity);
  if (call.value("blocking") != 0) {
    schedule_.bound(activity, call_.end);
  }
}

Queues::QueueState& Queues::state_of(const Queue& queue, std::string_view label) {
  // A queue that the model does not know is a new object for each command, and is never seen to go.
  QueueState& state = queues_[queue.handle == 0 ? nullptr : &queue];
  if (!state.lanes) {
    group_ = group_ == 0 ? file_.add_group(group_name_) : group_;
    const auto device = device_names_.find(device_of(queue));
    state.lanes = std::make_shared<Lanes>(
        group_, device == device_names_.end() ? std::string(label) : fmt::format("{} on {}", label, device->second));
  }
  return state;
}

std::shared_ptr<Activity> Queues::activity_of(Word event) {
  const Event* object = model_.objects.find<Event>(event);
  if (const auto found = events_.find(object); found != events_.end()) {
    return found->second;
  }
  return object != nullptr && object->gate ? events_[object] = std::make_shared<Activity>() : nullptr;
}

void Queues::order(QueueState& queue, const Call& call, bool is_in_order, const std::shared_ptr<Activity>& command) {
  if (is_in_order || awaits_whole_queue(call.id(), call.value(Role::wait_list) != 0)) {
    std::ranges::move(std::exchange(queue.outstanding, {}), std::back_inserter(command->after));
  } else if (queue.barrier) {
    command->after.push_back(queue.barrier);
  }
  if (holds_back_later_commands(call.id())) {
    queue.barrier = command;
  }
  if (queue.outstanding.size() > queue.prune_at) {
    std::erase_if(queue.outstanding, [](const auto& each) { return each->is_placed; });
    queue.prune_at = 2 * queue.outstanding.size();
  }
  queue.outstanding.push_back(command);
}

// A device's clock has its own zero, and drifts. A command is queued during the call that enqueues it, so the offset
// between the clocks is moved only as far as keeps that true.
std::optional<Interval> Queues::measure(const RecordedCall& recorded, const Queue& queue) {
  constexpr std::size_t end_point = CL_PROFILING_COMMAND_END - CL_PROFILING_COMMAND_QUEUED;
  if (!recorded.completion || recorded.completion->times.size() <= end_point) {
    return std::nullopt;
  }
  const std::vector<cl_ulong>& times = recorded.completion->times;
  const cl_ulong queued = times.front();
  const cl_ulong start = times[end_point - 1];
  const cl_ulong end = times[end_point];
  // Some drivers give zeros or junk for some commands.
  constexpr cl_ulong three_hours = 10'800'000'000'000;
  if (end == 0 || start < queued || end < start || end - queued > three_hours) {
    return std::nullopt;
  }
  const auto delay = static_cast<Nanoseconds>(start - queued);
  const auto length = static_cast<Nanoseconds>(end - queued);
  const Nanoseconds latest = std::max(call_.start, call_.end - (recorded.call.value("blocking") != 0 ? length : 0));
  std::uint64_t& offset = clock_offsets_.try_emplace(device_of(queue), call_.start - queued).first->second;
  const Nanoseconds on_host = std::clamp(static_cast<Nanoseconds>(queued + offset), call_.start, latest);
  offset = on_host - queued;
  return Interval{on_host + delay, on_host + length};
}

}  // namespace clmimic::exporting

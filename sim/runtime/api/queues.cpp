#include "sim/checks/host/host_transfers.hpp"
#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/device_faults.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using Flags = cl_command_queue_properties;
using Properties = PropertyList<cl_queue_properties>;

constexpr Flags host_flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

bool is_valid_on_device(Flags flags) {
  constexpr Flags needed = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return has_only(flags, host_flags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) && has_only(needed, flags);
}

bool has_device_queues(const Device& device) {
  return device.profile().number(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES) != 0;
}

Status check_device(const Context& context, Device& device) {
  TRY(require(Rule::device_in_context, context.has_device(device)));
  return require(Rule::queue_device_listed, std::ranges::count(context.devices(), Ref(device)) != 0);
}

Status check_host_flags(const Device& device, Flags flags, Flags tolerated) {
  TRY(require(Rule::queue_flags_valid, has_only(flags, host_flags | tolerated)));
  return require(Rule::queue_flags_supported,
                 has_only(flags & host_flags, device.profile().number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)));
}

Ref<Queue> default_device_queue(Context& context, const Device& device) {
  StateLock lock;
  const WeakRef<Queue> found = context.default_device_queues()[&device];
  lock.unlock();
  return found.lock();
}

void make_default(Queue& queue) {
  const StateLock lock;
  queue.context().default_device_queues()[&queue.device()] = queue;
}

// Kernels can't enqueue to it: their launch says so.
Result<Ref<Queue>> create_device_queue(Context& context, Device& device, Queue::Settings settings) {
  const DeviceProfile& profile = device.profile();
  TRY(require(Rule::device_queue_flags_valid, is_valid_on_device(settings.flags)));
  TRY(require(settings.size ? Rule::sized_device_queues_supported : Rule::device_queues_supported,
              has_device_queues(device)));
  settings.size = settings.size.value_or(profile.number(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE));
  TRY(require(Rule::device_queue_size_fits,
              !has_device_queues(device) || *settings.size <= profile.number(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE)));
  if ((settings.flags & CL_QUEUE_ON_DEVICE_DEFAULT) == 0) {
    return make_object<Queue>(context, device, std::move(settings));
  }
  Ref<Queue> queue = default_device_queue(context, device);
  if (!queue) {
    queue = make_object<Queue>(context, device, std::move(settings));
    make_default(*queue);
  }
  return queue;
}

Result<Ref<Queue>> create_queue(Context& context, Device& device, Flags flags) {
  const Flags tolerated = behaviours().tolerated_queue_flags;
  TRY(check_device(context, device));
  if (is_valid_on_device(flags) && !has_only(flags, host_flags | tolerated)) {
    TRY(refuse(Rule::device_queue_has_list));
    return create_device_queue(context, device, {flags});
  }
  TRY(check_host_flags(device, flags, tolerated));
  return make_object<Queue>(context, device, Queue::Settings{flags});
}

Result<Queue::Settings> read_settings(const Properties& properties) {
  Queue::Settings settings;
  for (const auto& [name, value] : properties) {
    if (name != CL_QUEUE_PROPERTIES && name != CL_QUEUE_SIZE) {
      TRY(refuse(Rule::queue_property_known));
      continue;
    }
    TRY(require(Rule::queue_property_once, properties.has_once(name)));
    settings.properties.insert(settings.properties.end(), {name, value});
    if (name == CL_QUEUE_PROPERTIES) {
      settings.flags = value;
    } else {
      settings.size = value;
    }
  }
  if (behaviours().queues_keep_whole_list) {
    settings.properties = properties.words();
  } else if (!settings.properties.empty()) {
    settings.properties.push_back(0);
  }
  return settings;
}

Result<Ref<Queue>> create_queue_with_properties(Context& context, Device& device, const cl_queue_properties* given) {
  TRY(check_device(context, device));
  const Properties properties(given);
  Queue::Settings settings = TRY(read_settings(properties));
  if ((settings.flags & CL_QUEUE_ON_DEVICE) != 0) {
    return create_device_queue(context, device, std::move(settings));
  }
  TRY(require(properties.has_once(CL_QUEUE_PROPERTIES) ? Rule::queue_size_on_device : Rule::queue_size_has_flags,
              !settings.size));
  TRY(check_host_flags(device, settings.flags, behaviours().tolerated_listed_queue_flags));
  settings.size.reset();
  return make_object<Queue>(context, device, std::move(settings));
}

Status set_default_device_queue(Context& context, Device& device, cl_command_queue handle) {
  TRY(require(Rule::default_device_queue_replaceable, (device.profile().number(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) &
                                                       CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT) != 0));
  TRY(check_device(context, device));
  const Ref<Queue> queue = TRY(look_up<Queue>(handle));
  TRY(require(Rule::queue_is_on_device, queue->size() && &queue->context() == &context && &queue->device() == &device));
  make_default(*queue);
  return {};
}

Result<Answer> queue_info(Queue& queue, cl_command_queue_info query) {
  switch (query) {
    case CL_QUEUE_CONTEXT:
      return Answer::of<cl_context>(queue.context().handle());
    case CL_QUEUE_DEVICE:
      return Answer::of<cl_device_id>(queue.device().handle());
    case CL_QUEUE_REFERENCE_COUNT:
      return Answer::of<cl_uint>(queue.reference_count());
    case CL_QUEUE_PROPERTIES:
      return Answer::of<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return Answer::list<cl_queue_properties>(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT: {
      const Ref<Queue> found = default_device_queue(queue.context(), queue.device());
      TRY(require(Rule::default_device_queue_exists, static_cast<bool>(found)));
      return Answer::of<cl_command_queue>(handle_or_null(found.get()));
    }
    case CL_QUEUE_SIZE:
      TRY(require(Rule::queue_is_on_device, queue.size() && has_device_queues(queue.device())));
      return Answer::of<cl_uint>(queue.size().value_or(0));
    default:
      return refuse(Rule::query_known);
  }
}

Status set_queue_flags(Queue& queue, cl_command_queue_properties flags, cl_bool enable,
                       cl_command_queue_properties* old_flags) {
  TRY(refuse(Rule::queue_flags_settable));
  TRY(check_host_flags(queue.device(), flags, 0));
  const cl_command_queue_properties before = queue.flags();
  const cl_command_queue_properties after = enable != CL_FALSE ? before | flags : before & ~flags;
  if (((before ^ after) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    wait_for(queue);
  }
  queue.set_flags(after);
  if (old_flags != nullptr) {
    *old_flags = before;
  }
  return {};
}

void flush_as_driver_does(Queue& queue) {
  if (behaviours().flush_waits) {
    wait_for(queue);
  } else {
    flush(queue);
  }
}

Status flush_queue(Queue& queue) {
  flush_as_driver_does(queue);
  return require(Rule::device_has_not_faulted, !is_faulted(queue));
}

std::shared_ptr<Command> last_unfinished(Queue& queue) {
  const StateLock lock;
  return queue.backlog().unfinished.empty() ? nullptr : queue.backlog().unfinished.back();
}

bool holds_unfinished_event(const Queue& queue) {
  return std::ranges::any_of(living_objects(Event::kinds), [&](const Ref<Object>& object) {
    const auto& event = static_cast<const Event&>(*object);
    return event.queue() == &queue && event.is_held_by_program() && !event.command().has_ended();
  });
}

Status release_queue(Queue& queue) {
  TRY(release_object(queue));
  flush_as_driver_does(queue);
  if (!queue.is_held_by_program()) {
    check_reads_of_released(queue);
    // The program may exit with no further call, and what lags would then go unchecked. But one that has an event can
    // see that a real driver's release does not wait.
    if (work_may_lag() && last_unfinished(queue) && !holds_unfinished_event(queue)) {
      run_lagging_work();
    }
  }
  return {};
}

Status finish(Queue& queue) {
  TRY(require(Rule::queue_is_on_host, !queue.size()));
  const std::shared_ptr<Command> last = behaviours().blocking_calls_return_cause ? last_unfinished(queue) : nullptr;
  wait_for(queue);
  TRY(require(Rule::awaited_device_has_not_faulted, !is_faulted(queue)));
  return last && last->has_failed_event ? Status(last->failure) : Status();
}

}  // namespace

void add_queue_entries(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<create_queue>;
  table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
  table.clRetainCommandQueue = entry<retain_object<Queue>>;
  table.clReleaseCommandQueue = entry<release_queue>;
  table.clGetCommandQueueInfo = entry<queue_info>;
  table.clSetCommandQueueProperty = entry<set_queue_flags>;
  table.clSetDefaultDeviceCommandQueue = entry<set_default_device_queue>;
  table.clFlush = entry<flush_queue>;
  table.clFinish = entry<finish>;
}

}  // namespace clmimic::sim

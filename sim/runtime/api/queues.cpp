#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

constexpr cl_command_queue_properties host_flags = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

bool is_valid_on_device(cl_command_queue_properties flags) {
  constexpr cl_command_queue_properties needed = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return has_only(flags, host_flags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) && has_only(needed, flags);
}

Status check_supported(const Device& device, cl_command_queue_properties flags) {
  return require(Rule::queue_flags_supported,
                 has_only(flags, device.profile().number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)));
}

Result<Ref<Queue>> create_queue(Context& context, Device& device, cl_command_queue_properties flags) {
  TRY(require(Rule::device_in_context, context.has_device(device)));
  TRY(require(Rule::queue_flags_valid, has_only(flags, host_flags)));
  TRY(check_supported(device, flags));
  return make_object<Queue>(context, device, flags, std::vector<cl_queue_properties>());
}

Result<Ref<Queue>> create_queue_with_properties(Context& context, Device& device, const cl_queue_properties* given) {
  TRY(require(Rule::device_in_context, context.has_device(device)));
  const PropertyList properties(given);
  cl_command_queue_properties flags = 0;
  for (const auto& [name, value] : properties) {
    TRY(require(Rule::queue_property_known, name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE));
    TRY(require(Rule::queue_property_once, properties.has_once(name)));
    flags = name == CL_QUEUE_PROPERTIES ? value : flags;
  }
  TRY(require(Rule::queue_flags_valid, has_only(flags, host_flags) || is_valid_on_device(flags)));
  TRY(require(Rule::queue_size_on_device, !properties.has_once(CL_QUEUE_SIZE) || is_valid_on_device(flags)));
  TRY(check_supported(device, flags));
  return make_object<Queue>(context, device, flags, properties.words());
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
    case CL_QUEUE_DEVICE_DEFAULT:
      return Answer::of<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:
      return refuse(Rule::queue_is_on_device);
    default:
      return refuse(Rule::query_known);
  }
}

Status set_queue_flags(Queue& queue, cl_command_queue_properties flags, cl_bool enable,
                       cl_command_queue_properties* old_flags) {
  TRY(require(Rule::queue_flags_valid, has_only(flags, host_flags)));
  TRY(check_supported(queue.device(), flags));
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

// The scheduler holds nothing back.
Status flush(Queue& /*queue*/) { return {}; }

Status finish(Queue& queue) {
  wait_for(queue);
  return {};
}

}  // namespace

void add_queue_entries(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = entry<create_queue>;
  table.clCreateCommandQueueWithProperties = entry<create_queue_with_properties>;
  table.clRetainCommandQueue = entry<retain_object<Queue>>;
  table.clReleaseCommandQueue = entry<release_object<Queue>>;
  table.clGetCommandQueueInfo = entry<queue_info>;
  table.clSetCommandQueueProperty = entry<set_queue_flags>;
  table.clFlush = entry<flush>;
  table.clFinish = entry<finish>;
}

}  // namespace clmimic::sim

// Lists of platforms and devices, and the devices' timers.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/clock.hpp"

namespace clmimic::sim {
namespace {

Status check_list_wanted(cl_uint capacity, const void* list, const cl_uint* count) {
  TRY(require(Rule::list_has_room, list == nullptr || capacity != 0));
  return require(Rule::list_or_count_wanted, list != nullptr || count != nullptr);
}

Status get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  TRY(check_list_wanted(capacity, platforms, count));
  give_list(handles_of(Platform::all()), capacity, platforms, count);
  return {};
}

Status get_devices(cl_platform_id handle, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                   cl_uint* count) {
  const Ref<Platform> platform = TRY(platform_or_default(handle));
  TRY(check_list_wanted(capacity, devices, count));
  auto found = devices_of_type(*platform, type);
  const FailedDeviceCount when = behaviours().failed_device_count;
  if (when == FailedDeviceCount::always ||
      (when == FailedDeviceCount::if_none_found && found.status().code() == CL_DEVICE_NOT_FOUND)) {
    // Programs often read the count without looking at the error.
    give_list({}, capacity, devices, count);
  }
  give_list(handles_of(TRY(std::move(found))), capacity, devices, count);
  return require(Rule::device_room_has_list, devices != nullptr || capacity == 0);
}

Status get_timers(Device& device, cl_ulong* device_time, cl_ulong* host_time) {
  TRY(require(Rule::host_timer_supported, device.platform().queries().number(CL_PLATFORM_HOST_TIMER_RESOLUTION) != 0));
  TRY(require(Rule::timestamp_wanted, device_time != nullptr && host_time != nullptr));
  *device_time = *host_time = read_clock();
  return {};
}

Status get_host_timer(Device& device, cl_ulong* host_time) { return get_timers(device, host_time, host_time); }

}  // namespace

Result<Ref<Platform>> platform_or_default(cl_platform_id handle) {
  return handle == nullptr ? Ref(Platform::get()) : look_up<Platform>(handle);
}

Result<std::vector<Ref<Device>>> devices_of_type(const Platform& platform, cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  TRY(require(Rule::device_type_valid, (type & known) != 0));
  TRY(require(Rule::device_type_has_no_unknown_bit,
              type == CL_DEVICE_TYPE_ALL || (type & known) == 0 || has_only(type, known)));
  TRY(require(Rule::custom_device_type_known, type != CL_DEVICE_TYPE_CUSTOM));
  if (type != CL_DEVICE_TYPE_DEFAULT && !behaviours().default_device_type_combines) {
    type &= ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
  }
  std::vector<Ref<Device>> found;
  for (const Ref<Device>& device : platform.devices()) {
    const cl_device_type as_default = device == platform.devices().front() ? CL_DEVICE_TYPE_DEFAULT : 0;
    if ((type & (device->profile().number(CL_DEVICE_TYPE) | as_default)) != 0) {
      found.push_back(device);
    }
  }
  TRY(require(Rule::device_found, !found.empty()));
  return found;
}

void add_device_entries(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = entry<get_platforms>;
  table.clGetDeviceIDs = entry<get_devices>;
  table.clGetDeviceAndHostTimer = entry<get_timers>;
  table.clGetHostTimer = entry<get_host_timer>;
}

}  // namespace clmimic::sim

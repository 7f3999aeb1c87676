// The platforms, their devices and their sub-devices.

#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"
#include "sim/runtime/core/scheduler.hpp"

namespace clmimic::sim {
namespace {

using Partition = std::vector<cl_device_partition_property>;

struct Division {
  Partition properties;
  std::vector<cl_uint> compute_units;
};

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
  // Programs often read the count without looking at the error.
  give_list({}, capacity, devices, count);
  give_list(handles_of(TRY(devices_of_type(*platform, type))), capacity, devices, count);
  return {};
}

Result<Division> divide_equally(const Device& device, const cl_device_partition_property* properties) {
  const cl_device_partition_property units = properties[1];
  TRY(require(Rule::partition_supported, units > 0 && properties[2] == 0));
  TRY(require(Rule::partition_counts_valid, units <= device.compute_units()));
  TRY(require(Rule::partition_possible, units < device.compute_units() && device.most_sub_devices() != 0));
  const std::size_t count = std::min<std::size_t>(device.compute_units() / units, device.most_sub_devices());
  return Division{{properties, properties + 3}, std::vector<cl_uint>(count, units)};
}

Result<Division> divide_by_counts(const Device& device, const cl_device_partition_property* properties) {
  std::vector<cl_uint> counts;
  cl_uint left = device.compute_units();
  const cl_device_partition_property* next = properties + 1;
  for (; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++next) {
    TRY(require(Rule::partition_counts_valid, *next > 0 && *next <= left && counts.size() < device.most_sub_devices()));
    counts.push_back(*next);
    left -= counts.back();
  }
  TRY(require(Rule::partition_counts_valid, !counts.empty()));
  Partition copy(properties, next + 1);
  copy.push_back(0);
  return Division{std::move(copy), std::move(counts)};
}

Result<Division> divide(const Device& device, const cl_device_partition_property* properties) {
  const std::span supported = device.profile().list<cl_device_partition_property>(CL_DEVICE_PARTITION_PROPERTIES);
  TRY(require(Rule::partition_supported,
              properties != nullptr && *properties != 0 && std::ranges::count(supported, *properties) != 0));
  switch (*properties) {
    case CL_DEVICE_PARTITION_EQUALLY:
      return divide_equally(device, properties);
    case CL_DEVICE_PARTITION_BY_COUNTS:
      return divide_by_counts(device, properties);
    default:
      // All the compute units share every cache and memory.
      TRY(require(Rule::partition_supported,
                  (properties[1] & device.profile().number(CL_DEVICE_PARTITION_AFFINITY_DOMAIN)) != 0));
      return refuse(Rule::partition_possible);
  }
}

Status create_sub_devices(Device& device, const cl_device_partition_property* properties, cl_uint capacity,
                          cl_device_id* devices, cl_uint* count) {
  const Division division = TRY(divide(device, properties));
  TRY(require(Rule::sub_devices_fit, devices == nullptr || capacity >= division.compute_units.size()));
  std::vector<cl_device_id> made;
  made.reserve(division.compute_units.size());
  for (const cl_uint units : division.compute_units) {
    made.push_back(devices == nullptr ? nullptr : hand_out(make_object<Device>(device, units, division.properties)));
  }
  give_list(made, capacity, devices, count);
  return {};
}

// Root devices are not counted.
Status retain_device(Device& device) { return device.parent() == nullptr ? Status() : retain_object(device); }

Status release_device(Device& device) { return device.parent() == nullptr ? Status() : release_object(device); }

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
  TRY(require(Rule::device_type_valid, type == CL_DEVICE_TYPE_ALL || (type != 0 && has_only(type, known))));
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
  table.clCreateSubDevices = entry<create_sub_devices>;
  table.clRetainDevice = table.clRetainDeviceEXT = entry<retain_device>;
  table.clReleaseDevice = table.clReleaseDeviceEXT = entry<release_device>;
  table.clGetDeviceAndHostTimer = entry<get_timers>;
  table.clGetHostTimer = entry<get_host_timer>;
}

}  // namespace clmimic::sim

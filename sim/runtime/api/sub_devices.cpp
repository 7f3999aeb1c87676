#include "sim/runtime/api/arguments.hpp"
#include "sim/runtime/api/entry.hpp"
#include "sim/runtime/api/tables.hpp"

namespace clmimic::sim {
namespace {

using Partition = std::vector<cl_device_partition_property>;

struct Division {
  Partition properties;
  std::vector<cl_uint> compute_units;
};

Result<Division> divide_equally(const Device& device, const cl_device_partition_property* properties) {
  const cl_device_partition_property units = properties[1];
  TRY(require(Rule::partition_supported, properties[2] == 0));
  TRY(require(Rule::equal_parts_not_empty, units > 0));
  TRY(require(Rule::equal_parts_fit, units <= device.compute_units()));
  TRY(require(Rule::partition_possible, device.most_sub_devices() != 0));
  TRY(require(Rule::equal_parts_smaller, units < device.compute_units()));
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
  TRY(require(Rule::partition_counts_given, !counts.empty()));
  if (behaviours().sorts_sub_devices) {
    std::ranges::sort(counts);
  }
  Partition copy(properties, next + 1);
  if (behaviours().partition_counts_end_twice) {
    copy.push_back(0);
  }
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
  TRY(require(Rule::device_room_has_list, devices != nullptr || capacity == 0));
  TRY(require(Rule::sub_devices_wanted, devices != nullptr || count != nullptr));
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

}  // namespace

void add_sub_device_entries(cl_icd_dispatch& table) {
  table.clCreateSubDevices = entry<create_sub_devices>;
  table.clRetainDevice = table.clRetainDeviceEXT = entry<retain_device>;
  table.clReleaseDevice = table.clReleaseDeviceEXT = entry<release_device>;
}

}  // namespace clmimic::sim

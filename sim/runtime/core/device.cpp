#include "sim/runtime/core/device.hpp"

#include <algorithm>
#include <climits>

namespace clmimic::sim {
namespace {

Platform* the_platform = nullptr;
std::vector<Ref<Platform>>* all_platforms = nullptr;

Nanoseconds time_for(std::uint64_t amount, double per_nanosecond) {
  return static_cast<Nanoseconds>(static_cast<double>(amount) / per_nanosecond);
}

// Those of the test before. Whatever it has left holds a device, and so still leads to them.
void close_platforms_if_unused() {
  const auto is_unused = [](const Ref<Device>& device) { return device->slot().references == 1; };
  if (std::ranges::all_of(*all_platforms, [&](const Ref<Platform>& platform) {
        return std::ranges::all_of(platform->devices(), is_unused) &&
               std::ranges::all_of(platform->offline_devices(), is_unused);
      })) {
    const Profile* profile = &the_platform->profile();
    delete all_platforms;
    delete profile;
  }
}

}  // namespace

const Behaviours& behaviours() { return the_platform->profile().conduct.behaviours; }

Device::Device(const Platform& platform, const DeviceProfile& profile, std::string_view offline_name)
    : platform_(platform),
      profile_(profile),
      offline_name_(offline_name),
      compute_units_(profile.number(CL_DEVICE_MAX_COMPUTE_UNITS)) {}

Device::Device(Device& parent, cl_uint compute_units, std::vector<cl_device_partition_property> partition)
    : platform_(parent.platform_),
      profile_(parent.profile_),
      parent_(parent),
      compute_units_(compute_units),
      partition_(std::move(partition)) {}

bool Device::is_part_of(const Device& other) const { return this == &other || (parent_ && parent_->is_part_of(other)); }

cl_uint Device::most_sub_devices() const {
  if (parent_ && compute_units_ == 1 && !behaviours().single_unit_counts_as_part) {
    return 0;
  }
  return std::min<cl_uint>(profile_.number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), compute_units_);
}

bool Device::aligns(std::uint64_t offset) const {
  return offset % (profile_.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT) == 0;
}

Nanoseconds Device::time_to_compute(std::uint64_t work) const {
  const double share = parent_ ? compute_units_ / static_cast<double>(profile_.number(CL_DEVICE_MAX_COMPUTE_UNITS)) : 1;
  return time_for(work, profile_.instructions_per_nanosecond * share);
}

Nanoseconds Device::time_to_copy(std::uint64_t bytes) const {
  return time_for(bytes, profile_.device_bytes_per_nanosecond);
}

Nanoseconds Device::time_to_reach_host(std::uint64_t bytes) const {
  return time_for(bytes, profile_.host_bytes_per_nanosecond);
}

void Platform::open(Profile profile) {
  if (all_platforms != nullptr) {
    close_platforms_if_unused();
  }
  const Profile& kept = *new Profile(std::move(profile));
  all_platforms = new std::vector<Ref<Platform>>();
  const auto add = [&](const PlatformProfile& queries, const std::vector<DeviceProfile>& devices) {
    return all_platforms->emplace_back(make_object<Platform>(kept, queries, devices)).get();
  };
  for (const OtherPlatform& other : kept.platforms_before) {
    add(other.platform, other.devices);
  }
  the_platform = add(kept.platform, kept.devices);
  for (const OtherPlatform& other : kept.platforms_after) {
    add(other.platform, other.devices);
  }
}

const std::vector<Ref<Platform>>& Platform::all() { return *all_platforms; }

Platform& Platform::get() { return *the_platform; }

Platform::Platform(const Profile& profile, const PlatformProfile& queries, const std::vector<DeviceProfile>& devices)
    : profile_(profile), queries_(queries) {
  for (const DeviceProfile& device : devices) {
    devices_.push_back(make_object<Device>(*this, device));
  }
  for (const std::string& name : profile.conduct.behaviours.offline_device_names) {
    if (!devices.empty()) {
      offline_devices_.push_back(make_object<Device>(*this, devices.front(), name));
    }
  }
}

}  // namespace clmimic::sim

// The platforms, and their devices.
#pragma once

#include <vector>

#include "sim/runtime/core/object.hpp"
#include "sim/vendor/profile.hpp"

namespace clmimic::sim {

using Nanoseconds = std::uint64_t;

class Platform;

class Device : public ObjectOf<cl_device_id, device_handle, Rule::device_valid> {
 public:
  Device(const Platform& platform, const DeviceProfile& profile, std::string_view offline_name = {});
  // A sub-device, made by the list of properties in `partition`.
  Device(Device& parent, cl_uint compute_units, std::vector<cl_device_partition_property> partition);

  // A sub-device shares its parent's, so what is compiled for one profile serves every device that has it.
  [[nodiscard]] const DeviceProfile& profile() const { return profile_; }
  [[nodiscard]] const Platform& platform() const { return platform_; }
  // Empty for a device that is installed.
  [[nodiscard]] std::string_view offline_name() const { return offline_name_; }
  // Null for a root device.
  [[nodiscard]] Device* parent() const { return parent_.get(); }
  Device& root() { return parent_ ? parent_->root() : *this; }
  // Whether it is `other`, or was partitioned from it.
  [[nodiscard]] bool is_part_of(const Device& other) const;
  [[nodiscard]] cl_uint compute_units() const { return compute_units_; }
  [[nodiscard]] cl_uint most_sub_devices() const;
  [[nodiscard]] const std::vector<cl_device_partition_property>& partition() const { return partition_; }

  [[nodiscard]] bool has_images() const { return profile_.number(CL_DEVICE_IMAGE_SUPPORT) != 0; }
  [[nodiscard]] cl_device_svm_capabilities svm() const { return profile_.number(CL_DEVICE_SVM_CAPABILITIES); }
  // Whether a sub-buffer may start there.
  [[nodiscard]] bool aligns(std::uint64_t offset) const;

  // How long work takes on the simulated clock. `work` is LaunchResult::work.
  [[nodiscard]] Nanoseconds time_to_compute(std::uint64_t work) const;
  [[nodiscard]] Nanoseconds time_to_copy(std::uint64_t bytes) const;
  [[nodiscard]] Nanoseconds time_to_reach_host(std::uint64_t bytes) const;
  // The clock's, under the StateLock.
  Nanoseconds& busy_until() { return busy_until_; }

 private:
  const Platform& platform_;
  const DeviceProfile& profile_;
  std::string_view offline_name_;
  Ref<Device> parent_;
  cl_uint compute_units_;
  std::vector<cl_device_partition_property> partition_;
  Nanoseconds busy_until_ = 0;
};

class Platform : public ObjectOf<cl_platform_id, platform_handle, Rule::platform_valid> {
 public:
  // Makes the platforms, which live for ever. Must come before any call.
  static void open(Profile profile);
  // The main one, which the profile's [platform] and [[devices]] describe.
  static Platform& get();
  static const std::vector<Ref<Platform>>& all();

  Platform(const Profile& profile, const PlatformProfile& queries, const std::vector<DeviceProfile>& devices);

  // The same for every platform.
  [[nodiscard]] const Profile& profile() const { return profile_; }
  [[nodiscard]] const PlatformProfile& queries() const { return queries_; }
  [[nodiscard]] const std::vector<Ref<Device>>& devices() const { return devices_; }
  // Each is like the first of those.
  [[nodiscard]] const std::vector<Ref<Device>>& offline_devices() const { return offline_devices_; }

 private:
  const Profile& profile_;
  const PlatformProfile& queries_;
  std::vector<Ref<Device>> devices_;
  std::vector<Ref<Device>> offline_devices_;
};

// Those of the platform's profile.
const Behaviours& behaviours();

}  // namespace clmimic::sim

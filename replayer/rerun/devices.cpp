#include "replayer/rerun/devices.hpp"

#include "icd/report.hpp"

namespace clmimic::rerun {

Devices::Devices(const Job& job, const std::vector<RealPlatform>& platforms)
    : prefers_gpu_(job.options.target != RerunOptions::Target::recorded_device) {
  for (const RealPlatform& each : platforms) {
    Platform& platform =
        platforms_.emplace_back(Platform{to_word(each.id), platform_text(each.id, CL_PLATFORM_NAME), {}});
    const std::vector<cl_device_id> gpus = devices_of(each.id, CL_DEVICE_TYPE_GPU);
    for (cl_device_id device : devices_of(each.id, CL_DEVICE_TYPE_ALL)) {
      platform.devices.push_back(
          {to_word(device), device_text(device, CL_DEVICE_NAME), std::ranges::count(gpus, device) != 0});
    }
  }
}

Word Devices::choose(const script::Find& wanted) {
  return wanted.object.kind == ObjectKind::platform ? choose_platform(wanted) : choose_device(wanted);
}

Word Devices::choose_platform(const script::Find& wanted) {
  const auto best = std::ranges::max_element(platforms_, {}, [&](const Platform& platform) {
    const bool has_name = platform.name == wanted.name;
    return std::tuple(!platform.devices.empty(), prefers_gpu_ && std::ranges::any_of(platform.devices, &Device::is_gpu),
                      has_name, has_name && std::cmp_equal(&platform - platforms_.data(), wanted.index));
  });
  if (best == platforms_.end() || best->devices.empty()) {
    throw Failure("the driver has no device to rerun the trace on");
  }
  chosen_[wanted.object.number] = &*best;
  return best->handle;
}

Word Devices::choose_device(const script::Find& wanted) {
  std::vector<Device>& devices = chosen_.at(wanted.platform.number)->devices;
  const auto best = std::ranges::max_element(devices, {}, [&](const Device& device) {
    const bool has_name = device.name == wanted.name;
    return std::tuple(prefers_gpu_ && device.is_gpu, has_name, !device.is_taken,
                      has_name && std::cmp_equal(&device - devices.data(), wanted.index));
  });
  best->is_taken = true;
  return best->handle;
}

std::string Devices::name_of(Word device) const {
  for (const Platform& platform : platforms_) {
    if (const auto found = std::ranges::find(platform.devices, device, &Device::handle);
        found != platform.devices.end()) {
      return fmt::format("'{}' ({})", printable(found->name), printable(platform.name));
    }
  }
  return "";
}

}  // namespace clmimic::rerun

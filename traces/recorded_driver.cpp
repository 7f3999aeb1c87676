#include "traces/recorded_driver.hpp"

#include <fcntl.h>

#include <filesystem>
#include <set>

#include "icd/report.hpp"
#include "traces/call_reader.hpp"
#include "traces/limits.hpp"

namespace clmimic {
namespace {

// Several times the kinds of image and access, and the formats, that there are.
constexpr std::size_t max_format_lists = 128;
constexpr std::size_t max_formats = 1024;

// Gathers one process's answers by the handles that it had.
class Listener {
 public:
  void hear(const RecordedCall& recorded) {
    const Call& call = recorded.call;
    switch (call.id()) {
      case CallId::clGetPlatformIDs:
        return add_new(platforms_, call.bytes("platforms"));
      case CallId::clGetDeviceIDs:
        return add_new(devices_of_[call.value("platform")], call.bytes("devices"));
      case CallId::clGetPlatformInfo:
        return hear_answer(recorded, platform_facts_[call.value("platform")].answers);
      case CallId::clGetDeviceInfo:
        return hear_answer(recorded, device_facts_[call.value("device")].answers);
      case CallId::clGetExtensionFunctionAddressForPlatform:
        platform_facts_[call.value("platform")].functions[std::string(call.bytes("func_name")).c_str()] =
            call.returned != 0;
        return;
      case CallId::clGetContextInfo:
        if (recorded.by_recorder && call.value("param_name") == CL_CONTEXT_DEVICES) {
          context_devices_[call.value("context")] =
              call.bytes(Role::array_out).substr(0, limits::platforms_or_devices * sizeof(Word));
        }
        return;
      case CallId::clGetSupportedImageFormats:
        return hear_formats(recorded);
      default:
        return;
    }
  }

  [[nodiscard]] DriverDescription description() {
    DriverDescription driver;
    for (const Word handle : platforms_) {
      PlatformDescription& platform = driver.emplace_back(platform_facts_[handle]);
      for (const Word device : devices_of_[handle]) {
        platform.devices.push_back(device_facts_[device]);
        for (const auto& [context, members] : context_devices_) {
          platform.had_context = platform.had_context || std::ranges::count(words_in(members), device) != 0;
        }
      }
    }
    return driver;
  }

 private:
  void add_new(std::vector<Word>& known, std::string_view handles) {
    for (const Word handle : words_in(handles)) {
      if (handle != 0 && std::ranges::count(known, handle) == 0) {
        known.push_back(handle);
        limits::require(++handles_known_, limits::platforms_or_devices, "platforms and devices");
      }
    }
  }

  // The recorder asks every query with room for the whole answer, which the program need not have.
  static void hear_answer(const RecordedCall& recorded, HeardAnswers& answers) {
    const Call& call = recorded.call;
    if (recorded.by_recorder) {
      answers.try_emplace(call.value("param_name"), HeardAnswer{call.status, std::string(call.bytes(Role::array_out))});
    }
  }

  void hear_formats(const RecordedCall& recorded) {
    const Call& call = recorded.call;
    if (!recorded.by_recorder || !call.succeeded()) {
      return;
    }
    HeardFormats heard{call.value("flags"), static_cast<cl_mem_object_type>(call.value("image_type")), {}};
    const std::string_view bytes = call.bytes(Role::array_out);
    for (std::size_t index = 0; index < std::min(bytes.size() / sizeof(cl_image_format), max_formats); ++index) {
      heard.formats.push_back(load<cl_image_format>(bytes, index));
    }
    for (const Word device : words_in(context_devices_[call.value("context")])) {
      // Every context repeats them.
      const auto facts = device_facts_.find(device);
      if (facts != device_facts_.end() && facts->second.image_formats.size() < max_format_lists &&
          formats_heard_.emplace(device, heard.access, heard.type).second) {
        facts->second.image_formats.push_back(heard);
      }
    }
  }

  std::size_t handles_known_ = 0;
  std::vector<Word> platforms_;
  std::map<Word, std::vector<Word>> devices_of_;
  std::map<Word, PlatformDescription> platform_facts_;
  std::map<Word, DeviceDescription> device_facts_;
  std::map<Word, std::string> context_devices_;
  std::set<std::tuple<Word, Word, Word>> formats_heard_;
};

DriverDescription as_seen_by(const Trace& trace, std::uint32_t process) {
  Listener listener;
  try {
    CallReader reader(trace, process);
    while (const RecordedCall* recorded = reader.next()) {
      if (recorded->finished) {
        listener.hear(*recorded);
      }
    }
  } catch (const Failure&) {
    // Devices are described at the start, so later damage is for whoever reads that far to report.
    if (std::ranges::none_of(listener.description(), &PlatformDescription::had_context)) {
      throw;
    }
  }
  return listener.description();
}

}  // namespace

bool is_trace(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    return false;
  }
  std::array<char, trace_magic.size()> found{};
  return File(path, O_RDONLY).read_value_at(0, found) && found == trace_magic;
}

DriverDescription read_recorded_driver(const std::string& path) {
  const Trace trace(path);
  DriverDescription first_with_devices;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    DriverDescription driver = as_seen_by(trace, process);
    if (std::ranges::any_of(driver, &PlatformDescription::had_context)) {
      return driver;
    }
    const auto has_devices = [](const PlatformDescription& platform) { return !platform.devices.empty(); };
    if (first_with_devices.empty() && std::ranges::any_of(driver, has_devices)) {
      first_with_devices = std::move(driver);
    }
  }
  if (first_with_devices.empty()) {
    throw Failure(fmt::format("'{}' cannot serve as a profile, because no device was recorded in it", path));
  }
  return first_with_devices;
}

}  // namespace clmimic

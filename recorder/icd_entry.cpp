// The recorder as the loader sees it: an ICD whose platforms are those of the real drivers.

#include <dlfcn.h>
#include <unistd.h>

#include "icd/loader_interface.hpp"
#include "icd/onlooker.hpp"
#include "icd/real_drivers.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "recorder/calls.hpp"
#include "recorder/extensions.hpp"
#include "recorder/snapshots.hpp"
#include "recorder/test_control.hpp"
#include "traces/noted_finding.hpp"

namespace clmimic {
namespace {

constexpr cl_icd_dispatch entry_points = make_dispatch_table<record_call>();

struct Platforms {
  std::vector<RealPlatform> real;
  std::vector<cl_platform_id> ids;
  std::vector<std::string> suffixes;
};

// From "OpenCL 1.2 ...", 12.
int version_of(cl_platform_id platform) {
  const std::string text = platform_text(platform, CL_PLATFORM_VERSION);
  const std::size_t dot = text.find('.');
  return dot == std::string::npos || dot == 0 ? 10 : std::max(10, (text[dot - 1] - '0') * 10 + text[dot + 1] - '0');
}

std::vector<RealPlatform> find_platforms(Loader loader) {
  std::vector<std::string> libraries =
      find_driver_libraries(settings::real_filenames.value(), settings::real_vendors.value());
  Dl_info self{};
  dladdr(&entry_points, &self);
  std::erase(libraries, self.dli_fname);

  std::vector<std::string> problems;
  std::vector<RealPlatform> platforms = load_platforms(libraries, problems);
  if (platforms.empty() || !settings::platform.value().empty()) {
    for (const std::string& problem : problems) {
      report(fmt::format("passed over a driver: {}", problem));
    }
  }
  // Sorting here, where the loader would, puts in the trace the order that the program sees.
  if (loader == Loader::ocl_icd) {
    sort_as_ocl_icd(platforms);
  }
  if (settings::platform.value().empty()) {
    return platforms;
  }
  try {
    return choose_platforms(platforms, settings::platform.value());
  } catch (const Failure& no_match) {
    // Like any other bad option, this is not worth running the program for.
    report(no_match.what());
    Recording::get().sink.edit([](LockedTrace& trace) {
      trace.header.stopped_by = no_such_platform;
      trace.commit();
    });
    _exit(exit_failure);
  }
}

void note_findings_of(const RealPlatform& simulator) {
  if (void* listen = simulator.get_extension_function(listening_function)) {
    reinterpret_cast<void (*)(FindingListener)>(listen)([](std::string_view kernel, std::string_view text) {
      note_finding(Recording::get().sink, Recording::get().writer, kernel, text);
    });
  }
}

}  // namespace

// Loading the drivers is recorded as one call, since a broken driver often crashes right there.
void start_recording(const std::function<std::vector<RealPlatform>()>& find, const cl_icd_dispatch& table) {
  Recording& recording = Recording::get();
  Platforms& platforms = process_wide<Platforms>();
  Call call(CallId::clGetPlatformIDs, {0, 1, 1});
  const auto began = RecordWriter::Clock::now();
  const Serial serial = recording.writer.begin(call, this_thread_number(), false, began);
  try {
    platforms.real = find();
    recording.sink.publish();
    std::vector<int> versions;
    for (const RealPlatform& platform : platforms.real) {
      versions.push_back(version_of(platform.id));
      platforms.ids.push_back(platform.id);
      platforms.suffixes.push_back(platform_text(platform.id, CL_PLATFORM_ICD_SUFFIX_KHR));
      recording.sink.note(Topic::platform, platform_text(platform.id, CL_PLATFORM_NAME));
    }
    call.status = platforms.ids.empty() ? CL_PLATFORM_NOT_FOUND_KHR : CL_SUCCESS;
    call.append_bytes(call.spec().index_of(Role::array_out), bytes_of_array<cl_platform_id>(platforms.ids));
    call.append_bytes(call.spec().index_of(Role::count_out), bytes_of(static_cast<cl_uint>(platforms.ids.size())));
    const auto duration = std::chrono::nanoseconds(RecordWriter::Clock::now() - began);
    recording.writer.end(serial, call, {.nanoseconds = static_cast<std::uint64_t>(duration.count())});

    for (std::size_t index = 0; index < versions.size(); ++index) {
      const Word platform = to_word(platforms.ids[index]);
      Driver& driver = Driver::hook(platform, versions[index], table);
      driver.ask_through(
          reinterpret_cast<CallHandler>(platforms.real[index].get_extension_function(onlooker_function)));
      if (driver.is_simulator()) {
        note_findings_of(platforms.real[index]);
      }
      snapshot_platform(driver, platform);
    }
  } catch (const std::exception& failure) {
    recording.sink.stop(failure);
  }
}

namespace {

const RealPlatform* platform_with_suffix_of(std::string_view function) {
  const Platforms& platforms = process_wide<Platforms>();
  for (std::size_t index = 0; index < platforms.suffixes.size(); ++index) {
    if (function.ends_with(platforms.suffixes[index])) {
      return &platforms.real[index];
    }
  }
  return nullptr;
}

// With cl_khr_icd 2.0, a loader builds its own table for a driver that asks it to, from these two functions.
void* function_for_platform(cl_platform_id platform, const char* name) {
  const CallSpec* spec = find_call(name);
  const bool has_it = spec != nullptr && Driver::of(CallId::clGetPlatformInfo, {to_word(platform)}).has(spec->id);
  return has_it ? entry_of(entry_points, spec->id) : nullptr;
}

cl_int set_dispatch_data(cl_platform_id platform, void* data) {
  const auto real = std::ranges::find(process_wide<Platforms>().real, platform, &RealPlatform::id);
  void* function = real->get_extension_function("clIcdSetPlatformDispatchDataKHR");
  return function == nullptr ? CL_INVALID_PLATFORM
                             : reinterpret_cast<decltype(&set_dispatch_data)>(function)(platform, data);
}

}  // namespace

std::span<const cl_platform_id> list_platforms(Loader loader) {
  // Without the launcher there is no trace to write, and the recorder stays out of the way.
  if (!settings::record_to.value().empty()) {
    [[maybe_unused]] static const bool started =
        (start_recording([&] { return find_platforms(loader); }, entry_points), true);
  }
  return process_wide<Platforms>().ids;
}

void* find_extension_function(const char* name) {
  if (std::string_view(name) == TestControl::name) {
    return const_cast<TestControl*>(&recorders_test_control());
  }
  if (std::string_view(name) == "clIcdGetFunctionAddressForPlatformKHR") {
    return reinterpret_cast<void*>(&function_for_platform);
  }
  if (std::string_view(name) == "clIcdSetPlatformDispatchDataKHR") {
    return reinterpret_cast<void*>(&set_dispatch_data);
  }
  const RealPlatform* platform = platform_with_suffix_of(name);
  if (platform == nullptr) {
    return nullptr;
  }
  RecordWriter& writer = Recording::get().writer;
  Call call(CallId::clGetExtensionFunctionAddress, {to_word(name)});
  capture_inputs(call);
  const Serial serial = writer.begin(call, this_thread_number(), false, RecordWriter::Clock::now());
  void* function = platform->get_extension_function(name);
  call.returned = to_word(function);
  writer.end(serial, call, {});
  return intercept_extension_function(Driver::of(CallId::clGetPlatformInfo, {to_word(platform->id)}), name, function);
}

}  // namespace clmimic

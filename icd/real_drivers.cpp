#include "icd/real_drivers.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <ranges>
#include <set>

#include "icd/report.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

std::string library_named_in(const fs::path& icd_file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string line;
  std::getline(std::ifstream(icd_file), line);
  line.erase(line.find_last_not_of(" \t\r") + 1);
  return line.starts_with(byte_order_mark) ? line.substr(byte_order_mark.size()) : line;
}

fs::path default_vendors() {
  const char* moved = std::getenv("OPENCL_VENDOR_PATH");
  return moved != nullptr && *moved != '\0' ? moved : "/etc/OpenCL/vendors";
}

const cl_icd_dispatch& table_of(cl_platform_id platform) { return *dispatch_table_of(to_word(platform)); }

template <typename Query, typename Handle>
std::string text_answer(Query query, Handle handle, cl_uint name) {
  std::size_t size = 0;
  if (query(handle, name, 0, nullptr, &size) != CL_SUCCESS) {
    return {};
  }
  std::vector<char> text(size + 1);
  query(handle, name, size, text.data(), nullptr);
  return text.data();
}

std::string names_of(const RealPlatform& platform) {
  return fmt::format("{} by {}", platform_text(platform.id, CL_PLATFORM_NAME),
                     platform_text(platform.id, CL_PLATFORM_VENDOR));
}

std::string device_names_of(const RealPlatform& platform) {
  std::vector<std::string> names;
  for (cl_device_id device : devices_of(platform.id, CL_DEVICE_TYPE_ALL)) {
    names.push_back(text_answer(table_of(platform.id).clGetDeviceInfo, device, CL_DEVICE_NAME));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void load_library(const std::string& name, std::set<void*>& loaded, std::vector<RealPlatform>& platforms) {
  void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) {
    throw Failure(dlerror());
  }
  if (!loaded.insert(library).second) {
    return;
  }
  const auto get_function =
      reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(dlsym(library, "clGetExtensionFunctionAddress"));
  void* entry = get_function == nullptr ? nullptr : get_function("clIcdGetPlatformIDsKHR");
  entry = entry != nullptr ? entry : dlsym(library, "clIcdGetPlatformIDsKHR");
  if (get_function == nullptr || entry == nullptr) {
    throw Failure(fmt::format("{}: not an OpenCL driver", name));
  }
  const auto get_platforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(entry);
  cl_uint count = 0;
  const bool has_platforms = get_platforms(0, nullptr, &count) == CL_SUCCESS && count != 0;
  std::vector<cl_platform_id> ids(has_platforms ? count : 0);
  if (!has_platforms || get_platforms(count, ids.data(), nullptr) != CL_SUCCESS) {
    throw Failure(fmt::format("{}: it lists no platform", name));
  }
  for (cl_platform_id id : ids) {
    if (id != nullptr) {
      platforms.push_back({id, get_function});
    }
  }
}

}  // namespace

std::vector<std::string> find_driver_libraries(std::string_view filenames, std::string_view vendors) {
  std::vector<std::string> libraries;
  for (const auto name : std::views::split(filenames, ':')) {
    libraries.emplace_back(name.begin(), name.end());
  }
  const fs::path place = vendors.empty() ? default_vendors() : fs::path(vendors);
  std::error_code missing;
  if (vendors.empty() || fs::is_directory(place, missing)) {
    // Unsorted, because the loaders take the directory's own order.
    for (const fs::directory_entry& entry : fs::directory_iterator(place, missing)) {
      if (entry.path().extension() == ".icd") {
        libraries.push_back(library_named_in(entry));
      }
    }
  } else if (place.extension() == ".icd") {
    const bool is_registered = !place.has_parent_path() && fs::exists(default_vendors() / place, missing);
    libraries.push_back(library_named_in(is_registered ? default_vendors() / place : place));
  } else {
    libraries.push_back(place);
  }
  std::erase(libraries, "");
  return libraries;
}

std::vector<RealPlatform> load_platforms(const std::vector<std::string>& libraries,
                                         std::vector<std::string>& problems) {
  std::vector<RealPlatform> platforms;
  std::set<void*> loaded;
  for (const std::string& name : libraries) {
    try {
      load_library(name, loaded, platforms);
    } catch (const Failure& problem) {
      problems.emplace_back(problem.what());
    }
  }
  return platforms;
}

void sort_as_ocl_icd(std::vector<RealPlatform>& platforms) {
  const char* order = std::getenv("OCL_ICD_PLATFORM_SORT");
  if (order != nullptr && std::string_view(order) == "none") {
    return;
  }
  if (platforms.size() < 2) {
    return;
  }
  // Equal keys keep their order.
  std::multimap<std::array<std::size_t, 3>, RealPlatform, std::greater<>> sorted;
  for (const RealPlatform& platform : platforms) {
    const auto count = [&](cl_device_type type) { return devices_of(platform.id, type).size(); };
    sorted.emplace(std::array{count(CL_DEVICE_TYPE_GPU), count(CL_DEVICE_TYPE_CPU), count(CL_DEVICE_TYPE_ALL)},
                   platform);
  }
  std::ranges::copy(std::views::values(sorted), platforms.begin());
}

std::string platform_text(cl_platform_id platform, cl_platform_info query) {
  return text_answer(table_of(platform).clGetPlatformInfo, platform, query);
}

std::string device_text(cl_device_id device, cl_device_info query) {
  return text_answer(dispatch_table_of(to_word(device))->clGetDeviceInfo, device, query);
}

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  if (table_of(platform).clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS || count == 0) {
    return {};
  }
  std::vector<cl_device_id> devices(count);
  table_of(platform).clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
  return devices;
}

std::vector<RealPlatform> choose_platforms(const std::vector<RealPlatform>& platforms, std::string_view choice) {
  std::size_t index = 0;
  const bool is_number = std::from_chars(choice.begin(), choice.end(), index).ptr == choice.end();
  if (is_number && index < platforms.size()) {
    return {platforms[index]};
  }
  // Devices come second, because listing them starts a driver that may not be wanted. A short number is an index.
  for (const auto describe : {names_of, device_names_of}) {
    std::vector<RealPlatform> chosen;
    std::ranges::copy_if(platforms, std::back_inserter(chosen), [&](const RealPlatform& platform) {
      return (!is_number || choice.size() > 2) &&
             strcasestr(describe(platform).c_str(), std::string(choice).c_str()) != nullptr;
    });
    if (!chosen.empty()) {
      return chosen;
    }
  }
  std::string message =
      fmt::format("no platform matches '{}'; there {}", choice, platforms.empty() ? "are none" : "are:");
  for (index = 0; index < platforms.size(); ++index) {
    message += fmt::format("\n  {}: {} ({})", index, names_of(platforms[index]), device_names_of(platforms[index]));
  }
  throw Failure(message);
}

}  // namespace clmimic

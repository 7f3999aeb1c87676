#include "testing/loader.hpp"

#include <atomic>
#include <ranges>

#include "icd/settings.hpp"
#include "icd/verdict.hpp"
#include "testing/icd_link.hpp"
#include "testing/own_libraries.hpp"
#include "testing/platforms.hpp"
#include "testing/routing.hpp"

namespace clmimic::testing {
namespace {

constexpr Setting loader_vendors{"", "OCL_ICD_VENDORS", ""};
constexpr Setting loader_filenames{"", "OCL_ICD_FILENAMES", ""};

// The launcher's command, if that has chosen a driver which this library leaves in place.
const char* driving_command = nullptr;
std::atomic<bool> has_listed_platforms = false;
std::atomic<bool> is_awaiting_layer = false;
thread_local bool is_starting_loader = false;
const cl_icd_dispatch* loaders_entries = nullptr;

void set_variable(const Setting& setting, std::string_view value) {
  setenv(setting.variable, std::string(value).c_str(), 1);
}

// It takes the place of the simulator's, which `clmimic run` asks for.
std::string layers_with(const std::string& own) {
  std::string layers = own;
  for (const auto part : std::views::split(settings::loader_layers.value(), ':')) {
    const std::filesystem::path layer(part.begin(), part.end());
    if (!layer.empty() && !layer.filename().native().starts_with("libclmimic-")) {
      layers += ":" + layer.native();
    }
  }
  return layers;
}

[[gnu::constructor]] void point_loader_here() {
  const std::string icd = own_directory() / icd_file;
  const std::filesystem::path chosen = std::filesystem::path(loader_vendors.value()).filename();
  if (chosen == "libclmimic-record.so" || chosen == "libclmimic-replay.so") {
    driving_command = chosen == "libclmimic-record.so" ? "record" : "replay";
    return;
  }
  join_launchers_run();
  if (loader_vendors.value() == icd) {
    return;
  }
  if (chosen != icd_file) {
    set_variable(settings::real_vendors, loader_vendors.value());
    set_variable(settings::real_filenames, loader_filenames.value());
  }
  set_variable(loader_vendors, icd);
  set_variable(loader_filenames, icd);
  set_variable(settings::loader_layers, layers_with(icd));
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
}

// A program that opens the loader itself has none among its global symbols.
void start_loader() {
  void* function = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
  function = function != nullptr ? function : symbol_in("libOpenCL.so.1", "clGetPlatformIDs");
  cl_uint count = 0;
  is_starting_loader = true;
  reinterpret_cast<cl_api_clGetPlatformIDs>(function)(0, nullptr, &count);
  is_starting_loader = false;
}

std::span<const cl_platform_id> list_platforms(bool is_layer_coming) {
  is_awaiting_layer = is_layer_coming;
  has_listed_platforms = true;
  // Only a layer can hide those that a driver has no use for.
  return lasting_platforms().first(is_layer_coming ? most_platforms : 1);
}

const cl_icd_dispatch* open_layer(const cl_icd_dispatch& loader) {
  loaders_entries = &loader;
  is_awaiting_layer = false;
  return &layers_table();
}

}  // namespace

const std::filesystem::path& own_directory() {
  static const auto& directory = *new std::filesystem::path(directory_of_libraries());
  return directory;
}

void connect_to_loader() {
  if (driving_command != nullptr) {
    throw Failure(fmt::format(
        "this process runs under 'clmimic {}', so a test can't choose, change or watch its driver", driving_command));
  }
  if (!has_listed_platforms) {
    start_loader();
  }
  if (has_listed_platforms) {
    return;
  }
  if (own_directory().native().find(':') != std::string::npos) {
    throw Failure(
        fmt::format("ICD loaders cannot load from '{}', because it has a colon in it", own_directory().native()));
  }
  symbol_in(own_directory() / icd_file, "clIcdGetPlatformIDsKHR");
  throw Failure(fmt::format(
      "the ICD loader has not loaded clmimic: the process made an OpenCL call before it loaded {}, or has changed {} "
      "since, or links a vendor's library rather than libOpenCL",
      library_file, loader_vendors.variable));
}

bool is_loader_starting() { return is_starting_loader || is_awaiting_layer; }

const cl_icd_dispatch* behind_layer() { return loaders_entries; }

extern "C" [[gnu::visibility("default")]] const IcdLink clmimic_private_icd_link{list_platforms, open_layer};

}  // namespace clmimic::testing

#include "testing/cassettes.hpp"

#include <algorithm>
#include <filesystem>

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/switches.hpp"

namespace clmimic::testing {
namespace {

bool has_gpu(const RealPlatform& platform) { return !devices_of(platform.id, CL_DEVICE_TYPE_GPU).empty(); }

std::optional<RealPlatform> find_real_platform() {
  std::vector<std::string> libraries =
      find_driver_libraries(settings::real_filenames.value(), settings::real_vendors.value());
  std::erase_if(libraries, [](const std::filesystem::path& library) {
    return library.filename().native().starts_with("libclmimic-");
  });
  std::vector<std::string> problems;
  std::vector<RealPlatform> platforms = load_platforms(libraries, problems);
  sort_as_ocl_icd(platforms);
  if (!settings::platform.value().empty()) {
    return choose_platforms(platforms, settings::platform.value()).front();
  }
  if (const auto found = std::ranges::find_if(platforms, has_gpu); found != platforms.end()) {
    return *found;
  }
  for (const std::string& problem : problems) {
    report(fmt::format("passed over a driver: {}", problem));
  }
  report(fmt::format("{} is set but no real GPU is to be found, so cassettes are replayed; {} chooses another device",
                     settings::record_cassettes.variable, settings::platform.variable));
  return std::nullopt;
}

}  // namespace

std::optional<RealPlatform> platform_to_record(const std::string& cassette) {
  if (cassette.empty()) {
    throw Failure("the cassette's path is empty");
  }
  if (is_switched_on(settings::record_cassettes.value())) {
    static const std::optional<RealPlatform> platform = find_real_platform();
    if (platform) {
      return platform;
    }
  }
  if (std::error_code unknown; !std::filesystem::exists(cassette, unknown) && !unknown) {
    throw Failure(
        fmt::format("the cassette '{}' does not exist; to record it, run this test with {}=1 on a machine with a GPU",
                    printable(std::filesystem::absolute(cassette).native()), settings::record_cassettes.variable));
  }
  return std::nullopt;
}

}  // namespace clmimic::testing

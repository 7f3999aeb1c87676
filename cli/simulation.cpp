#include "cli/simulation.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "cli/launch.hpp"
#include "icd/faults/fault_rule.hpp"
#include "icd/numbers.hpp"
#include "icd/opencl.hpp"
#include "icd/report.hpp"
#include "icd/sealed_mode.hpp"
#include "traces/recorded_driver.hpp"

namespace clmimic {
namespace {

bool is_built_in(const std::string& profile) {
  return std::string_view("/" CLMIMIC_PROFILE_FILES "/").find("/" + profile + ".toml/") != std::string_view::npos &&
         !settings::is_profile_path(profile);
}

std::string list_text(const std::vector<std::string>& values) {
  return fmt::to_string(fmt::join(values, {&list_separator, 1}));
}

}  // namespace

const SimulatorServices& simulator_services() {
  void* library = dlopen(find_own_file(simulator_library).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* find_function = library == nullptr ? nullptr : dlsym(library, "clGetExtensionFunctionAddress");
  if (find_function == nullptr) {
    throw Failure(fmt::format("cannot load the simulator: {}", dlerror()));
  }
  const void* services = reinterpret_cast<cl_api_clGetExtensionFunctionAddress>(find_function)(SimulatorServices::name);
  if (services == nullptr) {
    throw Failure("the simulator's library is not of the launcher's version");
  }
  return *static_cast<const SimulatorServices*>(services);
}

void SimulatorOptions::declare(CommandLine& options) {
  findings.declare(options);
  options.add_list(settings::fail, "RULE", faults);
  options.add_text(settings::seed, "N", seed, false);
  options.add_seconds(settings::wait_limit, wait_limit);
  options.add_text(settings::work_limit, "BILLIONS", work_limit, false);
  options.add_text(settings::vector_limit, "INSTRUCTIONS", vector_limit, false);
  options.add_text(settings::machine_code, "KERNELS", machine_code, false);
  options.add_text(settings::cache_dir, "DIRECTORY", cache_dir, false);
  options.add_text(settings::cache_size, "MEGABYTES", cache_size, false);
}

void SimulatorOptions::apply_without_simulator() const {
  std::ranges::for_each(faults, parse_fault_rule);
  Launch::set(settings::fail.variable, list_text(faults));
  findings.apply();
}

std::optional<std::string_view> SimulatorOptions::option_needing_simulator() const {
  for (const auto& [setting, value] : {std::pair(settings::check, findings.checks),
                                       {settings::report, findings.report},
                                       {settings::fail, list_text(faults)},
                                       {settings::seed, seed}}) {
    if (value != setting.value()) {
      return setting.option;
    }
  }
  return std::nullopt;
}

std::vector<std::string> SimulatorOptions::words(const std::string& profile) const {
  std::vector<std::string> words;
  const auto add = [&](const Setting& setting, const std::string& value) {
    if (!value.empty()) {
      words.insert(words.end(), {std::string(setting.option), value});
    }
  };
  add(settings::profile, profile);
  add(settings::check, findings.checks);
  add(settings::suppressions, findings.suppressions);
  add(settings::work_limit, work_limit);
  add(settings::seed, seed);
  for (const std::string& rule : faults) {
    add(settings::fail, rule);
  }
  return words;
}

bool SimulatorOptions::apply(const std::string& profile) const {
  const bool is_path = settings::is_profile_path(profile) || is_trace(profile);
  is_path ? Launch::set_path(settings::profile.variable, profile) : Launch::set(settings::profile.variable, profile);
  if (!seed.empty() && !number_in<std::uint64_t>(seed)) {
    throw Failure(fmt::format("the seed is '{}', and must be a whole number; only 'run' takes a range, such as 1..100",
                              printable(seed)));
  }
  apply_without_simulator();
  Launch::set(settings::seed.variable, seed);
  Launch::set(settings::wait_limit.variable, std::to_string(wait_limit));
  if (!work_limit.empty()) {
    work_limit_in(work_limit);
  }
  Launch::set(settings::work_limit.variable, work_limit);
  Launch::set(settings::vector_limit.variable, vector_limit);
  Launch::set(settings::machine_code.variable, machine_code);
  Launch::set_path(settings::cache_dir.variable, cache_dir);
  Launch::set(settings::cache_size.variable, cache_size);
  // Only the simulator can judge them, and loading it takes time.
  const bool is_known_good = profile.empty() || is_built_in(profile);
  return (is_known_good && vector_limit.empty() && machine_code.empty()) || simulator_services().accepts_settings();
}

}  // namespace clmimic

#include <dlfcn.h>

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "icd/opencl.hpp"
#include "icd/report.hpp"
#include "icd/run_status.hpp"

namespace clmimic {
namespace {

struct RunOptions {
  std::string profile;
  std::string vector_limit;
  std::string cache_dir;
  std::string cache_size;
  std::vector<std::string> program;
};

// Only the simulator can judge its settings. If it refuses them, it says why and has no platform.
bool accepts_settings(const std::filesystem::path& simulator) {
  void* library = dlopen(simulator.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* list_platforms = library == nullptr ? nullptr : dlsym(library, "clIcdGetPlatformIDsKHR");
  if (list_platforms == nullptr) {
    throw Failure(fmt::format("cannot load the simulator: {}", dlerror()));
  }
  cl_uint count = 0;
  return reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(list_platforms)(0, nullptr, &count) == CL_SUCCESS;
}

// The program may change its directory.
std::string absolute(const std::string& path) { return path.empty() ? path : std::filesystem::absolute(path).native(); }

int run(const RunOptions& options) {
  Launch launch("libclmimic-sim.so", false);
  Launch::set(settings::profile.variable,
              settings::is_profile_path(options.profile) ? absolute(options.profile) : options.profile);
  Launch::set(settings::cache_dir.variable, absolute(options.cache_dir));
  Launch::set(settings::cache_size.variable, options.cache_size);
  Launch::set(settings::vector_limit.variable, options.vector_limit);
  Launch::set(settings::run_status.variable, "");
  // ocl-icd would move a platform with no devices to the end.
  Launch::set("OCL_ICD_PLATFORM_SORT", "none");
  if (!(options.profile.empty() && options.vector_limit.empty()) && !accepts_settings(launch.library())) {
    return exit_failure;
  }

  const RunStatus status;
  Launch::set(settings::run_status.variable, status.path());
  const Ending ending = launch.run(options.program);
  if (status.flags().verdict() != 0) {
    return status.flags().verdict();
  }
  if (!status.flags().has_loaded_driver && !launch.was_interrupted()) {
    throw Failure(launch.explain_never_loaded("simulator", ending));
  }
  return ending.shell_status();
}

}  // namespace

Action run_command(CommandLine& options) {
  auto chosen = std::make_shared<RunOptions>();
  options.add_text(settings::profile, "PROFILE", chosen->profile, false);
  options.add_text(settings::vector_limit, "INSTRUCTIONS", chosen->vector_limit, false);
  options.add_text(settings::cache_dir, "DIRECTORY", chosen->cache_dir, false);
  options.add_text(settings::cache_size, "MEGABYTES", chosen->cache_size, false);
  options.add_program(chosen->program);
  return [chosen] { return run(*chosen); };
}

}  // namespace clmimic

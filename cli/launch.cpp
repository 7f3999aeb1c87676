#include "cli/launch.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ranges>

#include "icd/report.hpp"
#include "traces/summary.hpp"

namespace clmimic {
namespace {

namespace fs = std::filesystem;

fs::path find_library(std::string_view name) {
  fs::path library = find_own_file(name);
  if (library.native().find(':') != std::string::npos) {
    throw Failure(
        fmt::format("ICD loaders cannot load from '{}', because it has a colon in it", library.parent_path().native()));
  }
  return library;
}

// One that an outer launcher has asked for would come between the program and this launcher's driver.
std::vector<std::string> users_layers() {
  std::vector<std::string> layers;
  for (const auto part : std::views::split(settings::loader_layers.value(), ':')) {
    const fs::path layer(part.begin(), part.end());
    if (!layer.empty() && !layer.filename().native().starts_with("libclmimic-")) {
      layers.push_back(layer);
    }
  }
  return layers;
}

pid_t spawn(const std::vector<std::string>& program, const sigset_t& mask) {
  std::vector<char*> words;
  words.reserve(program.size() + 1);
  for (const std::string& word : program) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words.front(), nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw SystemFailure(fmt::format("cannot run '{}'", program.front()), error);
  }
  return child;
}

}  // namespace

fs::path find_own_file(std::string_view name) {
  const fs::path beside = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& directory : {beside, beside.parent_path() / "lib"}) {
    if (fs::exists(directory / name)) {
      return directory / name;
    }
  }
  throw Failure(fmt::format("cannot find {} in '{}' or in '../lib' from there", name, beside.string()));
}

Launch::Launch(std::string_view library, bool cold) : library_(find_library(library)) {
  // ocl-icd reads only the first, and takes a library there. Khronos' and CUDA's loaders take that for a directory
  // with nothing in it, and load the second.
  set("OCL_ICD_VENDORS", library_.native());
  set("OCL_ICD_FILENAMES", library_.native());
  set(settings::loader_layers.variable, fmt::to_string(fmt::join(users_layers(), ":")));
  if (cold) {
    std::string name = fs::temp_directory_path() / "clmimic-cache-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw SystemFailure("cannot make an empty cache directory", errno);
    }
    cache_ = fs::absolute(name);
    set("XDG_CACHE_HOME", cache_.native());
  }
}

Launch::~Launch() {
  std::error_code nothing_to_be_done;
  if (!cache_.empty()) {
    fs::remove_all(cache_, nothing_to_be_done);
  }
}

void Launch::add_layer(const fs::path& library) {
  // First, because ocl-icd cuts the variable short in the program's environment, and a child gets only that one.
  std::vector<std::string> layers = users_layers();
  layers.insert(layers.begin(), library);
  set(settings::loader_layers.variable, fmt::to_string(fmt::join(layers, ":")));
}

void Launch::set(const char* variable, std::string_view value) {
  value.empty() ? unsetenv(variable) : setenv(variable, std::string(value).c_str(), 1);
}

void Launch::set_path(const char* variable, const std::string& path) {
  set(variable, path.empty() ? path : fs::absolute(path).native());
}

Ending Launch::run(const std::vector<std::string>& program, const std::function<bool()>& is_stuck) {
  sigset_t watched;
  sigset_t original;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    sigaddset(&watched, signal);
  }
  // They stay blocked afterwards, so that the trace is finished even so.
  sigprocmask(SIG_BLOCK, &watched, &original);
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = spawn(program, original);

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    constexpr timespec between_checks{0, 200'000'000};
    siginfo_t sender{};
    const int signal = sigtimedwait(&watched, &sender, &between_checks);
    if (signal > 0 && signal != SIGCHLD) {
      was_interrupted_ = true;
      // What the terminal sends has reached the program already.
      if (sender.si_code != SI_KERNEL) {
        kill(child, signal);
      }
    } else if (signal < 0 && is_stuck && is_stuck()) {
      kill(child, SIGKILL);
    }
  }
  if (WIFSIGNALED(status)) {
    return {Ending::Kind::signalled, static_cast<std::uint32_t>(WTERMSIG(status))};
  }
  return {Ending::Kind::exited, static_cast<std::uint32_t>(WEXITSTATUS(status))};
}

std::string Launch::explain_never_loaded(std::string_view role, const Ending& ending) const {
  const std::string opening = fmt::format("the program never loaded the {}, and {}", role, ending_text(ending));
  if (dlopen(library_.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    return fmt::format("{}\n  the cause: {}", opening, dlerror());
  }
  if (dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL) == nullptr) {
    return opening +
           "\n  the likely cause: this machine has no ICD loader, libOpenCL.so.1 (on Debian, ocl-icd-libopencl1)";
  }
  return opening +
         "\n  the likely causes: it made no OpenCL call, or it cleared or replaced OCL_ICD_VENDORS and "
         "OCL_ICD_FILENAMES"
         "\n  (as sudo, env -i and setuid programs do), or it links a vendor's library rather than libOpenCL, or is "
         "32-bit";
}

}  // namespace clmimic

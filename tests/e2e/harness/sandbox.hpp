// A temporary directory with its own drivers, cache and trace, in which a test runs the launcher.
#pragma once

#include "paths.hpp"
#include "process.hpp"
#include "text.hpp"

namespace e2e {

inline constexpr int status_diverged = 86;
inline constexpr int status_unable = 125;

enum class Driver { pocl, mock };

Arguments scenario(const std::string& name, const std::string& variation = "");
std::vector<std::string> ordinary_scenarios();

// The launcher's arguments: `before`, then `options`, then "--" and the program.
Arguments launcher_arguments(Arguments before, const Arguments& options, const Arguments& program);

class Sandbox {
 public:
  explicit Sandbox(Driver driver = Driver::pocl);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  // Runs on the driver, with no launcher unless the arguments name it.
  Outcome run(const Arguments& arguments) const;
  Outcome record(const Arguments& program, const Arguments& options = {}) const;
  // Runs with no driver to be found, and with none of `environment`.
  Outcome replay(const Arguments& program, const Arguments& options = {}) const;
  Outcome show(const Arguments& options = {}) const;

  // What record() runs, for tests that interfere with it.
  Command record_command(const Arguments& program, const Arguments& options = {}) const;

  // Makes the file or directory, and returns its path.
  std::filesystem::path add_file(const std::string& name, std::string_view contents) const;
  std::filesystem::path add_directory(const std::string& name) const;

  // Also the commands' working directory.
  const std::filesystem::path root;
  std::filesystem::path launcher = paths::launcher;
  std::filesystem::path trace = root / "run.trace";
  // What the machine with the driver has, and the one that replays has not.
  Environment environment;

 private:
  Command command(const Arguments& arguments, Environment settings) const;
};

}  // namespace e2e

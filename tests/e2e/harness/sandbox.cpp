#include "sandbox.hpp"

#include <cstdlib>
#include <stdexcept>

namespace e2e {
namespace {

namespace fs = std::filesystem;

fs::path new_temporary_directory() {
  std::string path = fs::temp_directory_path() / "clmimic-test-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::runtime_error("cannot make " + path);
  }
  return path;
}

}  // namespace

Arguments scenario(const std::string& name, const std::string& variation) {
  return variation.empty() ? Arguments{paths::scenario, name} : Arguments{paths::scenario, name, variation};
}

std::vector<std::string> ordinary_scenarios() { return lines_of(Process({{paths::scenario, "--list"}}).wait().out); }

Arguments launcher_arguments(Arguments before, const Arguments& options, const Arguments& program) {
  before.insert(before.end(), options.begin(), options.end());
  before.emplace_back("--");
  before.insert(before.end(), program.begin(), program.end());
  return before;
}

Sandbox::Sandbox(Driver driver) : root(new_temporary_directory()) {
  // Only the one driver, whatever else the machine has installed.
  add_file("vendors/driver.icd", driver == Driver::pocl ? read_file(paths::pocl_icd) : paths::mock_driver);
  environment["OCL_ICD_VENDORS"] = root / "vendors/";
  // Shared by all tests, because PoCL takes half a second over each kernel that it has not seen.
  environment["POCL_CACHE_DIR"] = paths::pocl_cache;
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

Command Sandbox::command(const Arguments& arguments, Environment settings) const {
  settings.try_emplace("XDG_CACHE_HOME", add_directory("cache"));
  settings.try_emplace("TMPDIR", add_directory("tmp"));
  return {arguments, settings, root};
}

Command Sandbox::record_command(const Arguments& program, const Arguments& options) const {
  return command(launcher_arguments({launcher, "record", "-o", trace}, options, program), environment);
}

Outcome Sandbox::run(const Arguments& arguments) const { return Process(command(arguments, environment)).wait(); }

Outcome Sandbox::record(const Arguments& program, const Arguments& options) const {
  return Process(record_command(program, options)).wait();
}

Outcome Sandbox::replay(const Arguments& program, const Arguments& options) const {
  const Environment no_driver = {{"OCL_ICD_VENDORS", add_directory("no-vendors/")}};
  return Process(command(launcher_arguments({launcher, "replay", trace}, options, program), no_driver)).wait();
}

Outcome Sandbox::show(const Arguments& options) const {
  Arguments arguments = {launcher, "show", trace};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run(arguments);
}

fs::path Sandbox::add_file(const std::string& name, std::string_view contents) const {
  write_file(root / name, contents);
  return root / name;
}

fs::path Sandbox::add_directory(const std::string& name) const {
  fs::create_directories(root / name);
  return root / name;
}

}  // namespace e2e

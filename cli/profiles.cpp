#include "cli/simulation.hpp"
#include "icd/report.hpp"

namespace clmimic {

Action profiles_command(CommandLine& options) {
  auto name = std::make_shared<std::string>();
  options.add_text(settings::subject, "NAME", *name, false);
  return [name] { return simulator_services().print_profiles(name->c_str()) ? 0 : exit_failure; };
}

}  // namespace clmimic

#include <unistd.h>

#include "cli/command.hpp"
#include "cli/launch.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

struct ProbeOptions {
  std::string output;
  bool force = false;
  std::string platform;
  bool faults = false;
  std::vector<std::string> only;
  bool list = false;
  std::string from;
  std::string compare;
  unsigned jobs = 0;
  double time_limit = settings::default_probe_time_limit;
};

int probe(const ProbeOptions& options) {
  Launch::set(settings::output.variable, options.output);
  Launch::set(settings::force.variable, options.force ? "1" : "");
  Launch::set(settings::platform.variable, options.platform);
  Launch::set(settings::faults.variable, options.faults ? "1" : "");
  Launch::set(settings::only.variable, fmt::to_string(fmt::join(options.only, {&list_separator, 1})));
  Launch::set(settings::list.variable, options.list ? "1" : "");
  Launch::set(settings::from.variable, options.from);
  Launch::set(settings::compare.variable, options.compare);
  Launch::set(settings::jobs.variable, options.jobs == 0 ? "" : std::to_string(options.jobs));
  Launch::set(settings::probe_time_limit.variable, fmt::to_string(options.time_limit));

  const std::filesystem::path program = find_own_file("clmimic-probe");
  execl(program.c_str(), program.c_str(), nullptr);
  throw SystemFailure(fmt::format("cannot run '{}'", program.native()), errno);
}

}  // namespace

Action probe_command(CommandLine& options) {
  auto chosen = std::make_shared<ProbeOptions>();
  options.add_text(settings::output, "FILE", chosen->output, false);
  options.add_flag(settings::force, chosen->force);
  options.add_text(settings::platform, "INDEX|NAME", chosen->platform, false);
  options.add_flag(settings::faults, chosen->faults);
  options.add_list(settings::only, "PATTERN", chosen->only);
  options.add_flag(settings::list, chosen->list);
  options.add_text(settings::from, "RESULTS", chosen->from, false);
  options.add_text(settings::compare, "RESULTS", chosen->compare, false);
  options.add_count(settings::jobs, chosen->jobs);
  options.add_seconds(settings::probe_time_limit, chosen->time_limit);
  return [chosen] { return probe(*chosen); };
}

}  // namespace clmimic

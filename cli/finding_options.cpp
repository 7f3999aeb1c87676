#include "cli/finding_options.hpp"

#include "cli/launch.hpp"
#include "icd/findings/report_file.hpp"
#include "icd/findings/suppressions.hpp"

namespace clmimic {

void FindingOptions::declare(CommandLine& options) {
  options.add_text(settings::check, "LIST", checks, false);
  options.add_text(settings::report, "FILE", report, false);
  options.add_text(settings::suppressions, "FILE", suppressions, false);
  options.add_flag(settings::stop_at_first, stops_at_first);
}

void FindingOptions::apply() const {
  std::ignore = CheckSet(checks);
  std::ignore = Suppressions(suppressions);
  Launch::set(settings::check.variable, checks);
  Launch::set_path(settings::suppressions.variable, suppressions);
  Launch::set(settings::stop_at_first.variable, stops_at_first ? "1" : "");
  Launch::set_path(settings::report.variable, report);
  // A launcher inside another, as each of a matrix's runs is, adds to the outer one's report.
  if (!report.empty() && settings::report.value() != settings::begun_report.value()) {
    ReportFile(report).clear();
    Launch::set_path(settings::begun_report.variable, report);
    Launch::set(settings::report_root.variable, std::filesystem::current_path().native());
  }
}

}  // namespace clmimic

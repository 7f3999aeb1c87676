#include "replayer/diff/diff.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/tolerance_option.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

using diff::Finding;
using diff::Session;
using diff::Sort;
using Json = nlohmann::ordered_json;

struct DiffOptions {
  std::string a;
  std::string b;
  std::string tolerance;
  bool json = false;
};

struct ReportPart {
  Sort sort;
  std::string_view heading;
  const char* json_section;
  const char* json_kind;
  std::size_t max_shown;
};

constexpr auto sections = std::to_array<ReportPart>({
    {Sort::device, "Devices and limits", "devices", "device", 40},
    {Sort::program, "Sources and options", "programs", "program", 6},
    {Sort::status, "Results", "results", "status", 8},
    {Sort::ending, "Results", "results", "ending", 3},
    {Sort::argument, "Results", "results", "argument", 8},
    {Sort::single_call, "Results", "results", "only_in_one", 8},
    {Sort::data, "Data", "data", "data", 3},
});

auto of_sort(const std::vector<Finding>& findings, Sort sort) {
  return std::ranges::equal_range(findings, sort, {}, &Finding::sort);
}

bool lacks_data(const Session& session) { return session.a.lacks_data || session.b.lacks_data; }

std::string agreement_text(const Session& session) {
  if (lacks_data(session)) {
    return "the same calls gave the same status codes";
  }
  return session.results_within_tolerance == 0 ? "the same calls gave the same results"
                                               : "the same calls gave results that agree within the tolerance";
}

void print_section(const Session& session, const ReportPart& section, std::span<const Finding> findings) {
  std::uint64_t unshown = session.findings.left_out(section.sort);
  for (std::size_t index = 0; const Finding& finding : findings) {
    if (index++ >= section.max_shown) {
      unshown += finding.times;
      continue;
    }
    fmt::print("  {}{}\n", finding.summary,
               finding.times > 1 ? fmt::format("; {} more like it", fmt::group_digits(finding.times - 1)) : "");
    for (const std::string& line : finding.details) {
      fmt::print("    {}\n", line);
    }
  }
  if (unshown != 0) {
    fmt::print("  and {} of that kind\n", counted(unshown, "more difference"));
  }
}

void print_findings(const DiffOptions& options, const Session& session, const std::vector<Finding>& findings,
                    bool is_whole) {
  if (findings.empty()) {
    fmt::print("No differences{}: {}.\n", is_whole ? "" : " in what could be read", agreement_text(session));
    return;
  }
  fmt::print("A: {}\nB: {}\n", printable(options.a), printable(options.b));
  std::string_view heading;
  for (const ReportPart& section : sections) {
    const auto found = of_sort(findings, section.sort);
    if (!found.empty() && std::exchange(heading, section.heading) != section.heading) {
      fmt::print("\n{}\n", heading);
    }
    print_section(session, section, found);
  }
  if (findings.back().sort == Sort::device) {
    fmt::print("\nOnly the devices differ: {}.\n", agreement_text(session));
  } else if (findings.back().sort != Sort::data && session.results_compared != 0 && !lacks_data(session)) {
    fmt::print("\nThe data that both read back agrees.\n");
  }
}

void print_text(const DiffOptions& options, const Session& session, const std::vector<Finding>& findings,
                bool is_whole) {
  print_findings(options, session, findings, is_whole);
  for (const auto& [side, path] : {std::pair(&session.a, options.a), std::pair(&session.b, options.b)}) {
    if (side->lacks_data) {
      fmt::print("Data that was dropped from '{}' was not compared.\n", printable(path));
    }
  }
}

Json place_json(const std::optional<diff::CallPlace>& place) {
  return place ? Json{{"process", place->process}, {"number", place->serial}} : Json();
}

Json values_json(const Finding::Values& values) {
  return {{"property", values.name}, {"a", values.a}, {"b", values.b}};
}

Json data_json(const values::Difference& difference, diff::Inputs inputs) {
  const bool is_typed = difference.run.type->is_known();
  const auto error = [&](double amount) { return is_typed && std::isfinite(amount) ? Json(amount) : Json(); };
  const values::Writer& writer = *difference.run.writer;
  return {{"offset", difference.offset},
          {"type", is_typed ? Json(difference.run.type->name) : Json()},
          {"element", difference.element},
          {"member", difference.member},
          {"a", values::scalar_text(difference.scalar, difference.expected)},
          {"b", values::scalar_text(difference.scalar, difference.actual)},
          {"absolute_error", error(difference.absolute_error)},
          {"relative_error", error(difference.relative_error)},
          {"largest_error", error(difference.largest_error)},
          {"elements_differing", difference.elements_differing},
          {"elements_compared", difference.elements_compared},
          {"same_inputs", inputs == diff::Inputs::same},
          {"written_by", writer.parameter ? Json{{"kernel", writer.parameter->kernel},
                                                 {"launch", writer.launch},
                                                 {"argument", writer.parameter->index},
                                                 {"number", writer.serial}}
                                          : Json()}};
}

Json finding_json(const ReportPart& section, const Finding& finding) {
  Json json{{"kind", section.json_kind}, {"summary", finding.summary},         {"details", finding.details},
            {"times", finding.times},    {"call_a", place_json(finding.in_a)}, {"call_b", place_json(finding.in_b)}};
  if (finding.values) {
    json.update(values_json(*finding.values));
  }
  if (finding.difference) {
    json.update(data_json(*finding.difference, finding.inputs));
  }
  return json;
}

void print_json(const DiffOptions& options, const Session& session, const std::vector<Finding>& findings,
                bool is_whole) {
  Json json{{"a", options.a}, {"b", options.b}, {"differ", !findings.empty()}, {"complete", is_whole}};
  json["all_data_compared"] = !lacks_data(session);
  std::uint64_t left_out = 0;
  for (const ReportPart& section : sections) {
    json.emplace(section.json_section, Json::array());
    for (const Finding& finding : of_sort(findings, section.sort)) {
      json[section.json_section].push_back(finding_json(section, finding));
    }
    left_out += session.findings.left_out(section.sort);
  }
  json["other_properties"] = Json::array();
  for (const Finding::Values& values : session.other_properties) {
    json["other_properties"].push_back(values_json(values));
  }
  json["left_out"] = left_out;
  fmt::print("{}\n", json.dump(2, ' ', true, Json::error_handler_t::replace));
}

std::string damage_of(const std::string& path, const diff::Side& side) {
  const std::string cause = side.trace.is_damaged() ? side.trace.shortfall() : side.damage;
  return cause.empty() ? "" : fmt::format("only part of '{}' could be read: {}", printable(path), cause);
}

int compare(const DiffOptions& options) {
  const auto tolerance = values::Tolerance::parse(options.tolerance);
  Session session{{"A", options.a}, {"B", options.b}, tolerance};
  diff::compare_traces(session);
  const std::vector<Finding> findings = diff::findings_to_show(session);
  std::string damage = damage_of(options.a, session.a);
  damage = damage.empty() ? damage_of(options.b, session.b) : damage;
  damage = damage.empty() ? session.damage : damage;

  (options.json ? print_json : print_text)(options, session, findings, damage.empty());
  if (std::fflush(stdout) != 0) {
    throw SystemFailure("cannot write the output", errno);
  }
  if (!damage.empty()) {
    throw Failure(damage);
  }
  for (const diff::Side* side : {&session.a, &session.b}) {
    if (const std::string shortfall = side->trace.shortfall(); !shortfall.empty()) {
      report(fmt::format("{} is incomplete: {}", side->name, shortfall));
    }
  }
  return findings.empty() ? 0 : exit_finding;
}

}  // namespace

Action diff_command(CommandLine& options) {
  auto chosen = std::make_shared<DiffOptions>();
  options.add_text(settings::trace, "FILE", chosen->a, true);
  options.add_text(settings::second_trace, "FILE", chosen->b, true);
  add_tolerance_option(options, chosen->tolerance);
  options.add_flag(settings::json, chosen->json);
  return [chosen] { return compare(*chosen); };
}

}  // namespace clmimic

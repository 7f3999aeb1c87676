#include "icd/findings/report_formats.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "icd/report.hpp"

namespace clmimic {

using Json = nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line, column, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostFrame, file, line, function, library, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ResolvedPlace, event, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingRecord, check, is_note, title, kernel, source, source_path, details,
                                   host_places, vendors, profiles, count)

namespace {

constexpr int indent = 2;
constexpr std::string_view junit_records_start = R"(<property name="clmimic.records" value=")";

constexpr std::pair<char, std::string_view> xml_entities[] = {
    {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};

std::string dump(const Json& value, int spaces) {
  return value.dump(spaces, ' ', false, Json::error_handler_t::replace);
}

std::string message_of(const FindingRecord& record) {
  const std::string repeats = record.count > 1 ? fmt::format("\n  found {}", counted(record.count, "time")) : "";
  return fmt::format("{}{}\n  under {}", record.text(), repeats, fmt::join(record.profiles, ", "));
}

Json json_of(const std::vector<FindingRecord>& records) {
  Json report{{"tool", "clmimic"}, {"version", CLMIMIC_VERSION}, {"findings", Json::array()}, {"notes", Json::array()}};
  for (const FindingRecord& record : records) {
    Json& entry = report[record.is_note ? "notes" : "findings"].emplace_back(record);
    entry["message"] = record.text();
  }
  return report;
}

// The text is printable, so it has no character that XML forbids.
std::string xml_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto* entity = std::ranges::find(xml_entities, letter, &std::pair<char, std::string_view>::first);
    escaped += entity == std::end(xml_entities) ? std::string_view(&letter, 1) : entity->second;
  }
  return escaped;
}

std::string xml_unescaped(std::string_view rest) {
  std::string text;
  while (!rest.empty()) {
    const auto* entity =
        std::ranges::find_if(xml_entities, [&](const auto& row) { return rest.starts_with(row.second); });
    const bool is_plain = entity == std::end(xml_entities);
    text += is_plain ? rest.front() : entity->first;
    rest.remove_prefix(is_plain ? 1 : entity->second.size());
  }
  return text;
}

std::string junit_case(const FindingRecord& record) {
  // Services merge cases that have the same name.
  const bool needs_place = record.source.line == 0 && !record.host_places.empty();
  const std::string name =
      xml_escaped(record.heading() + (needs_place ? " at " + frames_text(record.host_places.back()) : ""));
  const std::string message = xml_escaped(message_of(record));
  const std::string body =
      record.is_note ? fmt::format("<system-out>{}</system-out>", message)
                     : fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", record.check, name, message);
  return fmt::format("    <testcase classname=\"clmimic.{}\" name=\"{}\">\n      {}\n    </testcase>\n", record.check,
                     name, body);
}

std::string junit_of(const std::vector<FindingRecord>& records) {
  // Some services refuse a report with no case.
  std::string cases = records.empty() ? "    <testcase classname=\"clmimic\" name=\"no findings\"/>\n" : "";
  for (const FindingRecord& record : records) {
    cases += junit_case(record);
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0}>
    <properties>
      {1}{2}"/>
    </properties>
{3}  </testsuite>
</testsuites>
)",
      fmt::format(R"(name="clmimic" tests="{}" failures="{}" errors="0")", std::max<std::size_t>(records.size(), 1),
                  std::ranges::count(records, false, &FindingRecord::is_note)),
      junit_records_start, xml_escaped(dump(records, -1)), cases);
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool is_plain =
        letter < 0x80 && (std::isalnum(letter) != 0 ||
                          std::string_view("/-._~").find(static_cast<char>(letter)) != std::string_view::npos);
    uri += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

Json sarif_location(std::string_view path, std::uint32_t line, std::uint32_t column = 0) {
  Json place;
  place["artifactLocation"]["uri"] = uri_of(path);
  if (line != 0) {
    place["region"]["startLine"] = line;
  }
  if (column != 0) {
    place["region"]["startColumn"] = column;
  }
  return Json::object({{"physicalLocation", std::move(place)}});
}

// A pull request shows only what lies in the project's own files.
Json sarif_location(const ResolvedPlace& place) {
  const HostFrame& frame = *std::ranges::max_element(place.frames, {}, [](const HostFrame& candidate) {
    return candidate.line == 0 ? 0 : candidate.file.starts_with('/') ? 1 : 2;
  });
  if (frame.is_recorded_call()) {
    return sarif_location(".", 0);
  }
  return sarif_location(frame.line == 0 ? frame.library : frame.file, frame.line);
}

Json sarif_result(const FindingRecord& record) {
  Json result{
      {"ruleId", record.check}, {"level", record.is_note ? "note" : "error"}, {"occurrenceCount", record.count}};
  result["message"]["text"] = message_of(record);
  result["properties"]["record"] = record;
  if (!record.source_path.empty() && (!record.source_path.starts_with('/') || record.host_places.empty())) {
    result["locations"].push_back(sarif_location(record.source_path, record.source.line, record.source.column));
  } else if (!record.host_places.empty()) {
    result["locations"].push_back(sarif_location(record.host_places.back()));
  } else {
    // GitHub refuses a whole report for one result with no location.
    result["locations"].push_back(sarif_location(".", 0));
  }
  for (const ResolvedPlace& place : record.host_places) {
    Json related = sarif_location(place);
    related["id"] = result["relatedLocations"].size();
    related["message"]["text"] = place.event;
    result["relatedLocations"].push_back(std::move(related));
  }
  return result;
}

Json sarif_of(const std::vector<FindingRecord>& records) {
  Json run;
  Json& driver = run["tool"]["driver"] = {{"name", "clmimic"}, {"version", CLMIMIC_VERSION}};
  for (const CheckSpec& check : all_checks()) {
    Json& rule = driver["rules"].emplace_back();
    rule["id"] = check.name;
    rule["shortDescription"]["text"] = check.summary;
  }
  Json& results = run["results"] = Json::array();
  std::ranges::transform(records, std::back_inserter(results), sarif_result);
  return {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
          {"version", "2.1.0"},
          {"runs", Json::array({std::move(run)})}};
}

std::vector<FindingRecord> read_records(ReportFormat format, std::string_view text) {
  if (format == ReportFormat::junit) {
    const std::size_t start = text.find(junit_records_start);
    text = start == std::string_view::npos ? "" : text.substr(start + junit_records_start.size());
    return Json::parse(xml_unescaped(text.substr(0, text.find('"'))));
  }
  const Json report = Json::parse(std::string(text));
  std::vector<FindingRecord> records;
  if (format == ReportFormat::sarif) {
    for (const Json& result : report.at("runs").at(0).at("results")) {
      records.push_back(result.at("properties").at("record"));
    }
    return records;
  }
  for (const char* list : {"findings", "notes"}) {
    for (const Json& entry : report.at(list)) {
      records.push_back(entry);
    }
  }
  return records;
}

}  // namespace

ReportFormat report_format_of(std::string_view path) {
  if (path.ends_with(".sarif") || path.ends_with(".sarif.json")) {
    return ReportFormat::sarif;
  }
  if (path.ends_with(".json")) {
    return ReportFormat::json;
  }
  if (path.ends_with(".xml")) {
    return ReportFormat::junit;
  }
  throw Failure(
      fmt::format("cannot tell the format of the report '{}': its name must end in .json, .xml (JUnit), "
                  ".sarif or .sarif.json",
                  printable(path)));
}

std::string report_text(ReportFormat format, const std::vector<FindingRecord>& records) {
  if (format == ReportFormat::junit) {
    return junit_of(records);
  }
  return dump(format == ReportFormat::json ? json_of(records) : sarif_of(records), indent) + '\n';
}

std::vector<FindingRecord> records_in(ReportFormat format, std::string_view text) {
  try {
    std::vector<FindingRecord> records = read_records(format, text);
    for (FindingRecord& record : records) {
      std::erase_if(record.host_places, [](const ResolvedPlace& place) { return place.frames.empty(); });
    }
    return records;
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace clmimic

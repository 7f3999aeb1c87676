#include "icd/findings/report_formats.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "icd/junit.hpp"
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
constexpr std::string_view junit_records = "clmimic.records";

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

JunitCase junit_case(const FindingRecord& record) {
  const bool needs_place = record.source.line == 0 && !record.host_places.empty();
  const std::string name = record.heading() + (needs_place ? " at " + frames_text(record.host_places.back()) : "");
  return {.group = "clmimic." + record.check,
          .name = name,
          .verdict = record.is_note ? JunitCase::Verdict::passed : JunitCase::Verdict::failed,
          .kind = record.check,
          .message = name,
          .details = message_of(record)};
}

std::string junit_of(const std::vector<FindingRecord>& records) {
  std::vector<JunitCase> cases;
  std::ranges::transform(records, std::back_inserter(cases), junit_case);
  // Some services refuse a report with no case.
  if (cases.empty()) {
    cases.push_back({.group = "clmimic", .name = "no findings"});
  }
  return junit_text("clmimic", cases, {junit_records, dump(records, -1)});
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
    return Json::parse(junit_property(text, junit_records));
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

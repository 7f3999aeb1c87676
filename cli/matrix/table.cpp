#include "cli/matrix/table.hpp"

#include "cli/batch/text.hpp"
#include "cli/matrix/answers.hpp"
#include "cli/matrix/outputs.hpp"
#include "icd/argument_text.hpp"
#include "icd/report.hpp"

namespace clmimic {
namespace {

constexpr std::size_t column_count = 5;

struct Row {
  std::array<std::string, column_count> cells;
  std::vector<std::string> details;
};

std::string describe(const OutputComparison& output, const ProfileRun& usual, std::vector<std::string>& details) {
  if (output.verdict != OutputComparison::Verdict::differs) {
    return output.verdict == OutputComparison::Verdict::agrees ? "agrees" : "agrees but for names";
  }
  details.push_back(fmt::format("line {}: {}, where {} has {}", output.line, line_text(output.own_text),
                                printable(usual.profile), line_text(output.usual_text)));
  return "differs";
}

std::string describe(const CallDifference& difference, std::vector<std::string>& details) {
  const Journal::Entry& entry = difference.entry;
  details.push_back(fmt::format("call: {}", entry.text));
  std::vector<std::string> others;
  others.reserve(difference.others.size());
  for (const auto& [answer, profiles] : difference.others) {
    others.push_back(printable(fmt::format("{} under {}", answer, fmt::join(profiles, ", "))));
  }
  details.push_back(others.empty() ? "no other run made this call" : fmt::format("but: {}", fmt::join(others, "; ")));
  if (!entry.reason.empty()) {
    details.push_back("why: " + entry.reason);
  }
  // Which of many it was can't be told.
  constexpr std::size_t most_influences = 4;
  if (difference.influences.size() > most_influences) {
    details.push_back(fmt::format("and: {} behaviours that bear on it differ; 'clmimic profiles NAME' shows them",
                                  difference.influences.size()));
  } else {
    for (const std::string& influence : difference.influences) {
      details.push_back("and: " + influence);
    }
  }
  return fmt::format("{}: {}", spec_of(entry.call).name, entry.answer);
}

std::string describe_findings(const ProfileRun& run, std::vector<std::string>& details) {
  constexpr std::size_t most_shown = 3;
  std::size_t count = 0;
  for (const Journal::Entry& entry : run.journal.entries()) {
    if (entry.kind == Journal::Entry::Kind::finding && ++count <= most_shown) {
      details.push_back(fmt::format("finding: {}", entry.text.substr(0, entry.text.find('\n'))));
    }
  }
  return std::to_string(count);
}

std::string lay_out(const std::vector<Row>& rows) {
  std::array<std::size_t, column_count> widths{};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column + 1 < column_count; ++column) {
      widths[column] = std::max(widths[column], row.cells[column].size() + 2);
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < column_count; ++column) {
      text += fmt::format("{:{}}", row.cells[column], widths[column]);
    }
    text += '\n';
    const Row& first_alike = *std::ranges::find(rows, row.details, &Row::details);
    if (&first_alike != &row && row.details.size() > 1) {
      text += fmt::format("    as under {}\n", first_alike.cells.front());
    } else if (!row.details.empty()) {
      text += fmt::format("    {}\n", fmt::join(row.details, "\n    "));
    }
  }
  return text;
}

std::string errors_of(const Runs& runs) {
  const auto is_shown = [](const ProfileRun& run) { return !run.has_passed() && !run.err.text().empty(); };
  std::string text;
  for (const ProfileRun& run : runs) {
    const auto is_alike = [&](const ProfileRun& other) {
      return is_shown(other) && other.err.text() == run.err.text();
    };
    if (!is_shown(run) || &*std::ranges::find_if(runs, is_alike) != &run) {
      continue;
    }
    std::vector<std::string> profiles;
    for (const ProfileRun& other : runs | std::views::filter(is_alike)) {
      profiles.push_back(printable(other.profile));
    }
    text += fmt::format("\nstandard error under {}:\n{}", fmt::join(profiles, ", "), excerpt(run.err.text()));
  }
  return text;
}

}  // namespace

std::string table_of(const Runs& runs, JunitFile& junit) {
  const std::vector<std::optional<CallDifference>> differences = find_call_differences(runs);
  const Outputs outputs = compare_outputs(runs);
  std::vector<Row> rows{{{"profile", "status", "findings", "output", "first call answered differently"}, {}}};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const ProfileRun& run = runs[index];
    Row& row = rows.emplace_back();
    row.cells = {printable(run.profile), run.status_text(), "-", "-", "-"};
    if (run.stop == Run::Stop::interrupt) {
      continue;
    }
    if (differences[index]) {
      row.cells[4] = describe(*differences[index], row.details);
    }
    row.cells[2] = describe_findings(run, row.details);
    row.cells[3] = describe(outputs.comparisons[index], *outputs.usual, row.details);
  }
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Row& row = rows[index + 1];
    junit.add(index, row.cells.front(), runs[index],
              row.details.empty() ? "" : fmt::format("{}\n", fmt::join(row.details, "\n")));
  }
  return lay_out(rows) + errors_of(runs);
}

}  // namespace clmimic

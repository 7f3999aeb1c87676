#include "replayer/rerun/results.hpp"

#include "icd/report.hpp"
#include "icd/transfers.hpp"
#include "traces/call_text.hpp"

namespace clmimic::rerun {

// As floats the first is tiny, so that adding anything changes it, and the second is huge, so that it changes any sum.
Results::Results(const Job& job) : job_(job), twin_(job, '\xa5'), second_twin_(job, '\x5b') {}

std::vector<std::string> Results::compare(const script::Expect& expected, std::uint64_t index,
                                          std::string_view actual) {
  const values::Runs untyped =
      expected.runs.empty() ? values::one_run(actual.size(), values::unknown_type()) : values::Runs{};
  const values::Runs& runs = expected.runs.empty() ? untyped : expected.runs;
  if (!values::compare({expected.blob, job_.trace}, actual, runs, job_.options.tolerance)) {
    return {};
  }
  const Verdict verdict = compare_written_bytes(expected, runs, index, actual);
  return verdict.difference ? describe(expected, verdict) : std::vector<std::string>{};
}

Results::Verdict Results::compare_written_bytes(const script::Expect& expected, const values::Runs& runs,
                                                std::uint64_t index, std::string_view actual) {
  const std::string recorded = expected.blob.read(job_.trace);
  std::string written(actual);
  const auto compare_again = [&] {
    return values::compare(std::string_view(recorded), std::string_view(written), runs, job_.options.tolerance);
  };
  const std::optional<std::string> other = twin_.result(index, actual.size());
  if (!other) {
    return {compare_again()};
  }
  // A twin that runs other code may hold its filler as a true result.
  for (std::size_t at = 0; twin_.is_alike() && at < actual.size(); ++at) {
    if ((*other)[at] == twin_.filler() && actual[at] != twin_.filler()) {
      written[at] = recorded[at];
    }
  }
  Verdict verdict{compare_again()};
  std::optional<std::string> third;
  const auto first_scalar = [&](std::string_view bytes) {
    return bytes.substr(verdict.difference->offset, verdict.difference->scalar.size);
  };
  const bool will_be_described = !job_.board.has_difference;
  if (verdict.difference &&
      (will_be_described || !twin_.is_alike() || first_scalar(actual).find(twin_.filler()) != std::string_view::npos)) {
    third = second_twin_.result(index, actual.size());
    for (std::size_t at = 0; third && at < actual.size(); ++at) {
      if ((*other)[at] == twin_.filler() && (*third)[at] == second_twin_.filler()) {
        written[at] = recorded[at];
      }
    }
    verdict.difference = compare_again();
  }
  // The twins differ from each other only in what new memory holds.
  if (verdict.difference && verdict.difference->scalar.kind != values::Kind::unknown && third &&
      first_scalar(*third) != first_scalar(*other)) {
    // It was written, and so is to be shown whole.
    verdict.depends_on_junk = true;
    written.replace(verdict.difference->offset, first_scalar(actual).size(), first_scalar(actual));
    verdict.difference = compare_again();
  }
  return verdict;
}

std::vector<std::string> Results::describe(const script::Expect& expected, const Verdict& verdict) const {
  const std::string memory = expected.memory ? fmt::format("mem#{}", expected.memory.number) : "SVM";
  std::vector<std::string> lines{
      fmt::format("{} {} other data {} {} than in the recording", job_.call_text(expected.call, expected.serial),
                  is_launch(expected.call) ? "left" : "gave", is_launch(expected.call) ? "in" : "from", memory)};
  if (const auto& writer = verdict.difference->run.writer; writer && !expected.runs.empty()) {
    lines.push_back("last written by " +
                    values::writer_text(*writer, call_label(job_.trace, job_.process, writer->serial)));
  }
  std::ranges::move(values::difference_lines(*verdict.difference, "in the recording", "here"),
                    std::back_inserter(lines));
  if (verdict.depends_on_junk) {
    lines.emplace_back(job_.options.target == RerunOptions::Target::real_device
                           ? "it changes from run to run: it may depend on a race, or on memory that was never set"
                           : "it depends on memory that was never set; --check uninitialised may say where");
  }
  return lines;
}

}  // namespace clmimic::rerun

#include "cli/command.hpp"
#include "icd/report.hpp"
#include "replayer/inspect/disclosure.hpp"
#include "replayer/inspect/extraction.hpp"
#include "replayer/inspect/report.hpp"
#include "traces/stored_survey.hpp"

namespace clmimic {
namespace {

struct ShowOptions {
  std::string trace;
  bool json = false;
  bool summary = false;
  bool discloses = false;
  inspect::FilterOptions filter;

  std::string directory;
  std::string format;
  std::string limit;
  bool force = false;
};

void refuse_conflicts(const ShowOptions& options) {
  const std::array modes{options.summary, options.discloses, !options.directory.empty()};
  if (std::ranges::count(modes, true) > 1) {
    throw Failure("only one of --summary, --private and --extract can be given");
  }
  if (options.directory.empty() && !(options.format.empty() && options.limit.empty())) {
    throw Failure("--format and --limit are for --extract");
  }
}

inspect::ExtractionOptions extraction_options(const ShowOptions& options) {
  using inspect::ExtractionOptions;
  const std::string format = options.format.empty() ? "both" : options.format;
  if (format != "both" && format != "raw" && format != "npy" && format != "none") {
    throw Failure(fmt::format("--format takes both, raw, npy or none, not '{}'", printable(format)));
  }
  const std::uint64_t limit =
      options.limit.empty() ? ExtractionOptions::default_limit : inspect::parse_count("--limit", options.limit);
  if (limit > ExtractionOptions::max_limit) {
    throw Failure(
        fmt::format("--limit is at most {}; --range takes a longer trace in parts", ExtractionOptions::max_limit));
  }
  return {.directory = options.directory,
          .replace = options.force,
          .raw = format == "both" || format == "raw",
          .npy = format == "both" || format == "npy",
          .limit = limit,
          .json = options.json};
}

void print_private(inspect::Output& out, const ShowOptions& options, const Trace& trace, const Survey& survey) {
  const inspect::Disclosure disclosure = inspect::find_disclosure(trace, survey);
  (options.json ? inspect::print_disclosure_json : inspect::print_disclosure)(out, trace, survey, disclosure);
  if (!disclosure.damage.empty()) {
    throw Failure(disclosure.damage);
  }
}

void print(inspect::Output& out, const ShowOptions& options, const Trace& trace, const Survey& survey) {
  const auto filter = inspect::Filter::parse(options.filter, survey);
  if ((options.summary || options.discloses) && !filter.passes_all()) {
    throw Failure(
        fmt::format("{} is about the whole trace, so it takes no filter", options.summary ? "--summary" : "--private"));
  }
  if (options.discloses) {
    print_private(out, options, trace, survey);
  } else if (!options.directory.empty()) {
    extract(out, trace, survey, filter, extraction_options(options));
  } else if (options.json) {
    print_json(out, trace, survey, options.summary ? nullptr : &filter);
  } else if (filter.passes_all()) {
    print_summary(out, trace, survey);
    if (!options.summary) {
      out.text += '\n';
      print_calls(out, trace, survey, filter);
    }
  } else if (print_calls(out, trace, survey, filter) == 0) {
    report("no call passes the filters");
  }
}

void show(const ShowOptions& options) {
  refuse_conflicts(options);
  const Trace trace(options.trace);
  const Survey survey = survey_of(trace);
  inspect::Output out;
  try {
    print(out, options, trace, survey);
  } catch (const Failure&) {
    out.flush();
    throw;
  }
  out.flush();
  if (trace.is_damaged() || !survey.damage.empty()) {
    throw Failure(
        fmt::format("only part of '{}' could be read: {}", options.trace, inspect::shortfall_of(trace, survey)));
  }
}

}  // namespace

Action show_command(CommandLine& options) {
  auto chosen = std::make_shared<ShowOptions>();
  options.add_text(settings::trace, "FILE", chosen->trace, true);
  options.add_flag(settings::summary, chosen->summary);
  options.add_flag(settings::json, chosen->json);
  options.add_list(settings::show_call, "NAME", chosen->filter.calls);
  options.add_text(settings::show_kernel, "NAME[@N]", chosen->filter.kernel, false);
  options.add_text(settings::show_thread, "N", chosen->filter.thread, false);
  options.add_text(settings::show_process, "N", chosen->filter.process, false);
  options.add_text(settings::show_range, "FIRST-LAST", chosen->filter.range, false);
  options.add_flag(settings::show_failed, chosen->filter.failed);
  options.add_text(settings::extract, "DIRECTORY", chosen->directory, false);
  options.add_text(settings::extract_format, "FORMAT", chosen->format, false);
  options.add_text(settings::extract_limit, "N", chosen->limit, false);
  options.add_flag(settings::force, chosen->force);
  options.add_flag(settings::show_private, chosen->discloses);
  return [chosen] {
    try {
      show(*chosen);
    } catch (const inspect::ReaderHasGone&) {
      return 0;
    }
    return 0;
  };
}

}  // namespace clmimic

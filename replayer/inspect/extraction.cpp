#include "replayer/inspect/extraction.hpp"

#include "icd/report.hpp"
#include "replayer/inspect/first_damage.hpp"
#include "replayer/inspect/json.hpp"
#include "traces/call_text.hpp"

namespace clmimic::inspect {
namespace {

void list_as_text(Output& out, const Trace& trace, const Folder& folder, const ExtractionOptions& options,
                  const TransfersLeftOut& left_out) {
  std::size_t width = 0;
  std::uint64_t bytes = 0;
  for (const Extracted& file : folder.files()) {
    width = std::max(width, file.name.size());
    bytes += file.size;
  }
  for (const Extracted& file : folder.files()) {
    out.text += fmt::format("{:<{}} {:>13}  {} {}\n", file.name, width, fmt::group_digits(file.size),
                            call_label(trace, file.process, file.call), file.description);
    out.flush_if_full();
  }
  out.text += fmt::format("Wrote {}, of {}, to {}\n", counted(folder.files().size(), "file"), counted(bytes, "byte"),
                          options.directory);
  if (left_out.dropped != 0) {
    out.text +=
        fmt::format("Left out {} whose contents were dropped from the trace\n", counted(left_out.dropped, "transfer"));
  }
  if (left_out.any_beyond_limit) {
    out.text +=
        fmt::format("Left out all transfers after the first {}: choose with --range or --kernel, or raise --limit\n",
                    fmt::group_digits(options.limit));
  }
}

void list_as_json(Output& out, const Folder& folder, const ExtractionOptions& options,
                  const TransfersLeftOut& left_out) {
  out.text += fmt::format(R"({{"directory":{},"reached_limit":{},"dropped_transfers":{},"files":[)",
                          json_string(options.directory), left_out.any_beyond_limit, left_out.dropped);
  for (std::string_view separator = "\n"; const Extracted& file : folder.files()) {
    out.text += fmt::format(R"({}{{"name":"{}","bytes":{},"process":{},"number":{},"description":{}}})",
                            std::exchange(separator, ",\n"), file.name, file.size, file.process, file.call,
                            json_string(file.description));
    out.flush_if_full();
  }
  out.text += "\n]}\n";
}

}  // namespace

std::string process_prefix(std::uint32_t process) { return process == 0 ? "" : fmt::format("process-{}-", process); }

void extract(Output& out, const Trace& trace, const Survey& survey, const Filter& filter,
             const ExtractionOptions& options) {
  Folder folder(trace, options.directory, options.replace);
  TransfersLeftOut left_out;
  FirstDamage damage;
  damage.guard([&] { extract_programs(folder, trace, survey, filter); });
  if (options.raw || options.npy) {
    damage.guard([&] { extract_transfers(folder, trace, survey, filter, options, left_out); });
  }
  folder.keep();
  options.json ? list_as_json(out, folder, options, left_out) : list_as_text(out, trace, folder, options, left_out);
  damage.throw_if_any();
}

}  // namespace clmimic::inspect

#include "icd/report.hpp"
#include "replayer/inspect/disclosure.hpp"
#include "replayer/inspect/json.hpp"

namespace clmimic::inspect {
namespace {

using Kind = ProgramPart::Kind;

constexpr std::size_t max_rows = 20;
constexpr std::size_t max_kernels_in_row = 8;

struct Heading {
  Kind kind;
  std::string_view text;
  std::string_view key;
};

constexpr std::array headings{
    Heading{Kind::source, "Sources", "sources"},        Heading{Kind::header, "Headers", "headers"},
    Heading{Kind::binary, "Binaries", "binaries"},      Heading{Kind::il, "IL", "il"},
    Heading{Kind::options, "Build options", "options"}, Heading{Kind::log, "Build logs", "build_logs"}};

constexpr std::array never_held{"the host program's code", "its command line, environment, files and output",
                                "a device's UUID or serial number",
                                "a user or host name, other than in the texts above"};

struct Remedy {
  std::string_view option;
  std::string_view effect;
};

constexpr std::array remedies{
    Remedy{"--drop-data", "drops the contents of buffers and images, but not sources or arguments"},
    Remedy{"--keep KERNEL@N", "keeps only the programs and data that one launch needs"},
};

std::string trim_command(const Remedy& remedy) { return fmt::format("clmimic trim FILE -o NEW {}", remedy.option); }

std::string kernels_text(const std::set<std::string>& kernels) {
  std::vector<std::string> shown;
  for (const std::string& kernel : kernels | std::views::take(max_kernels_in_row)) {
    shown.push_back(printable(kernel));
  }
  const std::size_t others = kernels.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "), others == 0 ? "" : fmt::format(" and {} more", others));
}

std::string piece_text(const Trace& trace, const Disclosure::Piece& piece) {
  std::string text = piece.program == 0 ? "a refused program" : fmt::format("program#{}", piece.program);
  text += trace.processes().size() > 1 ? fmt::format(" in process {}: ", piece.process) : ": ";
  if (piece.kind == Kind::options) {
    return text + printable(piece.text);
  }
  text += (piece.text.empty() ? "" : "'" + printable(piece.text) + "', ") + counted(piece.size, "byte");
  return piece.kernels.empty() ? text
                               : fmt::format("{}, with kernel{} {}", text, piece.kernels.size() == 1 ? "" : "s",
                                             kernels_text(piece.kernels));
}

void print_pieces(Output& out, const Trace& trace, const Disclosure& disclosure, const Heading& heading) {
  const auto total = disclosure.totals.find(heading.kind);
  if (total == disclosure.totals.end()) {
    if (heading.kind == Kind::source || heading.kind == Kind::binary) {
      add_row(out, heading.text, "none");
    }
    return;
  }
  std::size_t shown = 0;
  for (const Disclosure::Piece& piece : disclosure.pieces) {
    if (piece.kind == heading.kind && shown < max_rows) {
      add_row(out, shown++ == 0 ? heading.text : "", piece_text(trace, piece));
    }
  }
  if (shown < total->second.pieces) {
    add_row(out, shown == 0 ? heading.text : "",
            fmt::format("and {} more, which make {} in all", fmt::group_digits(total->second.pieces - shown),
                        counted(total->second.bytes, "byte")));
  }
}

std::string data_text(const Summary& summary) {
  const std::uint64_t all = summary.bytes_uploaded + summary.bytes_downloaded;
  if (all == summary.bytes_dropped) {
    return all == 0 ? "none" : fmt::format("none: the contents of all {} were dropped", counted(all, "byte"));
  }
  return fmt::format(
      "the contents of buffers and images: {} to the device and {} back{}", counted(summary.bytes_uploaded, "byte"),
      counted(summary.bytes_downloaded, "byte"),
      summary.bytes_dropped == 0 ? "" : fmt::format(", less {} dropped", fmt::group_digits(summary.bytes_dropped)));
}

void print_clues(Output& out, const Disclosure& disclosure) {
  std::string_view heading = "Look at these";
  std::map<Personal, std::size_t> counts;
  for (const auto& [what, clue] : disclosure.clues) {
    if (++counts[what.first] <= max_rows) {
      add_row(out, std::exchange(heading, ""),
              fmt::format("{} '{}', in {}{}", name_of(what.first), printable(what.second), clue.place,
                          clue.places > 1 ? fmt::format(" and {} more", clue.places - 1) : ""));
    }
  }
  for (const auto& [kind, count] : counts) {
    if (count > max_rows) {
      add_row(out, "",
              fmt::format("and {} more of the kind '{}', which --json lists", count - max_rows, name_of(kind)));
    }
  }
  if (disclosure.clues.empty()) {
    add_row(out, "Names, paths", "none found in options, sources, headers, binaries, logs or the driver's messages");
  }
}

template <typename Items, typename ToJson>
std::string json_list(Items&& items, ToJson&& to_json) {
  std::string list;
  for (const auto& item : items) {
    list.append(list.empty() ? "" : ",").append(to_json(item));
  }
  return "[" + list + "]";
}

std::string piece_json(const Disclosure::Piece& piece) {
  std::string json = fmt::format(R"({{"process":{},"program":{},"bytes":{})", piece.process, piece.program, piece.size);
  if (piece.kind == Kind::header || piece.kind == Kind::options) {
    json += fmt::format(R"(,"{}":{})", piece.kind == Kind::header ? "name" : "text", json_string(piece.text));
  }
  if (piece.kind == Kind::header || piece.kind == Kind::source) {
    json += ",\"kernels\":" + json_list(piece.kernels, json_string);
  }
  return json + "}";
}

}  // namespace

void print_disclosure(Output& out, const Trace& trace, const Survey& survey, const Disclosure& disclosure) {
  const Summary& summary = survey.summary;
  out.text += "Whoever gets this trace can read all of the following.\n\n";
  for (const Heading& heading : headings) {
    print_pieces(out, trace, disclosure, heading);
  }
  std::set<std::string> kernels;
  for (const auto& [name, launches] : summary.launches_by_kernel) {
    kernels.insert(name);
  }
  add_row(out, "Kernels", kernels.empty() ? "none" : kernels_text(kernels));
  add_row(out, "Data", data_text(summary));
  add_row(out, "Arguments",
          fmt::format("{} given to kernels and fills, of {}", counted(summary.values, "value"),
                      counted(summary.value_bytes, "byte")));
  if (summary.messages != 0) {
    add_row(out, "Driver", counted(summary.messages, "message"));
  }
  std::string_view heading = "Machine";
  for (const std::string& device : trace.notes(Topic::device)) {
    add_row(out, std::exchange(heading, ""), printable(device));
  }
  add_row(out, heading, "what each platform and device says of itself, and every call's arguments and timing");
  print_clues(out, disclosure);

  out.text +=
      fmt::format("\nData and arguments were not searched for names. A trace never holds:\n  {}\n\nTo share less:\n",
                  fmt::join(never_held, "\n  "));
  for (const Remedy& remedy : remedies) {
    out.text += fmt::format("  {:<42} {}\n", trim_command(remedy), remedy.effect);
  }
}

void print_disclosure_json(Output& out, const Trace& trace, const Survey& survey, const Disclosure& disclosure) {
  const Summary& summary = survey.summary;
  std::string& json = out.text += "{";
  const auto add = [&](std::string_view key, const auto& value) { json += fmt::format("\"{}\":{},\n", key, value); };
  bool is_complete =
      !disclosure.has_more_clues && disclosure.damage.empty() && survey.damage.empty() && !trace.is_damaged();
  std::uint64_t pieces = 0;
  for (const Heading& heading : headings) {
    const auto is_of_kind = [&](const Disclosure::Piece& piece) { return piece.kind == heading.kind; };
    add(heading.key, json_list(disclosure.pieces | std::views::filter(is_of_kind), piece_json));
    pieces += disclosure.totals.contains(heading.kind) ? disclosure.totals.at(heading.kind).pieces : 0;
  }
  is_complete = is_complete && pieces == disclosure.pieces.size();
  add("kernels", json_list(summary.launches_by_kernel | std::views::keys, json_string));
  add("bytes_uploaded", summary.bytes_uploaded);
  add("bytes_downloaded", summary.bytes_downloaded);
  add("bytes_dropped", summary.bytes_dropped);
  add("argument_values", summary.values);
  add("argument_bytes", summary.value_bytes);
  add("driver_messages", summary.messages);
  add("devices", json_list(trace.notes(Topic::device), json_string));
  add("personal", json_list(disclosure.clues, [](const auto& entry) {
        return fmt::format(R"({{"kind":"{}","text":{},"first_in":{},"places":{}}})", name_of(entry.first.first),
                           json_string(entry.first.second), json_string(entry.second.place), entry.second.places);
      }));
  add("never_held", json_list(never_held, json_string));
  add("to_share_less", json_list(remedies, [](const Remedy& remedy) {
        return fmt::format(R"({{"command":"{}","effect":"{}"}})", trim_command(remedy), remedy.effect);
      }));
  json += fmt::format("\"complete\":{}}}\n", is_complete);
}

}  // namespace clmimic::inspect

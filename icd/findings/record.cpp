#include "icd/findings/record.hpp"

#include <fmt/format.h>

namespace clmimic {
namespace {

constexpr std::size_t longest_line_of_places = 116;

constexpr std::string_view bold_red = "1;31";
constexpr std::string_view bold_yellow = "1;33";
constexpr std::string_view bold = "1";
constexpr std::string_view cyan = "36";

// The directories of a path that is not the project's own would only be in the way.
std::string_view short_path(std::string_view path) {
  return path.starts_with('/') ? path.substr(path.rfind('/') + 1) : path;
}

std::string frame_text(const HostFrame& frame) {
  if (frame.line != 0) {
    return fmt::format("{}:{}", short_path(frame.file), frame.line);
  }
  if (frame.is_recorded_call()) {
    return frame.function;
  }
  const std::string_view library = std::string_view(frame.library).substr(frame.library.rfind('/') + 1);
  return fmt::format("{}+{:#x}{}{}", library, frame.offset, frame.function.empty() ? "" : " in ", frame.function);
}

}  // namespace

std::string frames_text(const ResolvedPlace& place) {
  std::string callers;
  for (std::size_t index = 1; index < place.frames.size(); ++index) {
    callers += (index == 1 ? " (from " : ", from ") + frame_text(place.frames[index]);
  }
  return frame_text(place.frames.front()) + callers + (callers.empty() ? "" : ")");
}

std::string FindingRecord::identity() const {
  std::string identity = fmt::format("{}\n{}\n{}", check, heading(), source.text);
  // Each round of a loop has recorded calls of its own.
  if (source.line == 0 && !host_places.empty() && !host_places.back().frames.front().is_recorded_call()) {
    identity += frames_text(host_places.back());
  }
  // Two builds in one place have two logs to show.
  return is_note ? fmt::format("{}\n{}", identity, fmt::join(details, "\n")) : identity;
}

std::string FindingRecord::heading() const {
  std::string heading = title;
  if (!kernel.empty()) {
    heading += fmt::format(" in kernel '{}'", kernel);
  }
  if (source.line != 0) {
    heading += fmt::format(" ({}:{}:{})", source.file, source.line, source.column);
  }
  return heading;
}

std::string FindingRecord::text(bool has_colour) const {
  const auto styled = [&](std::string_view style, const std::string& words) {
    return has_colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, words) : words;
  };
  std::vector lines{fmt::format("{} [{}]", styled(is_note ? bold_yellow : bold_red, heading()), check)};
  if (!source.text.empty()) {
    lines.push_back(fmt::format("{} | {}", source.line, styled(bold, source.text)));
  }
  lines.insert(lines.end(), details.begin(), details.end());

  const std::size_t first_line_of_places = lines.size();
  for (const ResolvedPlace& place : host_places) {
    const std::string words = fmt::format("{} at {}", place.event, frames_text(place));
    if (lines.size() > first_line_of_places && lines.back().size() + words.size() <= longest_line_of_places) {
      lines.back() += ", " + words;
    } else {
      lines.push_back(words);
    }
  }
  if (!vendors.empty()) {
    lines.push_back(styled(cyan, vendors));
  }
  return fmt::to_string(fmt::join(lines, "\n  "));
}

}  // namespace clmimic

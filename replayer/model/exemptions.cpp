#include "replayer/model/exemptions.hpp"

#include <charconv>
#include <ranges>

#include "icd/report.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

// Beyond any buffer, and far from overflow.
constexpr Word max_exempt_bytes = Word{1} << 62U;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) {
    parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

bool parse_number(std::string_view text, Word& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && number <= max_exempt_bytes;
}

}  // namespace

Exemptions::Exemptions(std::string_view arguments, std::string_view byte_ranges) {
  for (const std::string_view text : split(arguments, list_separator)) {
    const std::vector parts = split(text, ':');
    if (parts.size() != 2 || parts[0].empty() || parts[1].empty()) {
      throw Failure(fmt::format("{} takes KERNEL:ARG, not '{}'", settings::ignore_arg.option, text));
    }
    exemptions_.push_back({std::string(parts[0]), std::string(parts[1]), {0, max_exempt_bytes}});
  }
  for (const std::string_view text : split(byte_ranges, list_separator)) {
    const std::vector parts = split(text, ':');
    Range bytes;
    if (parts.size() != 4 || parts[0].empty() || parts[1].empty() || !parse_number(parts[2], bytes.offset) ||
        !parse_number(parts[3], bytes.size)) {
      throw Failure(fmt::format("{} takes KERNEL:ARG:OFFSET:LENGTH, not '{}'", settings::ignore_bytes.option, text));
    }
    exemptions_.push_back({std::string(parts[0]), std::string(parts[1]), bytes});
  }
}

Exemptions Exemptions::from_environment() { return {settings::ignore_arg.value(), settings::ignore_bytes.value()}; }

std::vector<Range> Exemptions::ranges_for(std::string_view kernel, std::size_t index, std::string_view name) const {
  std::vector<Range> ranges;
  for (const Exemption& exemption : exemptions_) {
    if (exemption.kernel == kernel && (exemption.argument == name || exemption.argument == std::to_string(index))) {
      ranges.push_back(exemption.bytes);
    }
  }
  return ranges;
}

}  // namespace clmimic

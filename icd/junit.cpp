#include "icd/junit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clmimic {
namespace {

using Verdict = JunitCase::Verdict;

constexpr std::pair<char, std::string_view> xml_entities[] = {
    {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}};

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

std::string property_start(std::string_view name) { return fmt::format(R"(<property name="{}" value=")", name); }

std::string case_text(const JunitCase& test) {
  std::string text =
      fmt::format(R"(    <testcase classname="{}" name="{}")", xml_escaped(test.group), xml_escaped(test.name));
  text += test.seconds == 0 ? "" : fmt::format(R"( time="{:.3f}")", test.seconds);
  std::string body;
  if (test.verdict == Verdict::failed) {
    body = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", xml_escaped(test.kind),
                       xml_escaped(test.message), xml_escaped(test.details));
  } else if (test.verdict == Verdict::skipped) {
    body = fmt::format(R"(<skipped message="{}"/>)", xml_escaped(test.message));
  } else if (!test.details.empty()) {
    body = fmt::format("<system-out>{}</system-out>", xml_escaped(test.details));
  }
  return text + (body.empty() ? "/>\n" : fmt::format(">\n      {}\n    </testcase>\n", body));
}

}  // namespace

std::string junit_text(std::string_view suite, const std::vector<JunitCase>& cases,
                       std::pair<std::string_view, std::string_view> property) {
  const std::string totals = fmt::format(R"(name="{}" tests="{}" failures="{}" errors="0")", xml_escaped(suite),
                                         cases.size(), std::ranges::count(cases, Verdict::failed, &JunitCase::verdict));
  std::string text =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals);
  if (!property.first.empty()) {
    text += fmt::format("    <properties>\n      {}{}\"/>\n    </properties>\n", property_start(property.first),
                        xml_escaped(property.second));
  }
  for (const JunitCase& test : cases) {
    text += case_text(test);
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

std::string junit_property(std::string_view text, std::string_view name) {
  const std::string opening = property_start(name);
  const std::size_t start = text.find(opening);
  text = start == std::string_view::npos ? "" : text.substr(start + opening.size());
  return xml_unescaped(text.substr(0, text.find('"')));
}

}  // namespace clmimic

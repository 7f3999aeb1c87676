// JUnit XML, as CI services read it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clmimic {

// All of its text is printable, apart from line breaks, so it has no character that XML forbids.
struct JunitCase {
  enum class Verdict : std::uint8_t { passed, failed, skipped };

  // Services merge cases in which both of these are the same.
  std::string group;
  std::string name;
  Verdict verdict = Verdict::passed;
  // A word and a line on why it did not pass.
  std::string kind = {};
  std::string message = {};
  std::string details = {};
  double seconds = 0;
};

// `property` is a name and a value, or empty.
std::string junit_text(std::string_view suite, const std::vector<JunitCase>& cases,
                       std::pair<std::string_view, std::string_view> property = {});

// The value of that property in such a text. Empty if it has none.
std::string junit_property(std::string_view text, std::string_view name);

}  // namespace clmimic

#include "replayer/export/reproducer/support_text.hpp"

#include <cctype>

namespace clmimic::exporting {
namespace {

constexpr std::string_view whole_support =
#include "support.inc"
    ;

bool mentions(std::string_view code, std::string_view helper) {
  for (auto at = code.find(helper); at != std::string_view::npos; at = code.find(helper, at + 1)) {
    if (at == 0 || (std::isalnum(code[at - 1]) == 0 && code[at - 1] != '_')) {
      return true;
    }
  }
  return false;
}

}  // namespace

// C defines a function before its uses, so one pass from the end finds all that is needed.
std::string SupportText::text() const {
  constexpr std::string_view marker = "//= ";
  std::string_view rest = whole_support;
  std::string kept;
  for (auto start = rest.rfind(marker); start != std::string_view::npos; start = rest.rfind(marker)) {
    const std::string_view section = rest.substr(start + marker.size());
    const std::string_view helper = section.substr(0, section.find('\n'));
    if (is_used(helper) || mentions(kept, helper)) {
      kept.insert(0, section.substr(helper.size() + 1));
    }
    rest = rest.substr(0, start);
  }
  kept.insert(0, rest);
  kept.resize(kept.find_last_not_of('\n') + 2);
  return kept;
}

}  // namespace clmimic::exporting

// A reproducer's support.h: the parts of support/ that it needs. A section there starts at a line such as "//= load(",
// and is kept if main.c uses that helper, or a later section that is kept mentions it.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace clmimic::exporting {

class SupportText {
 public:
  // `helper` is as its section is marked. Returns it.
  std::string_view use(std::string_view helper) {
    used_.insert(helper);
    return helper;
  }
  [[nodiscard]] bool is_used(std::string_view helper) const { return used_.contains(helper); }

  [[nodiscard]] std::string text() const;

 private:
  std::set<std::string_view> used_;
};

}  // namespace clmimic::exporting

#include "icd/checks.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/spelling.hpp"

namespace clmimic {
namespace {

struct NamedSet {
  std::string_view name;
  std::uint32_t bits;
};

constexpr std::uint32_t only(Check check) { return 1U << static_cast<unsigned>(check); }

constexpr std::uint32_t default_checks = only(Check::bounds) | only(Check::failed_call) | only(Check::newer_call) |
                                         only(Check::build_log) | only(Check::empty_source);

constexpr std::array named_sets{
    NamedSet{"default", default_checks},
    NamedSet{"all", UINT32_MAX},
    NamedSet{"none", 0},
    NamedSet{"bounds", only(Check::bounds)},
    NamedSet{"failed-call", only(Check::failed_call)},
    NamedSet{"newer-call", only(Check::newer_call)},
    NamedSet{"build-log", only(Check::build_log)},
    NamedSet{"empty-source", only(Check::empty_source)},
};

std::uint32_t checks_named(std::string_view name) {
  const auto* found = std::ranges::find(named_sets, name, &NamedSet::name);
  if (found == named_sets.end()) {
    throw Failure(fmt::format("there is no check named '{}'{}", printable(name),
                              nearest_name_hint(name, named_sets, &NamedSet::name)));
  }
  return found->bits;
}

}  // namespace

CheckSet::CheckSet(std::string_view list) : bits_(list.empty() || list.starts_with('-') ? default_checks : 0) {
  for (const auto part : std::views::split(list, list_separator)) {
    const std::string_view name(part.begin(), part.end());
    bits_ = name.starts_with('-') ? bits_ & ~checks_named(name.substr(1)) : bits_ | checks_named(name);
  }
}

const CheckSet& chosen_checks() {
  static const CheckSet checks(settings::check.value());
  return checks;
}

}  // namespace clmimic

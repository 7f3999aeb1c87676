#include "icd/checks.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "icd/spelling.hpp"

namespace clmimic {
namespace {

constexpr std::array specs{
#define CHECK(identifier, ...) CheckSpec{Check::identifier, __VA_ARGS__},
#include "icd/checks.def"
#undef CHECK
};

struct NamedSet {
  std::string_view name;
  std::uint32_t bits = 0;
};

constexpr auto named_sets = [] {
  std::array<NamedSet, specs.size() + 3> sets{{{"default"}, {"all"}, {"none"}}};
  for (std::size_t index = 0; index < specs.size(); ++index) {
    const std::uint32_t bit = 1U << index;
    sets[0].bits |= specs[index].is_default ? bit : 0;
    sets[1].bits |= bit;
    sets[3 + index] = {specs[index].name, bit};
  }
  return sets;
}();
constexpr std::uint32_t default_checks = named_sets.front().bits;

std::uint32_t checks_named(std::string_view name) {
  const auto* found = std::ranges::find(named_sets, name, &NamedSet::name);
  if (found == named_sets.end()) {
    throw Failure(fmt::format("there is no check named '{}'{}", printable(name),
                              nearest_name_hint(name, named_sets, &NamedSet::name)));
  }
  return found->bits;
}

}  // namespace

std::span<const CheckSpec> all_checks() { return specs; }

CheckSet::CheckSet(std::string_view list) : bits_(list.empty() || list.starts_with('-') ? default_checks : 0) {
  for (const auto part : std::views::split(list, list_separator)) {
    const std::string_view name(part.begin(), part.end());
    bits_ = name.starts_with('-') ? bits_ & ~checks_named(name.substr(1)) : bits_ | checks_named(name);
    is_thorough_ |= name == "all";
  }
}

const CheckSet& chosen_checks() {
  static const CheckSet checks(settings::check.value());
  return checks;
}

}  // namespace clmimic

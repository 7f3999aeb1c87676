// Usage: scenario NAME [VARIATION] | scenario --list

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "scenario.hpp"

namespace scenario {
namespace {

std::map<std::string_view, Scenario>& all_scenarios() {
  static std::map<std::string_view, Scenario> scenarios;
  return scenarios;
}

std::string chosen_variation;
std::atomic<bool> variation_used;

void list() {
  for (const auto& [name, scenario] : all_scenarios()) {
    if (scenario.kind == Kind::ordinary) {
      std::puts(std::string(name).c_str());
    }
  }
}

}  // namespace

Registration::Registration(std::initializer_list<Scenario> scenarios) {
  for (const Scenario& scenario : scenarios) {
    expect(all_scenarios().emplace(scenario.name, scenario).second, "each scenario has a name of its own");
  }
}

bool varied(std::string_view name) {
  if (name != chosen_variation) {
    return false;
  }
  variation_used = true;
  return true;
}

const std::string& variation() {
  variation_used = true;
  return chosen_variation;
}

}  // namespace scenario

int main(int argc, char** argv) {
  using namespace scenario;
  // What was printed must outlive a crash or a divergence, and must not be printed again by a forked child.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);

  const std::string_view name = argc > 1 ? argv[1] : "";
  if (name == "--list") {
    list();
    return EXIT_SUCCESS;
  }
  const auto found = all_scenarios().find(name);
  if (found == all_scenarios().end() || argc > 3) {
    std::fputs("usage: scenario NAME [VARIATION] | scenario --list\n", stderr);
    return 2;
  }

  chosen_variation = argc > 2 ? argv[2] : "";
  found->second.run();
  expect(chosen_variation.empty() || variation_used, "the scenario knows the variation");
  return EXIT_SUCCESS;
}

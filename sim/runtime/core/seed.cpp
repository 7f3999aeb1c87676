#include "sim/runtime/core/seed.hpp"

#include <array>

#include "icd/between_tests.hpp"
#include "icd/numbers.hpp"
#include "icd/report.hpp"
#include "icd/settings.hpp"
#include "sim/runtime/core/callback_thread.hpp"

namespace clmimic::sim {
namespace {

std::atomic<std::uint64_t> the_seed = 0;
std::atomic<std::uint64_t> tests_ended = 0;

constexpr auto topics = static_cast<std::size_t>(Topic::count);

struct Turns {
  std::uint64_t tests_ended = 0;
  std::array<std::uint64_t, topics> taken{};
};

thread_local Turns turns_of_thread;
// Their thread ends when it has been idle for a while, and time must decide nothing.
Turns turns_of_callbacks;
std::array<std::atomic<std::uint64_t>, topics> shared_turns{};

// So that a test which has failed does so alone too. Mappings outlive it, and their addresses are taken.
const AtEndOfTest restart_dice([] {
  ++tests_ended;
  shared_turns[static_cast<std::size_t>(Topic::device_addresses)] = 0;
});

}  // namespace

void open_seed() {
  const std::optional seed = chosen_seed();
  the_seed = seed.value_or(0);
  has_seed = seed.has_value();
}

std::optional<std::uint64_t> current_seed() { return is_seeded() ? std::optional(the_seed.load()) : std::nullopt; }

std::optional<std::uint64_t> chosen_seed() {
  const std::string_view text = settings::seed.value();
  const std::optional seed = number_in<std::uint64_t>(text);
  if (!seed && !text.empty()) {
    throw Failure(fmt::format(
        "{} is '{}', and must be a whole number below 2^64; only 'clmimic run' takes a range, such as 1..100",
        settings::seed.variable, printable(text)));
  }
  return seed;
}

Dice fixed_dice(Topic topic) {
  return Dice(the_seed.load(std::memory_order_relaxed)).for_key(static_cast<std::uint64_t>(topic));
}

std::uint64_t next_turn(Topic topic) {
  Turns& turns = is_callback_thread() ? turns_of_callbacks : turns_of_thread;
  if (turns.tests_ended != tests_ended) {
    turns = {.tests_ended = tests_ended};
  }
  return turns.taken[static_cast<std::size_t>(topic)]++;
}

Dice next_shared_dice(Topic topic) {
  return fixed_dice(topic).for_key(shared_turns[static_cast<std::size_t>(topic)]++);
}

}  // namespace clmimic::sim

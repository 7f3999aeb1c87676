// The seed, which varies what the specification leaves open. docs/seeds.md lists the choices.
//
// Every choice is made within a call of the program's and, apart from addresses, from dice that other threads' calls do
// not roll.
#pragma once

#include <atomic>
#include <optional>

#include "sim/engine/dice.hpp"

namespace clmimic::sim {

// Takes the settings' seed for the whole process. It comes before any other call.
void open_seed();
std::optional<std::uint64_t> current_seed();
// What the settings ask for. Throws a Failure if that is no seed.
std::optional<std::uint64_t> chosen_seed();

inline std::atomic<bool> has_seed = false;
inline bool is_seeded() { return has_seed.load(std::memory_order_relaxed); }

// What a program does about one of these changes no choice about another.
enum class Topic : std::uint8_t {
  queues,
  callbacks,
  local_sizes,
  device_addresses,
  host_addresses,
  mappings,
  junk,
  count
};

// The rest is only for when there is a seed. These dice are the same at every call.
Dice fixed_dice(Topic topic);
// How often the calling thread has asked about the topic before. All callbacks count as one thread.
std::uint64_t next_turn(Topic topic);
inline Dice next_dice(Topic topic) { return fixed_dice(topic).for_key(next_turn(topic)); }
// For what threads share, such as addresses, where their own dice would all choose the same.
Dice next_shared_dice(Topic topic);

}  // namespace clmimic::sim

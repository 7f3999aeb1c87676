// Groups that one thread runs from start to end, as fragments that take turns. See packing.hpp.
#pragma once

#include <deque>
#include <ranges>

#include "sim/engine/fragment.hpp"
#include "sim/engine/native/region_runner.hpp"

namespace clmimic::sim {

class RaceLog;

// What a thread has learnt about whether polling lanes can get on without the rest of their waves.
struct Patience {
  // In a row, in which nothing changed in any of its batches.
  std::uint32_t idle_rounds = 0;
  bool has_parted_a_wave = false;
};

class Batch {
 public:
  Batch();
  ~Batch();

  // `log` is null unless races are watched.
  void prepare(const Job& job, Observations& observations, RaceLog* log);
  void start(std::uint64_t index);

  // Runs until it has finished, and says so, or until some lanes are polling and all the others have had their turn.
  [[nodiscard]] bool run(Patience& patience);

  [[nodiscard]] std::uint64_t take_changes() { return std::exchange(state_.changes, 0); }
  [[nodiscard]] std::size_t memory_held() const;

 private:
  [[nodiscard]] auto in_use() { return std::views::take(fragments_, static_cast<std::ptrdiff_t>(used_)); }
  [[nodiscard]] bool has_any(Fragment::State state);
  [[nodiscard]] std::size_t local_size() const;
  void number_groups(std::uint64_t first, std::uint32_t place, std::uint32_t end);
  Fragment& add_fragment();
  void start_slice(Fragment& fragment);
  void run_round(Patience& patience);
  void take_turn(Fragment& fragment, Patience& patience);
  void part(Fragment& fragment);
  [[nodiscard]] bool has_stragglers();
  void leave_barrier();

  BatchState state_;
  AlignedBytes local_memory_;
  RegionRunner regions_;
  std::deque<Fragment> fragments_;
  // Kept from one job to the next, like the memory.
  std::unique_ptr<RaceWatch> races_;
  std::vector<const Fragment*> at_barrier_;
  std::size_t used_ = 0;
  std::size_t prepared_ = 0;
  // Where slices never wait for each other, one fragment runs them all.
  std::uint32_t slices_started_ = 0;
  // Under a seed: the order in which slices start, and that of the fragments in this round.
  std::vector<std::uint32_t> slice_order_;
  std::vector<std::uint32_t> turns_;
};

}  // namespace clmimic::sim

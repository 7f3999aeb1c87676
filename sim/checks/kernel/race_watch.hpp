// The race check of one batch: its clock, and its cells for local memory, which no other batch sees.
#pragma once

#include "sim/checks/kernel/race_check.hpp"
#include "sim/engine/fragment.hpp"

namespace clmimic::sim {

class RaceWatch {
 public:
  // Once for each job, and then for each batch.
  void prepare(const BatchState& batch, RaceLog& log);
  void start();
  [[nodiscard]] std::size_t memory_held() const { return local_shadow_.memory_held(); }

  // For the groups at these places in the batch.
  void pass_barrier(std::uint32_t first, std::uint32_t end, std::uint32_t flags);
  void pass_wave_barrier(const Fragment& fragment);
  void pass_fence(const Fragment& fragment, std::uint32_t flags);
  void pass_atomic(const Fragment& fragment, const Access& access);
  void watch(const Fragment& fragment, std::uint32_t access_index);

 private:
  struct Group {
    std::uint32_t first_item = 0;
    MemoryTimes barriers{};
    MemoryTimes releasing_barriers{};
    // For any memory.
    std::uint32_t last_barrier = 0;
  };

  void log_part(const Fragment& fragment, const Access& access, AccessPart part, Touch touch);
  // Returns a time that is later than every access so far.
  std::uint32_t tick();
  [[nodiscard]] std::uint32_t item_of_lane_zero(const Fragment& fragment, std::uint32_t chunk,
                                                std::uint32_t group) const;
  [[nodiscard]] std::size_t wave_index(const Fragment& fragment, std::uint32_t chunk) const;

  const BatchState* batch_ = nullptr;
  RaceCheck* check_ = nullptr;
  RaceLog* global_log_ = nullptr;
  TouchLog local_log_;
  RaceShadow local_shadow_;
  std::vector<Group> groups_;
  // By slice and chunk. Waves that share a chunk share their barriers.
  std::vector<std::uint32_t> wave_times_;
  std::uint32_t now_ = 0;
  bool is_now_used_ = false;
  // Not zero for what fences have covered since the last barrier. The next one counts as covering that too.
  MemoryTimes fences_;
};

}  // namespace clmimic::sim

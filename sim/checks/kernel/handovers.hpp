// The order that atomics and fences give to a launch's other accesses. One work-item releases what it has done, with a
// fence and then an atomic write. Another acquires that, with an atomic read of the same place and then a fence. A
// barrier is such a fence for its whole group.
//
// Vector clocks would grow with the range. Here releases are numbered, and what a work-item knows is a few limits on
// those numbers. Where that loses detail, accesses count as ordered. A launch that needs this runs on one thread.
#pragma once

#include <unordered_map>

#include "sim/checks/kernel/race_cell.hpp"

namespace clmimic::sim {

// Of the last barriers or fences that cover each kind of access.
struct MemoryTimes {
  void raise(std::uint32_t flags, std::uint32_t time) {
    local = (flags & local_fence) != 0 ? time : local;
    global = (flags & global_fence) != 0 ? time : global;
    for_other_groups = (flags & (global_fence | group_scoped_fence)) == global_fence ? time : for_other_groups;
  }
  bool operator==(const MemoryTimes&) const = default;

  std::uint32_t local = 0;
  std::uint32_t global = 0;
  std::uint32_t for_other_groups = 0;
};

class Handovers {
 public:
  explicit Handovers(unsigned local_id_bits) : local_id_bits_(local_id_bits) {}

  void pass_fence(std::uint32_t item, std::uint32_t flags, std::uint32_t time);
  void pass_barrier(std::uint32_t group, std::uint32_t flags);
  // `place` names the atomic's memory, and `barriers` are the last ones of the work-item's group.
  void pass_atomic(std::uint32_t item, std::uint64_t place, bool writes, MemoryTimes barriers);
  void finish_group(std::uint32_t group) { running_.erase(group); }

  [[nodiscard]] bool orders(Cell earlier, std::uint32_t item, bool is_global) const;

 private:
  // Releases are numbered from one.
  class Knowledge {
   public:
    void add(std::uint32_t location, std::uint32_t release);
    void add(const Knowledge& other);
    [[nodiscard]] bool has(std::uint32_t location, std::uint32_t release) const;
    [[nodiscard]] bool is_empty() const { return limits_.front().release == 0 && of_everywhere_ == 0; }

   private:
    struct Limit {
      std::uint32_t location = 0;
      std::uint32_t release = 0;
    };

    std::array<Limit, 4> limits_{};
    // The greatest of the limits that there was no room for.
    std::uint32_t of_everywhere_ = 0;
  };

  struct Observer {
    void acquire(std::uint32_t flags);

    // What its atomics have read, what of that any fence has acquired, and what one with the device's scope has.
    Knowledge seen;
    Knowledge known;
    Knowledge known_of_other_groups;
    MemoryTimes release_fences;
  };

  struct Group : Observer {
    std::vector<Observer> items;
  };

  struct Release {
    // It covers the accesses before these.
    MemoryTimes times;
    std::uint32_t location;
    // The same work-item's, or the same group's, or zero.
    std::uint32_t previous;
  };

  struct Location {
    std::uint32_t number = 0;
    Knowledge carried;
  };

  Observer& item_in(Group& group, std::uint32_t item) const;
  void release(std::vector<std::uint32_t>& latest, std::uint32_t owner, const MemoryTimes& times, Location& location);
  [[nodiscard]] bool has_released(const std::vector<std::uint32_t>& latest, std::uint32_t owner, std::uint32_t time,
                                  std::uint32_t MemoryTimes::* memory, const Knowledge& knowledge) const;

  unsigned local_id_bits_;
  std::unordered_map<std::uint32_t, Group> running_;
  std::unordered_map<std::uint64_t, Location> locations_;
  std::vector<Release> releases_;
  // The numbers of the latest releases.
  std::vector<std::uint32_t> by_item_;
  std::vector<std::uint32_t> by_group_;
  bool has_given_up_ = false;
};

}  // namespace clmimic::sim

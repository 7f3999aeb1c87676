// What a takeover (icd/takeover.hpp) makes the rest of the runtime do otherwise. Only the thread that drives it changes
// any of this, and no other makes calls meanwhile.
#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "icd/region.hpp"

namespace clmimic::sim {

enum class TakeoverStage : std::uint8_t { none, catching_up, handing_over };

struct ImposedMap {
  Region host;
  bool is_filled;
};

struct Impositions {
  std::atomic<TakeoverStage> stage = TakeoverStage::none;
  // For the next objects. The last is first.
  std::vector<Word>* handles = nullptr;
  // For the next HostBlock.
  char* block = nullptr;
  std::optional<ImposedMap> map;
};

constinit inline Impositions impositions;

inline bool is_taking_over() { return impositions.stage.load(std::memory_order_relaxed) != TakeoverStage::none; }
inline bool is_catching_up() { return impositions.stage.load(std::memory_order_relaxed) == TakeoverStage::catching_up; }

// In place of open_handles. The first `used` slots get an object only when one is imposed on them.
void adopt_handles(const cl_icd_dispatch& dispatch, std::span<char> room, std::size_t used);
// Makes the clock go on from a time that the program has seen.
void set_clock(cl_ulong time);

}  // namespace clmimic::sim

// Atomics, lane by lane: in order, unless there is a seed.

#include "sim/engine/steps/addressing.hpp"
#include "sim/engine/steps/steps.hpp"

namespace clmimic::sim {
namespace {

template <AtomicOperation Which, typename T>
T updated(T old, T value, T expected) {
  using enum AtomicOperation;
  using Signed = std::make_signed_t<T>;
  switch (Which) {
    case exchange:
      return value;
    case compare_exchange:
      return old == expected ? value : old;
    case add:
      return old + value;
    case subtract:
      return old - value;
    case bit_and:
      return old & value;
    case bit_or:
      return old | value;
    case bit_xor:
      return old ^ value;
    case signed_min:
      return static_cast<T>(std::min(static_cast<Signed>(old), static_cast<Signed>(value)));
    case signed_max:
      return static_cast<T>(std::max(static_cast<Signed>(old), static_cast<Signed>(value)));
    case unsigned_min:
      return std::min(old, value);
    case unsigned_max:
      return std::max(old, value);
    default:
      return old;
  }
}

// For memory that other threads, or the host, may be changing.
template <AtomicOperation Which, typename T>
T update_shared(T& memory, T value, T expected) {
  const std::atomic_ref<T> shared(memory);
  if constexpr (Which == AtomicOperation::add || Which == AtomicOperation::subtract) {
    return shared.fetch_add(updated<Which>(T{0}, value, expected));
  }
  T old = shared.load();
  while (updated<Which>(old, value, expected) != old &&
         !shared.compare_exchange_weak(old, updated<Which>(old, value, expected))) {
  }
  return old;
}

template <AtomicOperation Which, typename T>
[[gnu::noinline]] T update_irregular(const Access& access, const Fragment& fragment, const ActiveChunk& chunk,
                                     unsigned lane, T value, T expected) {
  T old = 0;
  if (transfer_lane(access, fragment, chunk, lane, reinterpret_cast<char*>(&old), false) && access.writes) {
    T changed = updated<Which>(old, value, expected);
    transfer_lane(access, fragment, chunk, lane, reinterpret_cast<char*>(&changed), true);
  }
  return old;
}

// The active lanes, in the order of their numbers with some bits inverted. Any two may then come in either order.
class LaneOrder {
 public:
  explicit LaneOrder(const Fragment& fragment) : chunks_(fragment.active()) {
    if (std::optional<Dice>& dice = fragment.batch().dice) {
      invert(dice->below(std::uint32_t{max_lanes}));
    }
  }

  [[nodiscard]] std::span<const ActiveChunk> chunks() const { return chunks_; }
  // For a bit of the mask of one of those.
  [[nodiscard]] unsigned lane_of(int bit) const { return static_cast<unsigned>(bit) ^ inverted_; }

 private:
  [[gnu::noinline]] void invert(std::uint32_t bits) {
    constexpr std::array lower_halves{0x5555U, 0x3333U, 0x0f0fU, 0x00ffU};
    inverted_ = bits % chunk_lanes;
    const std::size_t indices = std::bit_ceil(chunks_.size());
    std::size_t count = 0;
    for (std::size_t turn = 0; turn < indices; ++turn) {
      const std::size_t index = (turn ^ bits / chunk_lanes) & (indices - 1);
      if (index >= chunks_.size()) {
        continue;
      }
      ChunkMask& mask = (shuffled_[count++] = chunks_[index]).mask;
      for_each_lane(mask == all_lanes ? 0 : inverted_, [&](unsigned bit) {
        mask = (mask & lower_halves[bit]) << (1U << bit) | (mask >> (1U << bit) & lower_halves[bit]);
      });
    }
    chunks_ = std::span(shuffled_).first(count);
  }

  std::span<const ActiveChunk> chunks_;
  unsigned inverted_ = 0;
  std::array<ActiveChunk, max_chunks> shuffled_;
};

template <AtomicOperation Which, typename T>
class Updater {
 public:
  static const Step* run(const Step* step, Fragment& fragment) {
    Updater updater(fragment.job().plan.accesses[step->detail], fragment);
    updater.update_all();
    fragment.batch().changes += updater.has_changed_ ? 1 : 0;
    return step + 1;
  }

 private:
  Updater(const Access& access, const Fragment& fragment) : access_(access), fragment_(fragment), order_(fragment) {}

  // Calls update(chunk, lane, value, expected), which returns what the memory held.
  template <typename Update>
  [[gnu::always_inline]] void for_each_update(Update update) {
    bool has_changed = false;
    for (const ActiveChunk chunk : order_.chunks()) {
      T* results = fragment_.column(access_.elements[0]).template in<T>(chunk);
      const T* values = fragment_.column(access_.elements[1]).template in<T>(chunk);
      const T* expected = fragment_.column(access_.elements[2]).template in<T>(chunk);
      for (unsigned rest = chunk.mask; rest != 0; rest &= rest - 1) {
        const unsigned lane = order_.lane_of(std::countr_zero(rest));
        const T value = values[lane];
        const T old = update(chunk, lane, value, expected[lane]);
        has_changed |= updated<Which>(old, value, expected[lane]) != old;
        results[lane] = old;
      }
    }
    has_changed_ = has_changed;
  }

  // Null unless the lane may use the word, and it is one that the CPU can update.
  [[gnu::always_inline]] static T* word_at(const MappedObject& object, char* origin, std::int64_t offset) {
    const bool is_plain = object.space != AddressSpace::private_memory &&
                          object.allows(offset, sizeof(T), Which != AtomicOperation::load) &&
                          (reinterpret_cast<std::uintptr_t>(origin) + offset) % sizeof(T) == 0;
    return is_plain ? reinterpret_cast<T*>(origin + offset) : nullptr;
  }

  // The lanes of a counter take one turn at the shared word for all of them.
  void update_together(T& word) {
    const std::atomic_ref<T> shared(word);
    T before = shared.load();
    T now = before;
    do {
      now = before;
      for_each_update([&](const ActiveChunk&, unsigned, T value, T expected) {
        return std::exchange(now, updated<Which>(now, value, expected));
      });
    } while (now != before && !shared.compare_exchange_strong(before, now));
  }

  // No other thread sees local memory. The parameters are copies, which can stay in registers while it is written.
  void update_local(const MappedObject object, const Term index, std::int64_t base) {
    const Column indices = fragment_.column(index.slot);
    char* const origin = origin_of(object, fragment_, 0);
    const std::uint32_t* group_offsets = fragment_.job().local_offsets();
    for_each_update([&](const ActiveChunk& chunk, unsigned lane, T value, T expected) {
      const auto offset = static_cast<std::int64_t>(base + term_value(index, indices.in<char>(chunk), lane));
      T* word = word_at(object, origin + group_offsets[chunk.index * chunk_lanes + lane], offset);
      return word != nullptr ? std::exchange(*word, updated<Which>(*word, value, expected))
                             : update_irregular<Which>(access_, fragment_, chunk, lane, value, expected);
    });
  }

  void update_all() {
    const MemoryMap& memory = fragment_.job().memory;
    const std::int64_t base = uniform_offset(access_.offset, fragment_);
    if (access_.allocation.is_uniform()) {
      const MappedObject& object = memory[fragment_.uniform<std::uint32_t>(access_.allocation)];
      const bool is_local = object.space == AddressSpace::local;
      if (is_local && access_.offset.index) {
        return update_local(object, *access_.offset.index, base);
      }
      T* word = word_at(object, origin_of(object, fragment_, 0), base);
      if (word != nullptr && !access_.offset.index && (!is_local || fragment_.job().packing.groups_per_batch == 1)) {
        return update_together(*word);
      }
    }
    for_each_update([&](const ActiveChunk& chunk, unsigned lane, T value, T expected) {
      const MappedObject& object = memory[fragment_.column(access_.allocation).template in<std::uint32_t>(chunk)[lane]];
      T* word = word_at(object, origin_of(object, fragment_, chunk.index * chunk_lanes + lane),
                        lane_offset(access_.offset, base, fragment_, chunk, lane));
      return word != nullptr ? update_shared<Which>(*word, value, expected)
                             : update_irregular<Which>(access_, fragment_, chunk, lane, value, expected);
    });
  }

  const Access& access_;
  const Fragment& fragment_;
  const LaneOrder order_;
  bool has_changed_ = false;
};

template <typename T, std::size_t... Operations>
constexpr std::array<StepFunction, sizeof...(Operations)> steps_for(std::index_sequence<Operations...> /*unused*/) {
  return {Updater<static_cast<AtomicOperation>(Operations), T>::run...};
}

}  // namespace

StepFunction atomic_step(Width width, AtomicOperation operation) {
  constexpr std::make_index_sequence<static_cast<std::size_t>(AtomicOperation::count)> operations;
  static constexpr std::array steps{steps_for<std::uint32_t>(operations), steps_for<std::uint64_t>(operations)};
  return steps[static_cast<std::size_t>(width)][static_cast<std::size_t>(operation)];
}

}  // namespace clmimic::sim

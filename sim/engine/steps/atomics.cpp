// Atomics, lane by lane in order.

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
T update_irregular(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane, T value,
                   T expected) {
  T old = 0;
  if (transfer_lane(access, fragment, chunk, lane, reinterpret_cast<char*>(&old), false) && access.writes) {
    T changed = updated<Which>(old, value, expected);
    transfer_lane(access, fragment, chunk, lane, reinterpret_cast<char*>(&changed), true);
  }
  return old;
}

template <AtomicOperation Which, typename T>
const Step* atomic(const Step* step, Fragment& fragment) {
  const Job& job = fragment.job();
  const Access access = job.plan.accesses[step->detail];
  const std::int64_t uniform_part = uniform_offset(access.offset, fragment);
  bool has_changed = false;
  for (const ActiveChunk chunk : fragment.active()) {
    const std::uint32_t* allocations = fragment.column(access.allocation).in<std::uint32_t>(chunk);
    T* results = fragment.column(access.elements[0]).in<T>(chunk);
    const T* values = fragment.column(access.elements[1]).in<T>(chunk);
    const T* expected = fragment.column(access.elements[2]).in<T>(chunk);
    for_each_lane(chunk.mask, [&](unsigned lane) {
      const MappedObject& object = job.memory[allocations[lane]];
      const std::int64_t offset = lane_offset(access.offset, uniform_part, fragment, chunk, lane);
      const bool is_plain =
          object.space != AddressSpace::private_memory && object.allows(offset, sizeof(T), access.writes);
      char* memory = is_plain ? origin_of(object, fragment, chunk.index * chunk_lanes + lane) + offset : nullptr;
      T old = 0;
      if (!is_plain || reinterpret_cast<std::uintptr_t>(memory) % sizeof(T) != 0) [[unlikely]] {
        old = update_irregular<Which>(access, fragment, chunk, lane, values[lane], expected[lane]);
      } else if (T& word = *reinterpret_cast<T*>(memory); object.space == AddressSpace::local) {
        old = std::exchange(word, updated<Which>(word, values[lane], expected[lane]));
      } else {
        old = update_shared<Which>(word, values[lane], expected[lane]);
      }
      has_changed |= updated<Which>(old, values[lane], expected[lane]) != old;
      results[lane] = old;
    });
  }
  fragment.batch().changes += has_changed ? 1 : 0;
  return step + 1;
}

template <typename T, std::size_t... Operations>
constexpr std::array<StepFunction, sizeof...(Operations)> steps_for(std::index_sequence<Operations...> /*unused*/) {
  return {atomic<static_cast<AtomicOperation>(Operations), T>...};
}

}  // namespace

StepFunction atomic_step(Width width, AtomicOperation operation) {
  constexpr std::make_index_sequence<static_cast<std::size_t>(AtomicOperation::count)> operations;
  static constexpr std::array steps{steps_for<std::uint32_t>(operations), steps_for<std::uint64_t>(operations)};
  return steps[static_cast<std::size_t>(width)][static_cast<std::size_t>(operation)];
}

}  // namespace clmimic::sim

// Loads and stores. In memory a lane's elements lie together, and in registers an element's lanes do.

#include "sim/engine/steps/addressing.hpp"
#include "sim/engine/steps/steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/engine/steps/transfers.cpp"
#include <hwy/foreach_target.h>

#include "sim/engine/steps/locator-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clmimic::sim::HWY_NAMESPACE {
namespace {

template <typename Element, std::size_t Count>
class Mover {
 public:
  static const Step* load(const Step* step, Fragment& fragment) {
    Mover(*step, fragment).move<false>();
    return step + 1;
  }

  static const Step* store(const Step* step, Fragment& fragment) {
    Mover(*step, fragment).move<true>();
    return step + 1;
  }

  static const Step* load_uniform(const Step* step, Fragment& fragment) {
    const Mover mover(*step, fragment);
    const Access& access = mover.access_;
    const MappedObject& object = mover.object();
    const std::int64_t offset = uniform_offset(access.offset, fragment);
    const bool is_private = object.space == AddressSpace::private_memory;
    constexpr std::size_t piece = std::min(sizeof(Element), private_word);
    if (!object.allows(offset, bytes, false) || (is_private && offset % piece != 0)) {
      mover.move_irregularly<false>();
    } else if (is_private) {
      // The fragment has only its first lane.
      std::array<char, bytes> own{};
      for (std::size_t done = 0; done < bytes; done += piece) {
        std::memcpy(&own[done], fragment.private_memory({}) + interleaved(object.place + offset + done), piece);
      }
      mover.broadcast(own.data(), {});
    } else {
      mover.broadcast(origin_of(object, fragment, 0) + offset, {});
    }
    return step + 1;
  }

 private:
  using Lane = std::conditional_t<sizeof(Element) == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;
  using Unaligned [[gnu::aligned(1)]] = Element;
  static constexpr std::size_t bytes = sizeof(Element) * Count;
  static constexpr bool is_one_word = Count == 1 && sizeof(Element) == sizeof(Lane);

  struct alignas(64) Staging {
    std::array<char, bytes * chunk_lanes> lanes;
  };

  HWY_INLINE Mover(const Step& step, const Fragment& fragment)
      : fragment_(fragment),
        access_(fragment.job().plan.accesses[step.detail]),
        elements_(columns(std::make_index_sequence<Count>{})) {}

  template <std::size_t... Index>
  HWY_INLINE std::array<Column, Count> columns(std::index_sequence<Index...> /*unused*/) const {
    return {fragment_.column(access_.elements[Index])...};
  }

  HWY_INLINE const MappedObject& object() const {
    return fragment_.job().memory[fragment_.uniform<std::uint32_t>(access_.allocation)];
  }
  HWY_INLINE Lane* lanes_of(std::size_t element, const ActiveChunk& chunk) const {
    return elements_[element].template in<Lane>(chunk);
  }

  HWY_INLINE void unpack(const char* memory, const ActiveChunk& chunk) const {
    const auto* from = reinterpret_cast<const Unaligned*>(memory);
    alignas(64) std::array<std::array<Lane, chunk_lanes>, Count> parted;
#pragma omp simd
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      for (std::size_t element = 0; element < Count; ++element) {
        parted[element][lane] = from[lane * Count + element];
      }
    }
    for (std::size_t element = 0; element < Count; ++element) {
      copy_lanes(lanes_of(element, chunk), parted[element].data(), all_lanes);
    }
  }

  HWY_INLINE void pack(char* memory, const ActiveChunk& chunk) const {
    auto* to = reinterpret_cast<Unaligned*>(memory);
    std::array<const Lane*, Count> parted;
    for (std::size_t element = 0; element < Count; ++element) {
      parted[element] = lanes_of(element, chunk);
    }
#pragma omp simd
    for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
      for (std::size_t element = 0; element < Count; ++element) {
        to[lane * Count + element] = static_cast<Element>(parted[element][lane]);
      }
    }
  }

  HWY_INLINE void broadcast(const char* memory, const ActiveChunk& chunk) const {
    for (std::size_t element = 0; element < Count; ++element) {
      fill_lanes<Lane>(lanes_of(element, chunk), reinterpret_cast<const Unaligned*>(memory)[element]);
    }
  }

  // One lane at a time is as quick as the gather instructions, which many CPUs have in microcode.
  template <bool Writes>
  HWY_INLINE void move_scattered(char* memory, const LaneOffsets& offsets, const ActiveChunk& chunk) const {
    Staging staging;
    char* packed = is_one_word ? reinterpret_cast<char*>(lanes_of(0, chunk)) : staging.lanes.data();
    if (Writes && !is_one_word) {
      pack(packed, chunk);
    }
    const auto move_lane = [&](std::size_t lane) HWY_ATTR {
      std::memcpy(Writes ? memory + offsets[lane] : packed + lane * bytes,
                  Writes ? packed + lane * bytes : memory + offsets[lane], bytes);
    };
    if (chunk.mask == all_lanes) {
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
        move_lane(lane);
      }
    } else {
      for (unsigned rest = chunk.mask; rest != 0; rest &= rest - 1) {
        move_lane(std::countr_zero(rest));
      }
    }
    if (!Writes && !is_one_word) {
      unpack(packed, chunk);
    }
  }

  template <bool Writes>
  HWY_NOINLINE void move_irregularly(const ActiveChunk& chunk) const {
    Staging staging{};
    if (Writes) {
      pack(staging.lanes.data(), chunk);
    }
    transfer_lanes(access_, fragment_, chunk, staging.lanes.data());
    if (!Writes && access_.elements.front().is_uniform()) {
      broadcast(&staging.lanes[std::countr_zero(chunk.mask) * bytes], chunk);
    } else if (!Writes) {
      unpack(staging.lanes.data(), chunk);
    }
  }

  template <bool Writes>
  HWY_INLINE void move_irregularly() const {
    for (const ActiveChunk& chunk : fragment_.active()) {
      move_irregularly<Writes>(chunk);
    }
  }

  // Gives any pattern the offsets that a scattered one has.
  static HWY_INLINE void spell_out(Pattern pattern, LaneOffsets& offsets) {
    if (pattern != Pattern::scattered) {
      const std::uint32_t step = pattern == Pattern::consecutive ? bytes : 0;
      for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
        offsets[lane] = lane * step;
      }
    }
  }

  template <bool Writes>
  HWY_INLINE void move_located(char* memory, Pattern pattern, LaneOffsets& offsets, const ActiveChunk& chunk) const {
    if (!Writes && pattern == Pattern::consecutive) {
      unpack(memory, chunk);
    } else if (!Writes && pattern == Pattern::same) {
      broadcast(memory, chunk);
    } else if (pattern == Pattern::consecutive && chunk.mask == all_lanes) {
      pack(memory, chunk);
    } else if (pattern == Pattern::consecutive && is_one_word && HWY_TARGET <= HWY_AVX2) {
      // Elsewhere Highway would write the other lanes' bytes back, which may be another thread's.
      const Part<Lane> part;
      for (std::size_t first = 0; first < chunk_lanes; first += hn::Lanes(part)) {
        hn::BlendedStore(hn::Load(part, lanes_of(0, chunk) + first), part_of_mask(part, chunk.mask, first), part,
                         reinterpret_cast<Lane*>(memory) + first);
      }
    } else {
      spell_out(pattern, offsets);
      move_scattered<Writes>(memory, offsets, chunk);
    }
  }

  // A function of its own, so that its loop has the CPU's registers to itself.
  template <bool Writes, Pattern Expected>
  HWY_NOINLINE const ActiveChunk* move_run(const Locator& shared, char* origin, const std::uint32_t* group_offsets,
                                           const ActiveChunk* first, const ActiveChunk* end) const {
    const Mover mover = *this;
    const Locator locator = shared;
    return locator.follow<Expected>(first, end, [&](const ActiveChunk& chunk, std::int64_t offset) HWY_ATTR {
      char* memory = origin + offset + group_offsets[chunk.index * chunk_lanes];
      if constexpr (Expected == Pattern::same) {
        mover.broadcast(memory, chunk);
      } else {
        Writes ? mover.pack(memory, chunk) : mover.unpack(memory, chunk);
      }
    });
  }

  template <bool Writes>
  HWY_INLINE void move() const {
    if (!access_.allocation.is_uniform()) {
      return move_irregularly<Writes>();
    }
    const MappedObject& target = object();
    if (target.space == AddressSpace::private_memory) {
      return move_private<Writes>(target);
    }
    static constexpr std::array<std::uint32_t, max_lanes> no_offsets{};
    const Job& job = fragment_.job();
    const bool is_local = target.space == AddressSpace::local;
    const std::uint32_t* group_offsets = is_local ? job.local_offsets() : no_offsets.data();
    const bool mixes_groups = is_local && !job.chunks_hold_one_group;
    char* const origin = origin_of(target, fragment_, 0);
    const Locator locator(access_, fragment_, target);
    const ActiveChunk* const end = std::to_address(fragment_.active().end());
    for (const ActiveChunk* next = fragment_.active().data(); next != end;) {
      const ActiveChunk chunk = *next++;
      const std::uint32_t* of_groups = group_offsets + chunk.index * chunk_lanes;
      alignas(64) LaneOffsets offsets;
      const auto [pattern, offset] = locator.locate(chunk, offsets);
      if (pattern == Pattern::irregular) [[unlikely]] {
        move_irregularly<Writes>(chunk);
        continue;
      }
      if (mixes_groups) {
        spell_out(pattern, offsets);
        for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
          offsets[lane] += of_groups[lane] - *of_groups;
        }
      }
      move_located<Writes>(origin + offset + *of_groups, mixes_groups ? Pattern::scattered : pattern, offsets, chunk);
      if (mixes_groups || next == end || next->mask != all_lanes) {
        continue;
      }
      if (pattern == Pattern::consecutive) {
        next = move_run<Writes, Pattern::consecutive>(locator, origin, group_offsets, next, end);
      } else if (!Writes && pattern == Pattern::same) {
        next = move_run<false, Pattern::same>(locator, origin, group_offsets, next, end);
      }
    }
  }

  // An element of private memory at one offset in all lanes is a row of words, or part of one, or two.
  template <bool Writes>
  static HWY_INLINE void move_row(char* memory, std::uint64_t offset, Lane* lanes, unsigned mask) {
    auto* row = reinterpret_cast<std::uint32_t*>(memory + interleaved(offset - offset % private_word));
    const std::uint32_t shift = sizeof(Element) < private_word ? offset % private_word * 8 : 0;
    constexpr auto field = static_cast<std::uint32_t>(std::numeric_limits<Element>::max());
    for (std::size_t word = 0; word < sizeof(Lane) / private_word; ++word, row += chunk_lanes) {
      alignas(64) std::array<std::uint32_t, chunk_lanes> changed;
#pragma omp simd
      for (std::size_t lane = 0; lane < chunk_lanes; ++lane) {
        if constexpr (Writes) {
          const auto value = static_cast<std::uint32_t>(lanes[lane] >> (32 * word)) & field;
          changed[lane] = (row[lane] & ~(field << shift)) | value << shift;
        } else {
          lanes[lane] = (word == 0 ? 0 : lanes[lane]) | Lane{row[lane] >> shift & field} << (32 * word);
        }
      }
      if constexpr (Writes) {
        copy_lanes(row, changed.data(), mask);
      }
    }
  }

  template <bool Writes>
  HWY_INLINE void move_private_scattered(std::uint32_t start, const LaneOffsets& offsets,
                                         const ActiveChunk& chunk) const {
    constexpr std::size_t piece = std::min(sizeof(Element), private_word);
    char* const memory = fragment_.private_memory(chunk);
    for (std::uint32_t done = 0; done < bytes; done += piece) {
      alignas(64) LaneOffsets places;
      for (std::uint32_t lane = 0; lane < chunk_lanes; ++lane) {
        const std::uint32_t offset = start + done + offsets[lane];
        places[lane] = (offset & ~3U) * std::uint32_t{chunk_lanes} + offset % 4 + lane * 4;
      }
      char* lanes = reinterpret_cast<char*>(lanes_of(done / sizeof(Element), chunk)) + done % sizeof(Element);
      for (unsigned rest = chunk.mask; rest != 0; rest &= rest - 1) {
        const std::size_t lane = std::countr_zero(rest);
        std::uint32_t value = 0;
        std::memcpy(&value, Writes ? lanes + lane * sizeof(Lane) : memory + places[lane], piece);
        std::memcpy(Writes ? memory + places[lane] : lanes + lane * sizeof(Lane), &value,
                    Writes ? piece : private_word);
      }
    }
  }

  template <bool Writes>
  HWY_NOINLINE void move_private(const MappedObject& target) const {
    constexpr std::size_t alignment = std::min(sizeof(Element), private_word);
    const Locator locator(access_, fragment_, target);
    const bool keeps_alignment = !access_.offset.index || access_.offset.index->scale % alignment == 0;
    for (const ActiveChunk chunk : fragment_.active()) {
      alignas(64) LaneOffsets offsets;
      const auto [pattern, offset] = locator.locate(chunk, offsets);
      const std::uint64_t start = target.place + static_cast<std::uint64_t>(offset);
      if (pattern == Pattern::same && start % alignment == 0) {
        for (std::size_t element = 0; element < Count; ++element) {
          move_row<Writes>(fragment_.private_memory(chunk), start + element * sizeof(Element), lanes_of(element, chunk),
                           chunk.mask);
        }
        continue;
      }
      spell_out(pattern, offsets);
      const bool is_aligned =
          keeps_alignment
              ? start % alignment == 0
              : std::ranges::all_of(offsets, [&](std::uint32_t each) { return (start + each) % alignment == 0; });
      if (pattern != Pattern::irregular && is_aligned) {
        move_private_scattered<Writes>(static_cast<std::uint32_t>(start), offsets, chunk);
      } else {
        move_irregularly<Writes>(chunk);
      }
    }
  }

  const Fragment& fragment_;
  const Access& access_;
  std::array<Column, Count> elements_;
};

template <typename Element, std::size_t Count>
constexpr std::array<StepFunction, 3> steps_for{Mover<Element, Count>::load, Mover<Element, Count>::load_uniform,
                                                Mover<Element, Count>::store};

template <typename Element>
constexpr std::array steps_by_count{steps_for<Element, 1>, steps_for<Element, 2>, steps_for<Element, 3>,
                                    steps_for<Element, 4>};

StepFunction find_transfer(Transfer transfer, std::size_t element_bytes, std::size_t elements) {
  static constexpr std::array steps{steps_by_count<std::uint8_t>, steps_by_count<std::uint16_t>,
                                    steps_by_count<std::uint32_t>, steps_by_count<std::uint64_t>};
  return steps[std::countr_zero(element_bytes)][elements - 1][static_cast<std::size_t>(transfer)];
}

}  // namespace
}  // namespace clmimic::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clmimic::sim {

HWY_EXPORT(find_transfer);

StepFunction transfer_step(Transfer transfer, std::size_t element_bytes, std::size_t elements) {
  return HWY_DYNAMIC_DISPATCH(find_transfer)(transfer, element_bytes, elements);
}

}  // namespace clmimic::sim
#endif

// What an access means for one lane. Every quicker way must agree with this, and falls back on it.
#pragma once

#include "sim/engine/fragment.hpp"

namespace clmimic::sim {

constexpr std::size_t private_word = sizeof(std::uint32_t);

// From the start of a chunk's private memory, for lane zero.
constexpr std::uint64_t interleaved(std::uint64_t offset) {
  return offset / private_word * private_word * chunk_lanes + offset % private_word;
}

[[gnu::always_inline]] inline std::uint64_t term_value(const Term& term, const char* lanes, unsigned lane) {
  if (term.kind == Term::Kind::wide) {
    return reinterpret_cast<const std::uint64_t*>(lanes)[lane] * term.scale;
  }
  const std::uint32_t bits = reinterpret_cast<const std::uint32_t*>(lanes)[lane];
  const std::int64_t value =
      term.kind == Term::Kind::signed_narrow ? std::int64_t{static_cast<std::int32_t>(bits)} : bits;
  return static_cast<std::uint64_t>(value) * term.scale;
}

// The offset without its index.
[[gnu::always_inline]] inline std::int64_t uniform_offset(const AddressMode& mode, const Fragment& fragment) {
  std::uint64_t offset = mode.displacement;
  for (const Term& term : std::span(mode.uniform).first(mode.uniform_count)) {
    offset += term_value(term, fragment.frame() + term.slot.offset, 0);
  }
  return static_cast<std::int64_t>(offset);
}

[[gnu::always_inline]] inline std::int64_t lane_offset(const AddressMode& mode, std::int64_t uniform_part,
                                                       const Fragment& fragment, const ActiveChunk& chunk,
                                                       unsigned lane) {
  if (!mode.index) {
    return uniform_part;
  }
  const std::uint64_t varying = term_value(*mode.index, fragment.column(mode.index->slot).in<char>(chunk), lane);
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(uniform_part) + varying);
}

// Where offset zero is for a lane, in anything but private memory.
[[gnu::always_inline]] inline char* origin_of(const MappedObject& object, const Fragment& fragment, std::size_t lane) {
  return object.space == AddressSpace::local
             ? fragment.batch().local_memory + object.place + fragment.job().local_offsets()[lane]
             : object.data;
}

// Reads or writes `bytes`. If any is out of bounds, that is a fault. One with no memory behind it is
// skipped or read as zero.
bool transfer_lane(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, unsigned lane, char* bytes,
                   bool writes);

// The same for each active lane, whose bytes lie one after another.
void transfer_lanes(const Access& access, const Fragment& fragment, const ActiveChunk& chunk, char* bytes);

}  // namespace clmimic::sim

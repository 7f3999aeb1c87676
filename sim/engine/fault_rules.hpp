// Which wrong accesses a device notices. The engine finds and reports them all either way, and carries on.
#pragma once

#include <array>
#include <cstdint>

#include "sim/program/address_space.hpp"

namespace clmimic::sim {

struct FaultRules {
  struct InSpace {
    // How many bytes outside an object an access may reach unnoticed.
    std::uint64_t before = UINT64_MAX;
    std::uint64_t past = UINT64_MAX;
    bool needs_alignment = false;
    // Whether only the low 32 bits of an offset count.
    bool has_narrow_addresses = false;
  };

  // Null is the only pointer in the generic space.
  [[nodiscard]] const InSpace& in(AddressSpace space) const { return spaces.at(static_cast<std::size_t>(space)); }
  [[nodiscard]] InSpace& in(AddressSpace space) { return spaces.at(static_cast<std::size_t>(space)); }

  std::array<InSpace, static_cast<std::size_t>(AddressSpace::generic) + 1> spaces{};
  // A type with less alignment than the least needs none, and one with more than the greatest needs only that.
  std::uint32_t least_alignment = 0;
  std::uint32_t greatest_alignment = 0;
  bool notices_null = false;
  bool notices_constant_writes = false;
};

}  // namespace clmimic::sim

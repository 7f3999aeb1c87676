// Random numbers that are the same on every machine, which the standard library's distributions are not.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace clmimic::sim {

// SplitMix64.
class Dice {
 public:
  constexpr explicit Dice(std::uint64_t state = 0) : state_(state) {}

  constexpr std::uint64_t roll() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31U;
  }

  // `limit` is not zero.
  template <typename Number>
  constexpr Number below(Number limit) {
    return static_cast<Number>(static_cast<__uint128_t>(roll()) * limit >> 64U);
  }
  constexpr bool one_in(std::uint64_t count) { return below(count) == 0; }

  // Other dice for each key. Rolling those leaves these as they are.
  [[nodiscard]] constexpr Dice for_key(std::uint64_t key) const { return Dice(Dice(Dice(*this).roll() ^ key).roll()); }

  template <typename Element>
  void shuffle(std::vector<Element>& elements) {
    for (std::size_t left = elements.size(); left > 1; --left) {
      std::swap(elements[left - 1], elements[below(left)]);
    }
  }

  // Leaves the numbers below `count` in any order.
  void deal(std::vector<std::uint32_t>& numbers, std::size_t count) {
    numbers.resize(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    shuffle(numbers);
  }

 private:
  std::uint64_t state_;
};

}  // namespace clmimic::sim

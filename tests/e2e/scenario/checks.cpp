// Input data, and the checks that scenarios make on what comes back.

#include <cstdio>
#include <cstdlib>
#include <random>

#include "scenario.hpp"

namespace scenario {

void fail(std::string_view reason) {
  std::printf("FAILED: %s\n", std::string(reason).c_str());
  std::exit(EXIT_FAILURE);
}

void expect(bool condition, std::string_view claim) {
  if (!condition) {
    fail("expected that " + std::string(claim));
  }
}

void skip_unless(bool available, std::string_view feature) {
  if (!available) {
    std::printf("skipped: no %s\n", std::string(feature).c_str());
    std::exit(EXIT_SUCCESS);
  }
}

Words random_words(std::uint32_t seed, std::size_t count) {
  std::mt19937 random(seed);
  Words words(count);
  for (std::uint32_t& word : words) {
    word = static_cast<std::uint32_t>(random());
  }
  return words;
}

void flip_byte(void* data, std::size_t offset) { static_cast<unsigned char*>(data)[offset] ^= 1U; }

Words input_changed_by(std::string_view name) {
  Words words = random_words(1);
  if (varied(name)) {
    flip_byte(words.data(), 17);
  }
  return words;
}

void print_checksum(std::string_view label, const Words& words) {
  unsigned long long checksum = 0xcbf29ce484222325;
  for (const std::uint32_t word : words) {
    checksum = (checksum ^ word) * 0x100000001b3;
  }
  std::printf("%s: %016llx\n", std::string(label).c_str(), checksum);
}

void verify(std::string_view label, const Words& actual, const Words& expected) {
  print_checksum(label, actual);
  expect(actual == expected, "'" + std::string(label) + "' is what the host computes");
}

}  // namespace scenario

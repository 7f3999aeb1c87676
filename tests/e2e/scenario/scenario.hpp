// A scenario is a small OpenCL program that checks its own results and prints their checksums.
//
// It is valid on any conforming driver, and prints the same on every run on one driver, except for lines that start
// with "measured". A variation makes it behave a little differently, as an edited program would.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace scenario {

enum class Kind {
  ordinary,  // Succeeds on any driver, and replays. `scenario --list` names it.
  special,   // Fails on purpose, needs the mock driver or a variation, or cannot be recorded.
};

struct Scenario {
  std::string_view name;
  void (*run)();
  Kind kind = Kind::ordinary;
};

// Each topic's file defines one of these.
struct Registration {
  Registration(std::initializer_list<Scenario> scenarios);
};

// A variation that nothing asks about is an error, so that a misspelt one cannot pass a test.
bool varied(std::string_view name);
const std::string& variation();

[[noreturn]] void fail(std::string_view reason);
void expect(bool condition, std::string_view claim);

// Ends the scenario successfully, with a printed line, unless the device has `feature`.
void skip_unless(bool available, std::string_view feature);

using Words = std::vector<std::uint32_t>;

// Most buffers hold this many words. One size keeps down the variants of a kernel that PoCL compiles.
inline constexpr std::size_t word_count = 256;
inline constexpr std::size_t word_size = sizeof(std::uint32_t);
inline constexpr std::size_t byte_count = word_count * word_size;

Words random_words(std::uint32_t seed, std::size_t count = word_count);
void flip_byte(void* data, std::size_t offset);

// Random words, of which byte 17 differs under the variation `name`.
Words input_changed_by(std::string_view name);

void print_checksum(std::string_view label, const Words& words);
void verify(std::string_view label, const Words& actual, const Words& expected);

}  // namespace scenario

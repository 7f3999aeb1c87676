// Seeded choices, weighted towards the values at which code goes wrong.
#pragma once

#include <random>

#include "icd/bytes.hpp"
#include "icd/opencl.hpp"
#include "tests/fuzz/mutation.hpp"

namespace clmimic::fuzzing {

class Dice {
 public:
  Dice(unsigned seed, ByteMutator mutate_bytes) : random_(seed), mutate_bytes_(std::move(mutate_bytes)) {}

  std::size_t below(std::size_t end) { return end == 0 ? 0 : random_() % end; }
  bool one_in(std::size_t times) { return below(times) == 0; }
  auto& among(auto& choices) { return choices[below(std::size(choices))]; }

  // In place of `old`. It may be a value from elsewhere in the trace, such as a handle.
  Word number(Word old) {
    switch (below(8)) {
      case 0:
        return below(5);
      case 1:
        return old + below(33) - 16;
      case 2:
        return (Word{1} << below(64)) - below(2);
      case 3:
        return Word{0} - below(4096);
      case 4:
        return old ^ Word { 1 } << below(64);
      case 5:
        return old * below(5) / 2;
      default:
        return seen.empty() ? 0 : among(seen);
    }
  }

  template <typename Integer>
  void change(Integer& value) {
    value = static_cast<Integer>(number(static_cast<Word>(value)));
  }

  void change(std::string& bytes) {
    static constexpr auto phrases = std::to_array<std::string_view>({"\x1b[2J",
                                                                     "\xc2\x9b",
                                                                     "\xff",
                                                                     "\r",
                                                                     "\"",
                                                                     "\\",
                                                                     "*/",
                                                                     "/*",
                                                                     "?\?/\n",
                                                                     "%n{}",
                                                                     "../../escaped",
                                                                     "/tmp/",
                                                                     " -I /",
                                                                     " -D'A=1 @x'",
                                                                     "\n#include \"a.h\"\n",
                                                                     "\n#include H\n",
                                                                     "\n#define H(x) #x H(x) ## x\n",
                                                                     "\n#pragma once\n",
                                                                     "\n#if 0\n",
                                                                     "\n#else\n",
                                                                     "\n#endif\n",
                                                                     "\n#line 4294967295 \"\n",
                                                                     "typedef struct { char c[1 << 30]; long l; } T;",
                                                                     "kernel void k(global T* t) {",
                                                                     "))",
                                                                     "[0]"});
    const std::size_t place = below(bytes.size() + 1);
    if (mutate_bytes_ && one_in(2)) {
      mutate_bytes_(bytes);
    } else if (bytes.size() >= sizeof(Word) && one_in(2)) {
      const std::size_t index = below(bytes.size() / sizeof(Word));
      const Word word = number(load<Word>(bytes, index));
      bytes.replace(index * sizeof(Word), sizeof(Word), bytes_of(word));
    } else if (one_in(2)) {
      bytes.insert(place, among(phrases));
    } else if (one_in(2)) {
      bytes.erase(place, one_in(2) ? below(16) : bytes.size());
    } else if (place < bytes.size()) {
      bytes[place] = static_cast<char>(below(256));
    } else {
      bytes += bytes.substr(0, below(64));
    }
  }

  std::vector<Word> seen;

 private:
  std::mt19937_64 random_;
  ByteMutator mutate_bytes_;
};

}  // namespace clmimic::fuzzing

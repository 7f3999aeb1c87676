// The harness as libFuzzer sees it. Every input is a trace file, so any command can be tried on one that it saves.

#include <fcntl.h>

#include <cstdio>
#include <fstream>

#include "tests/fuzz/exercise.hpp"
#include "tests/fuzz/frames.hpp"
#include "tests/fuzz/mutation.hpp"

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using namespace clmimic;
using namespace clmimic::fuzzing;

std::string_view text_at(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

void mutate_bytes(std::string& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
}

std::size_t put(const std::string& bytes, std::uint8_t* data, std::size_t room) {
  return bytes.copy(reinterpret_cast<char*>(data), room);
}

}  // namespace

// `--seeds DIRECTORY TRACE...` writes the seeds that are made from those traces, and ends.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::vector<std::string> arguments(*words, *words + *count);
  if (arguments.size() < 3 || arguments[1] != "--seeds") {
    return 0;
  }
  for (std::size_t index = 3; index < arguments.size(); ++index) {
    const std::string seed = shortened(contents_of(File(arguments[index], O_RDONLY)));
    std::ofstream(std::filesystem::path(arguments[2]) / std::filesystem::path(arguments[index]).filename())
        << (index % 8 == 0 ? indexed(seed) : seed);
  }
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Exerciser exerciser;
  // Diff goes deepest into traces that are nearly the same. This one depends on the input alone, so a fault repeats.
  const std::string_view trace = text_at(data, size);
  const std::string fault = exerciser.run(trace, mutate(trace, "", checksum_of(trace)));
  if (!fault.empty()) {
    // libFuzzer may have closed standard error.
    std::printf("FAULT: %s\n", fault.c_str());
    std::ignore = std::fflush(stdout);
    std::abort();
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  return put(mutate(text_at(data, size), "", seed, mutate_bytes), data, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size, const std::uint8_t* donor,
                                                 std::size_t donor_size, std::uint8_t* out, std::size_t room,
                                                 unsigned seed) {
  return put(mutate(text_at(data, size), text_at(donor, donor_size), seed), out, room);
}
// NOLINTEND(readability-identifier-naming)

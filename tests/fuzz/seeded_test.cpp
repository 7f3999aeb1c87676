// The fuzzer's harness for a few seconds, with no engine and the same mutations every time.

#include "tests/e2e/harness/assertions.hpp"
#include "tests/fuzz/exercise.hpp"
#include "tests/fuzz/mutation.hpp"

namespace clmimic::fuzzing {
namespace {

void expect_no_fault(const std::vector<std::string>& seeds, unsigned rounds) {
  const Exerciser exerciser;
  std::string trace;
  for (unsigned round = 0; round < rounds; ++round) {
    // Changes pile up for a few rounds.
    const std::string& seed = seeds[round / 4 % seeds.size()];
    const std::string_view donor = round % 3 == 0 ? seeds[round % seeds.size()] : std::string_view();
    trace = mutate(round % 4 == 0 ? seed : trace, donor, round);
    ASSERT_EQ(exerciser.run(trace, seed), "") << "in round " << round;
  }
}

TEST(SeededFuzzing, FindsNothingFromTheCorpus) {
  std::vector<std::string> seeds;
  for (const char* name : {"blur", "histogram", "pipeline", "saxpy"}) {
    seeds.push_back(shortened(e2e::read_file(std::string(e2e::paths::corpus) + "/" + name + ".trace")));
  }
  seeds.push_back(indexed(seeds.front()));
  expect_no_fault(seeds, 120);
}

}  // namespace
}  // namespace clmimic::fuzzing

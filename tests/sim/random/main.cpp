// Compares the simulator with other drivers on random kernels.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>

#include "tests/sim/random/draft.hpp"
#include "tests/sim/random/driver.hpp"

namespace random_kernels {
namespace {

constexpr const char* usage = R"(usage: random-kernels FIRST_SEED COUNT [--print | --shrink] [DRIVER]...

Runs each seed's kernel on the simulator and on the first DRIVER, an .icd file or a library. Drivers have faults of
their own, so where the two differ the other DRIVERs are asked, and all of them again without optimisation. A kernel
passes if any agrees. By default the drivers are PoCL, and Oclgrind if the build found it.

  --print   print the kernels, and run nothing
  --shrink  simplify each failing kernel before printing it; quickest with Oclgrind first
)";

constexpr std::size_t kernels_in_a_program = 16;

const Driver simulator{CLMIMIC_TEST_SIMULATOR, ""};

Outcome run_alone(const Driver& driver, const RandomKernel& kernel) { return run_kernels(driver, {&kernel, 1}); }

bool agree(const Outcome& simulated, const Outcome& reference, std::size_t index = 0) {
  return simulated.failure.empty() && !simulated.results[index].empty() &&
         simulated.results[index] == reference.results[index];
}

void print_kernel(const RandomKernel& kernel) {
  const auto sizes = [&](const std::array<std::size_t, 3>& values) {
    std::string text = std::to_string(values[0]);
    for (unsigned axis = 1; axis < kernel.dimensions; ++axis) {
      text += "x" + std::to_string(values[axis]);
    }
    return text;
  };
  std::printf("// global size %s, local size %s, offset %s, first = %u, second = %u\n%s\n",
              sizes(kernel.global_size).c_str(), sizes(kernel.local_size).c_str(), sizes(kernel.offset).c_str(),
              kernel.numbers[0], kernel.numbers[1], source_of(kernel.draft).c_str());
}

void print_difference(const RandomKernel& kernel, const Outcome& simulated, const Outcome& reference) {
  if (!simulated.failure.empty()) {
    std::printf("the simulator ended with: %s\n%s", simulated.failure.c_str(), simulated.log.c_str());
    return;
  }
  const std::vector<std::uint32_t>& actual = simulated.results[0];
  const auto [got, expected] = std::ranges::mismatch(actual, reference.results[0]);
  if (got != actual.end()) {
    const auto index = static_cast<std::size_t>(got - actual.begin());
    const std::size_t buffer_words = own_words * kernel.work_items();
    const std::size_t buffer = std::min<std::size_t>(index / buffer_words, 2);
    std::printf("%s[%zu] is %#x and should be %#x\n", std::array{"rows", "columns", "counters"}[buffer],
                index - buffer * buffer_words, *got, *expected);
  }
}

RandomKernel shrunk(RandomKernel kernel, const Driver& reference, const std::string& failure) {
  kernel.draft = shrink(kernel.draft, [&](const std::string& draft) {
    RandomKernel candidate = kernel;
    candidate.draft = draft;
    const Outcome simulated = run_alone(simulator, candidate);
    if (simulated.failure != failure) {
      return false;
    }
    const Outcome expected = run_alone(reference, candidate);
    return expected.failure.empty() && !agree(simulated, expected);
  });
  return kernel;
}

struct Tally {
  std::size_t passed = 0;
  std::size_t failed = 0;
  // No other driver ran them. PoCL crashes on some kernels with barriers.
  std::size_t undecided = 0;
};

// Looks closely at a kernel that did not pass among others, and says why if it still does not.
void judge_alone(RandomKernel kernel, const std::vector<Driver>& references, bool shrinks, Tally& tally) {
  const Outcome simulated = run_alone(simulator, kernel);
  // The first driver to give each result, and how many did.
  std::map<std::vector<std::uint32_t>, std::pair<const Driver*, int>> votes;
  std::string complaints;
  for (const Driver& reference : references) {
    const Outcome expected = run_alone(reference, kernel);
    if (agree(simulated, expected)) {
      ++tally.passed;
      return;
    }
    if (!expected.failure.empty()) {
      complaints += reference.path + ": " + expected.failure + "\n" + expected.log;
      continue;
    }
    ++votes.try_emplace(expected.results[0], &reference, 0).first->second.second;
    if (!simulated.failure.empty()) {
      break;
    }
  }
  if (votes.empty()) {
    ++(simulated.failure.empty() ? tally.undecided : tally.failed);
    std::printf("no other driver ran %s\n%s%s\n%s", kernel.name().c_str(), complaints.c_str(),
                simulated.failure.c_str(), simulated.log.c_str());
    return;
  }
  ++tally.failed;
  const Driver& reference =
      *std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second.second; })->second.first;
  if (shrinks) {
    kernel = shrunk(kernel, reference, simulated.failure);
  }
  std::printf("FAILED %s against %s%s: ", kernel.name().c_str(), reference.path.c_str(),
              votes.size() > 1 ? " (the other drivers also differ among themselves)" : "");
  print_difference(kernel, run_alone(simulator, kernel), run_alone(reference, kernel));
  print_kernel(kernel);
}

// Goes on with a new program after each kernel that ends the driver's process.
Outcome run_past_crashes(const Driver& driver, std::span<const RandomKernel> kernels) {
  Outcome whole;
  while (whole.results.size() < kernels.size()) {
    const Outcome part = run_kernels(driver, kernels.subspan(whole.results.size()));
    for (const std::vector<std::uint32_t>& result : part.results) {
      whole.results.push_back(result);
      if (result.empty()) {
        break;
      }
    }
  }
  return whole;
}

void judge(std::span<const RandomKernel> kernels, const std::vector<Driver>& references, bool shrinks, Tally& tally) {
  const std::size_t failed_before = tally.failed;
  const Outcome simulated = run_kernels(simulator, kernels);
  const Outcome expected = simulated.failure.empty() ? run_past_crashes(references[0], kernels) : Outcome();
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (agree(simulated, expected, index)) {
      ++tally.passed;
    } else {
      judge_alone(kernels[index], references, shrinks, tally);
    }
  }
  if (tally.failed == failed_before && !simulated.failure.empty()) {
    std::printf("FAILED only when they share a program: %s\n%s", simulated.failure.c_str(), simulated.log.c_str());
    ++tally.failed;
  }
}

std::vector<Driver> references_among(std::vector<std::string> paths) {
  if (paths.empty()) {
    paths = {CLMIMIC_REFERENCE_DRIVERS};
  }
  std::vector<Driver> references;
  for (const char* options : {"", "-cl-opt-disable"}) {
    for (const std::string& path : paths) {
      references.push_back({path, options});
    }
  }
  return references;
}

std::optional<std::uint64_t> number_in(const std::string& text) {
  const bool is_number = !text.empty() && text.size() < 19 && text.find_first_not_of("0123456789") == std::string::npos;
  return is_number ? std::optional(std::stoull(text)) : std::nullopt;
}

int run(std::vector<std::string> arguments) {
  const bool only_prints = std::erase(arguments, "--print") != 0;
  const bool shrinks = std::erase(arguments, "--shrink") != 0;
  const auto is_option = [](const std::string& argument) { return argument.starts_with('-'); };
  if (arguments.size() < 2 || !number_in(arguments[0]) || !number_in(arguments[1]) ||
      std::ranges::any_of(arguments, is_option)) {
    std::fputs(usage, stderr);
    return 2;
  }
  const std::uint64_t first = *number_in(arguments[0]);
  const std::uint64_t end = first + *number_in(arguments[1]);
  if (only_prints) {
    std::printf("%s\n", std::string(prelude()).c_str());
    for (std::uint64_t seed = first; seed < end; ++seed) {
      print_kernel(generate_kernel(seed));
    }
    return EXIT_SUCCESS;
  }

  setenv("POCL_CACHE_DIR", CLMIMIC_TEST_CACHE "-pocl", 0);
  setenv("CLMIMIC_CACHE_DIR", CLMIMIC_TEST_CACHE, 0);
  const std::vector<Driver> references = references_among({arguments.begin() + 2, arguments.end()});
  Tally tally;
  for (std::uint64_t seed = first; seed < end;) {
    std::vector<RandomKernel> kernels;
    for (; seed < end && kernels.size() < kernels_in_a_program; ++seed) {
      kernels.push_back(generate_kernel(seed));
    }
    judge(kernels, references, shrinks, tally);
  }
  std::printf("%zu passed, %zu failed, %zu undecided\n", tally.passed, tally.failed, tally.undecided);
  return tally.failed == 0 && tally.undecided <= tally.passed / 8 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace random_kernels

int main(int argc, char** argv) { return random_kernels::run({argv + 1, argv + argc}); }

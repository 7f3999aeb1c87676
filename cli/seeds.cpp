#include "cli/seeds.hpp"

#include <list>

#include "cli/batch/batch.hpp"
#include "cli/batch/junit_file.hpp"
#include "cli/batch/text.hpp"
#include "cli/fault_watch.hpp"
#include "icd/numbers.hpp"
#include "icd/progress.hpp"

namespace clmimic {
namespace {

constexpr std::string_view range_mark = "..";

// The seeds of one shard.
class Seeds {
 public:
  Seeds(std::string_view text, const Shard& shard) : step_(shard.count()) {
    const std::size_t mark = text.find(range_mark);
    const std::optional first = number_in<std::uint64_t>(text.substr(0, mark));
    const std::optional last =
        mark == std::string_view::npos ? first : number_in<std::uint64_t>(text.substr(mark + range_mark.size()));
    if (!first || !last || *last < *first) {
      throw Failure(
          fmt::format("the seeds are '{}', and must be a range from low to high, as in 1..100", printable(text)));
    }
    last_ = *last;
    next_ = shard.first() <= last_ - *first ? std::optional(*first + shard.first()) : std::nullopt;
  }

  [[nodiscard]] std::uint64_t count_left() const { return next_ ? (last_ - *next_) / step_ + 1 : 0; }

  std::optional<std::uint64_t> take() {
    return std::exchange(next_, next_ && last_ - *next_ >= step_ ? std::optional(*next_ + step_) : std::nullopt);
  }

 private:
  std::optional<std::uint64_t> next_;
  std::uint64_t last_ = 0;
  std::uint64_t step_;
};

struct SeedRun : Run {
  explicit SeedRun(std::uint64_t number) : seed(number) { settings = {{settings::seed, std::to_string(seed)}}; }

  // The run to show is the first that failed, or else the first.
  [[nodiscard]] auto rank() const { return std::pair(has_passed() || stop == Stop::interrupt, seed); }

  std::uint64_t seed;
};

class Search {
 public:
  Search(const RunOptions& options, Seeds seeds)
      : options_(options),
        seeds_(seeds),
        junit_(options.batch.junit, "seeds", options.program),
        progress_("running seeds", seeds.count_left()) {}

  Run* next() {
    // A report should have every seed.
    const std::optional seed = failures_ == 0 || junit_.is_wanted() ? seeds_.take() : std::nullopt;
    return seed ? &runs_.emplace_back(*seed) : nullptr;
  }

  void done(const SeedRun& run) {
    progress_.advance();
    failures_ += run.rank().first ? 0 : 1;
    junit_.add(run.seed, fmt::format("seed {}", run.seed), run, run.has_passed() ? "" : repetition(run) + "\n");
    const SeedRun* dropped = shown_ == nullptr || run.rank() < shown_->rank() ? std::exchange(shown_, &run) : &run;
    runs_.remove_if([&](const SeedRun& each) { return &each == dropped; });
  }

  int conclude() {
    progress_.clear();
    junit_.write();
    if (shown_ == nullptr) {
      return 0;
    }
    print(shown_->out.text());
    std::ignore = std::fwrite(shown_->err.text().data(), 1, shown_->err.text().size(), stderr);
    if (failures_ == 0) {
      return 0;
    }
    report(fmt::format("seed {} is the first that fails ({}{}){}\n  {}", shown_->seed,
                       shown_->stop == Run::Stop::none ? "status " : "", shown_->status_text(),
                       junit_.is_wanted() ? fmt::format(", of {} in all", failures_) : "", repetition(*shown_)));
    return shown_->stop == Run::Stop::none ? shown_->status : exit_finding;
  }

 private:
  [[nodiscard]] std::string repetition(const SeedRun& run) const {
    SimulatorOptions simulator = options_.simulator;
    simulator.seed = std::to_string(run.seed);
    return "repeat: " + run_command_text(simulator.words(options_.profile), options_.program);
  }

  const RunOptions& options_;
  Seeds seeds_;
  JunitFile junit_;
  Progress progress_;
  // Those under way, and the one to show.
  std::list<SeedRun> runs_;
  const SeedRun* shown_ = nullptr;
  std::uint64_t failures_ = 0;
};

}  // namespace

bool asks_for_seeds(const RunOptions& options) {
  // A CI job may have exported the variables for its sweeps.
  const auto is_meant = [&](const Setting& setting, const std::string& value) {
    return !value.empty() && (!options.simulator.seed.empty() || value != setting.value());
  };
  return options.simulator.seed.find(range_mark) != std::string::npos ||
         is_meant(settings::shard, options.batch.shard) || is_meant(settings::junit, options.batch.junit);
}

int run_seeds(RunOptions options) {
  if (options.simulator.seed.empty()) {
    throw Failure("'run' takes --shard and --junit only with --seed; --report writes the findings of a single run");
  }
  Batch batch(options.program, options.batch.jobs);
  const Seeds seeds(std::exchange(options.simulator.seed, ""), Shard(options.batch.shard));
  if (!options.simulator.apply(options.profile)) {
    return exit_failure;
  }
  const FaultWatch faults;
  Search search(options, seeds);
  batch.carry_out([&] { return search.next(); }, [&](Run& run) { search.done(static_cast<SeedRun&>(run)); },
                  Seconds(options.time_limit));
  const int status = search.conclude();
  faults.report_unfired();
  return batch.interrupt() != 0 ? 128 + batch.interrupt() : status;
}

}  // namespace clmimic

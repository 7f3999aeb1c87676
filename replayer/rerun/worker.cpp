#include "replayer/rerun/worker.hpp"

#include <unistd.h>

#include "icd/report.hpp"
#include "replayer/rerun/issuer.hpp"
#include "replayer/rerun/results.hpp"

namespace clmimic::rerun {
namespace {

using Course = Judge::Course;

class Worker {
 public:
  explicit Worker(const Job& job)
      : job_(job), script_(job.trace, job.process, script_options(job, job.options.compares_data)) {}

  // True if it has done all that the program did, up to its exit.
  bool run() {
    Course course = Course::go_on;
    while (const script::Step* step = course == Course::stop ? nullptr : script_.next()) {
      course = std::visit([this](const auto& each) { return take(each); }, *step);
      // A launch that met the work limit has no results to compare, and the next may take as long.
      course = job_.simulator.has_failure ? Course::stop : course;
      if (course == Course::wind_down) {
        script_.cut_short();
      }
      job_.board.calls_read.store(script_.calls_read(), std::memory_order_relaxed);
    }
    judge_.conclude();
    return course != Course::stop && script_.ends_in_exit();
  }

  void end_twins() { results_.reset(); }

 private:
  Course take(const script::Find& step) {
    // Most processes of a large recording never get so far.
    if (job_.options.compares_data && !results_) {
      results_.emplace(job_);
    }
    if (const std::string name = issuer_.find(step);
        !name.empty() && job_.options.target != RerunOptions::Target::recorded_device) {
      job_.note(fmt::format("{} stands in for '{}'", name, printable(step.name)));
    }
    return Course::go_on;
  }

  Course take(const script::Issue& step) {
    if (!step.dropped_options.empty()) {
      job_.note(fmt::format("these build options were left out, as a trace may not set them: {}",
                            fmt::join(step.dropped_options, " ")));
    }
    const cl_int status = issuer_.issue(step);
    return judge_.hear_call(step, status, issuer_.failed_build_log());
  }

  Course take(const script::Expect& step) {
    const std::uint64_t index = expects_++;
    if (judge_.wants_results() && results_) {
      if (const auto lines = results_->compare(step, index, issuer_.result(step, scratch_)); !lines.empty()) {
        judge_.hear_difference(step.serial, lines);
      }
    }
    return Course::go_on;
  }

  Course take(const script::ExpectStatus& step) { return judge_.hear_command(step, issuer_.status_of(step.event)); }

  Course take(const script::Put& step) {
    if (step.blob.is_dropped() && !std::exchange(has_met_dropped_data_, true)) {
      job_.note("this trace's data was dropped, so zeros take its place");
    }
    issuer_.put(step);
    return Course::go_on;
  }

  Course take(const script::Allocate& step) {
    issuer_.allocate(step);
    return Course::go_on;
  }

  Course take(const script::Forget& step) {
    issuer_.forget(step);
    return Course::go_on;
  }

  const Job& job_;
  script::Script script_;
  Issuer issuer_{job_, std::nullopt};
  Judge judge_{job_};
  std::optional<Results> results_;
  std::uint64_t expects_ = 0;
  bool has_met_dropped_data_ = false;
  std::string scratch_;
};

}  // namespace

script::ScriptOptions script_options(const Job& job, bool describes_results) {
  return {.issues_telling_queries = job.options.target != RerunOptions::Target::real_device,
          .describes_results = describes_results,
          .seal = [&job](script::ProgramPlace program, const RecordedBuild& build) {
            return job.options.edits.seal(program, build);
          }};
}

void work(const Job& job) {
  // It is never destroyed, since the driver may go on using its memory.
  Worker worker(job);
  bool is_whole = false;
  try {
    is_whole = worker.run();
  } catch (const std::exception& failure) {
    if (!job.simulator.has_failure) {
      report(failure.what());
    }
    job.board.has_failure = true;
  }
  worker.end_twins();
  job.board.has_ended = true;
  std::ignore = std::fflush(nullptr);
  // The simulator's exit handlers report what has been left undone, which is fair only if the program left it so.
  if (is_whole && job.options.target != RerunOptions::Target::real_device) {
    std::exit(0);
  }
  _exit(0);
}

}  // namespace clmimic::rerun

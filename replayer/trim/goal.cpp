#include "replayer/trim/goal.hpp"

#include "icd/report.hpp"
#include "replayer/inspect/filter.hpp"
#include "traces/call_text.hpp"

namespace clmimic::trim {
namespace {

bool is_lack_of_memory(const FirstFailure& failure) {
  const bool is_creation = spec_of(failure.call).kind == CallKind::create;
  return failure.status == CL_MEM_OBJECT_ALLOCATION_FAILURE || failure.status == CL_OUT_OF_HOST_MEMORY ||
         (failure.status == CL_OUT_OF_RESOURCES && is_creation);
}

Goal goal_for(const FirstFailure& failure) {
  Goal goal;
  goal.process = failure.process;
  goal.calls = {failure.serial, failure.last_serial()};
  goal.failed_allocation = is_lack_of_memory(failure) ? std::optional(failure.serial) : std::nullopt;
  goal.has_failure = true;
  return goal;
}

// Those that may have caused it, the oldest first.
std::vector<LaunchName> suspects_of(const std::optional<FirstFailure>& failure, const std::string& kernel) {
  std::vector<LaunchName> suspects = failure ? failure->in_flight.latest : std::vector<LaunchName>();
  if (failure && failure->kernel.number != 0) {
    suspects.insert(suspects.begin(), failure->kernel);
  }
  std::erase_if(suspects, [&](const LaunchName& launch) { return launch.kernel != kernel; });
  return suspects;
}

// Its process and its call.
std::pair<std::uint32_t, Serial> find_launch(const Trace& trace, const std::string& kernel, std::uint64_t number) {
  Progress progress("looking for the launch", count_calls(trace));
  std::uint64_t seen = 0;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    CallReader reader(trace, process);
    ObjectNames names;
    while (const RecordedCall* recorded = reader.next()) {
      progress.advance();
      names.add(*recorded);
      if (names.launch_number() != 0 && !recorded->inherited &&
          names.find_kernel(recorded->call.value("kernel"))->name == kernel && ++seen == number) {
        return {process, recorded->serial};
      }
    }
  }
  throw Failure(fmt::format("kernel '{}' was launched {}", printable(kernel), counted(seen, "time")));
}

}  // namespace

Goal first_failure_goal(const Trace& trace, const Survey& survey) {
  const std::optional<FirstFailure>& failure = survey.summary.first_failure;
  if (!failure || failure->rank == FailureRank::query) {
    throw Failure(
        fmt::format("no call {}failed in '{}'; --keep KERNEL[@N] keeps one launch, such as one that `clmimic "
                    "rerun` or `clmimic diff` names",
                    failure ? "but a query " : "", printable(trace.file().path())));
  }
  Goal goal = goal_for(*failure);
  const InFlight& in_flight = failure->in_flight;
  if (in_flight.count > in_flight.latest.size()) {
    goal.launches = {in_flight.since, failure->last_serial() - in_flight.since};
  }
  for (const LaunchName& launch : in_flight.latest) {
    goal.calls.insert(launch.serial);
  }
  goal.description = fmt::format("the first failure, {} at {}", spec_of(failure->call).name,
                                 call_label(trace, failure->process, failure->serial));
  return goal;
}

Goal launch_goal(const Trace& trace, const Survey& survey, const std::string& choice) {
  inspect::FilterOptions options;
  options.kernel = choice;
  const inspect::Filter filter = inspect::Filter::parse(options, survey);
  const std::string& kernel = *filter.kernel;
  const std::optional<FirstFailure>& failure = survey.summary.first_failure;
  const std::vector<LaunchName> suspects = suspects_of(failure, kernel);
  const std::uint64_t usual = suspects.empty() ? 1 : suspects.front().number;
  const std::uint64_t number = filter.launch != 0 ? filter.launch : usual;
  const auto [process, serial] = find_launch(trace, kernel, number);

  const bool is_suspect = std::ranges::count(suspects, number, &LaunchName::number) != 0;
  Goal goal = is_suspect && failure->process == process ? goal_for(*failure) : Goal();
  // Another launch that failed along with this one is not asked for.
  if (goal.has_failure && failure->kernel.number != 0) {
    goal.calls.erase(failure->serial);
  }
  goal.process = process;
  goal.calls.insert(serial);
  goal.watched_launch = serial;
  goal.description =
      fmt::format("the launch {}@{} at {}", printable(kernel), number, call_label(trace, process, serial));
  return goal;
}

std::vector<Goal> binary_goals(const Trace& trace, std::set<Digest> binaries) {
  std::vector<Goal> goals;
  for (std::uint32_t process = 0; process < trace.processes().size() && !binaries.empty(); ++process) {
    Goal goal;
    goal.process = process;
    CallReader reader(trace, process);
    while (const RecordedCall* recorded = reader.next()) {
      for (const Data& data : recorded->data) {
        if (recorded->call.id() == CallId::clGetProgramInfo && binaries.erase(data.blob.digest()) != 0) {
          goal.calls.insert(recorded->serial);
        }
      }
    }
    if (!goal.calls.empty()) {
      goals.push_back(std::move(goal));
    }
  }
  return goals;
}

}  // namespace clmimic::trim

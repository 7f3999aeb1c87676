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

struct FoundLaunch {
  std::uint32_t process;
  LaunchName name;
};

// Launches are numbered through the whole trace.
template <typename Test>
std::optional<FoundLaunch> find_launch(const Trace& trace, const Test& is_wanted) {
  Progress progress("looking for the launch", count_calls(trace));
  LaunchTotals seen;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    CallReader reader(trace, process);
    ObjectNames names;
    while (const RecordedCall* recorded = reader.next()) {
      progress.advance();
      names.add(*recorded);
      if (names.launch_number() == 0 || recorded->inherited) {
        continue;
      }
      const std::string& kernel = names.find_kernel(recorded->call.value("kernel"))->name;
      if (FoundLaunch launch{process, {recorded->serial, recorded->call.id(), kernel, ++seen[kernel]}};
          is_wanted(launch)) {
        return launch;
      }
    }
  }
  return std::nullopt;
}

FoundLaunch chosen_launch(const Trace& trace, const Survey& survey, const std::string& choice) {
  const bool is_call_number = choice.find_first_of("#0123456789") == 0;
  inspect::FilterOptions options;
  (is_call_number ? options.range : options.kernel) = choice;
  inspect::Filter filter = inspect::Filter::parse(options, survey);
  if (!is_call_number && filter.launch == 0) {
    const std::vector<LaunchName> suspects = suspects_of(survey.summary.first_failure, *filter.kernel);
    filter.launch = suspects.empty() ? 1 : suspects.front().number;
  }
  const auto found = find_launch(trace, [&](const FoundLaunch& launch) {
    return is_call_number ? launch.process == filter.process.value_or(0) && launch.name.serial == filter.first
                          : launch.name.kernel == *filter.kernel && launch.name.number == filter.launch;
  });
  if (!found) {
    throw Failure(is_call_number ? fmt::format("call {} is no launch", printable(choice))
                                 : fmt::format("kernel '{}' was never launched", printable(*filter.kernel)));
  }
  return *found;
}

// A check reports before its launch ends. So the launch is one that the program had not yet seen end, whatever the
// recorder learnt later.
InFlight in_flight_at(const Trace& trace, const NotedFinding& finding) {
  Progress progress("looking for the launch", finding.serial);
  CallReader reader(trace, finding.process);
  ObjectNames names;
  LaunchesInFlight launches;
  for (RecordedCall* recorded = reader.next(); recorded != nullptr && recorded->serial <= finding.serial;
       recorded = reader.next()) {
    progress.advance();
    names.add(*recorded);
    recorded->completion.reset();
    if (!recorded->by_recorder && (names.launch_number() != 0 || recorded->finished_before <= finding.serial)) {
      launches.add(*recorded, names);
    }
  }
  return launches.now();
}

void add_unlisted_launches(Goal& goal, const InFlight& in_flight, Serial end) {
  if (in_flight.count > in_flight.latest.size()) {
    goal.launches = {in_flight.since, end - in_flight.since};
  }
}

}  // namespace

Goal finding_goal(const Trace& trace, const NotedFinding& finding) {
  Goal goal;
  goal.process = finding.process;
  const InFlight in_flight = finding.kernel.empty() ? InFlight() : in_flight_at(trace, finding);
  add_unlisted_launches(goal, in_flight, finding.serial);
  for (const LaunchName& launch : in_flight.latest) {
    if (launch.kernel == finding.kernel) {
      goal.calls.insert(launch.serial);
    }
  }
  // Any earlier call may have a part in a mistake of the host's.
  if (goal.calls.empty()) {
    goal.stretch = {0, finding.serial};
  }
  goal.calls.insert(finding.serial);
  goal.finding = finding;
  goal.has_failure = true;
  goal.description = "the first finding, at " + call_label(trace, finding.process, finding.serial);
  return goal;
}

Goal first_failure_goal(const Trace& trace, const Survey& survey) {
  const std::optional<FirstFailure>& failure = survey.summary.first_failure;
  if (!failure || failure->rank == FailureRank::query) {
    throw Failure(
        fmt::format("no call {}failed in '{}'; --keep keeps one launch, as KERNEL[@N] or by its call's number, such as "
                    "one that `clmimic "
                    "rerun` or `clmimic diff` names",
                    failure ? "but a query " : "", printable(trace.file().path())));
  }
  Goal goal = goal_for(*failure);
  const InFlight& in_flight = failure->in_flight;
  add_unlisted_launches(goal, in_flight, failure->last_serial());
  for (const LaunchName& launch : in_flight.latest) {
    goal.calls.insert(launch.serial);
  }
  goal.description = fmt::format("the first failure, {} at {}", spec_of(failure->call).name,
                                 call_label(trace, failure->process, failure->serial));
  return goal;
}

Goal launch_goal(const Trace& trace, const Survey& survey, const std::string& choice) {
  const auto [process, launch] = chosen_launch(trace, survey, choice);
  const std::optional<FirstFailure>& failure = survey.summary.first_failure;
  const std::vector<LaunchName> suspects = suspects_of(failure, launch.kernel);
  const bool is_suspect = std::ranges::count(suspects, launch.serial, &LaunchName::serial) != 0;
  Goal goal = is_suspect && failure->process == process ? goal_for(*failure) : Goal();
  // Another launch that failed along with this one is not asked for.
  if (goal.has_failure && failure->kernel.number != 0) {
    goal.calls.erase(failure->serial);
  }
  goal.process = process;
  goal.calls.insert(launch.serial);
  goal.watched_launch = launch.serial;
  goal.has_other_suspects = goal.has_failure && failure->in_flight.count > 1;
  goal.description = fmt::format("the launch {}@{} at {}", printable(launch.kernel), launch.number,
                                 call_label(trace, process, launch.serial));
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

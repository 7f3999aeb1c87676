#include "replayer/leftovers.hpp"

#include <functional>
#include <list>

#include "icd/report.hpp"
#include "replayer/recorded/diagnosis.hpp"

namespace clmimic {
namespace {

using Score = Scoreboard::Score;

class CommandSum final : public FollowerListener {
 public:
  void on_call(RecordedCall& /*recorded*/, const Digest& /*key*/, const Code& /*code*/) override {}
  void on_execution(const Command& command) override {
    ++commands;
    sum += command.recorded->key.low;
  }

  std::uint64_t commands = 0;
  std::uint64_t sum = 0;
};

CommandSum command_sum(Knowledge& knowledge, std::uint32_t process) {
  Follower follower(knowledge, process);
  CommandSum listener;
  while (follower.step(listener)) {
  }
  return listener;
}

template <typename Predicate>
bool take_one(std::list<Score>& scores, Predicate&& matches) {
  const auto found = std::ranges::find_if(scores, matches);
  return found != scores.end() && (scores.erase(found), true);
}

}  // namespace

std::optional<std::string> find_leftovers(const Trace& trace, const Exemptions& exemptions,
                                          const Scoreboard& scoreboard) {
  std::list<Score> scores(scoreboard.scores().begin(), scoreboard.scores().end());
  // With the commands that each has, inherited ones too.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> unmatched;
  for (std::uint32_t process = 0; process < trace.processes().size(); ++process) {
    if (trace.processes()[process].commands == 0) {
      continue;
    }
    const std::uint64_t inherited =
        trace.processes().size() > 1 ? RecordReader(trace, process).inherited_commands() : 0;
    const std::uint64_t commands = inherited + trace.processes()[process].commands;
    if (!take_one(scores, [&](const Score& score) {
          return score.recorded_process == process && (score.commands >= commands || score.met_recorded_end);
        })) {
      unmatched.emplace_back(process, commands);
    }
  }

  // Each process that left the recording accounts for any one, since it may not have come far enough to show which it
  // was.
  const auto excused = static_cast<std::size_t>(std::erase_if(scores, std::mem_fn(&Score::may_leave_leftovers)));
  const auto is_explained = [&] { return unmatched.size() <= excused; };
  if (is_explained()) {
    return std::nullopt;
  }

  // A live process can end while following a recorded one that began as its own did, and a recorded command that
  // waited for ever on a user event never ran.
  Knowledge knowledge(trace, exemptions);
  std::erase_if(unmatched, [&](const auto& recorded) {
    const CommandSum run = command_sum(knowledge, recorded.first);
    return take_one(scores,
                    [&](const Score& score) { return score.commands == run.commands && score.command_sum == run.sum; });
  });
  if (is_explained()) {
    return std::nullopt;
  }

  for (const Score& score : scoreboard.scores()) {
    if (score.may_leave_leftovers) {
      std::erase_if(unmatched, [&](const auto& recorded) { return recorded.first == score.recorded_process; });
    }
  }
  std::uint64_t left = 0;
  std::string first;
  for (const auto& [process, commands] : unmatched) {
    const auto score = std::ranges::find(scores, process, &Score::recorded_process);
    const bool was_begun = score != scores.end() && score->commands < commands;
    left += was_begun ? commands - score->commands : trace.processes()[process].commands;
    if (first.empty()) {
      first = show_first_command(trace, process, was_begun ? score->position : 0);
    }
  }
  return fmt::format("the replay diverged: the program ended with {} left over\n  the first: {}",
                     counted(left, "recorded command"), first);
}

}  // namespace clmimic

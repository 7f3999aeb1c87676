#include "replayer/live/matching.hpp"

#include "replayer/live/answers.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/survivors.hpp"
#include "replayer/recorded/diagnosis.hpp"

namespace clmimic {
namespace {

// How long another thread is given to do what it did first in the recording.
constexpr std::chrono::milliseconds turn_limit(2000);

class Matcher {
 public:
  Matcher(LiveCall& live, const Command& command) : live_(live), playback_(live.replay.playback), command_(command) {}

  std::shared_ptr<Outcome> take_match() {
    Outcome* match = playback_.search([&](Expectations& expectations) { return find(expectations); });
    // Where threads share memory, another may have yet to write what this command read in the recording.
    const auto is_worth_waiting = [&] {
      return playback_.current().shares_memory_among_threads() || is_held_up_by_other_threads(live_);
    };
    if (match == nullptr && is_worth_waiting()) {
      live_.wait_until([&] { return (match = find(playback_.current())) != nullptr || !is_worth_waiting(); },
                       playback_.current().shares_memory_among_threads() ? turn_limit : catch_up_limit);
    }
    if (match == nullptr && playback_.current().widen_horizon_to(examine(live_.replay.model, command_).key)) {
      match = find(playback_.current());
    }
    // Or it may have yet to read what this command is about to overwrite.
    if (match != nullptr && live_.replay.keeps_thread_order && !is_its_turn(*match)) {
      const auto is_ready = [&] { return (match = find(playback_.current())) != nullptr && is_its_turn(*match); };
      live_.replay.keeps_thread_order = live_.wait_until(is_ready, turn_limit);
      match = find(playback_.current());
    }
    if (match != nullptr) {
      return playback_.current().outcomes.take(*match);
    }
    if (rejected_) {
      diverge_from(live_, *rejected_, reason_);
    }
    miss_command(live_, command_);
  }

 private:
  static bool is_its_turn(const Outcome& outcome) {
    return std::ranges::all_of(outcome.follows,
                               [](const auto& earlier) { return earlier.expired() || earlier.lock()->is_taken; });
  }

  Outcome* find(Expectations& expectations) {
    const Execution execution = examine(live_.replay.model, command_);
    const Outcome* last_tried = nullptr;
    return expectations.seek([&]() -> Outcome* {
      for (Outcome* next = last_tried != nullptr ? last_tried->next_alike : expectations.outcomes.find(execution.key);
           next != nullptr; next = next->next_alike) {
        if (agrees_beneath(execution, *next)) {
          return next;
        }
        last_tried = next;
      }
      return nullptr;
    });
  }

  bool agrees_beneath(const Execution& execution, Outcome& outcome) {
    for (std::size_t index = 0; index < std::min(execution.buried.size(), outcome.buried.size()); ++index) {
      const Buried& buried = execution.buried[index];
      const Blob* seen = download_for(outcome, buried.access);
      if (seen == nullptr && !command_.kernel) {
        continue;
      }
      if (auto reason = find_survivor(live_.replay.knowledge.contents, command_, buried, outcome.buried[index], seen)) {
        if (!rejected_) {
          rejected_ = outcome.shared_from_this();
          reason_ = std::move(*reason);
        }
        return false;
      }
    }
    return true;
  }

  LiveCall& live_;
  Playback& playback_;
  const Command& command_;
  std::shared_ptr<Outcome> rejected_;
  std::string reason_;
};

}  // namespace

const Blob* download_for(const Outcome& outcome, std::size_t access) {
  const auto found = std::ranges::find_if(
      outcome.results, [&](const Data& data) { return data.purpose == Purpose::download && data.object == access; });
  return found == outcome.results.end() ? nullptr : &found->blob;
}

void diverge_from(LiveCall& live, const Outcome& outcome, const std::string& difference) {
  diverge(
      live, outcome.call,
      fmt::format("\n  nearest recorded: {}\n  first difference: {}",
                  show_call(live.replay.trace, live.replay.playback.current().process(), outcome.serial), difference));
}

std::shared_ptr<Outcome> take_match(LiveCall& live, const Command& command) {
  return Matcher(live, command).take_match();
}

}  // namespace clmimic

#include "replayer/live/playback.hpp"

#include "icd/report.hpp"

namespace clmimic {
namespace {

constexpr std::size_t max_history = 1U << 20U;

}  // namespace

Playback::Playback(Knowledge& knowledge, Scoreboard& scoreboard, bool may_skip)
    : knowledge_(knowledge),
      scoreboard_(scoreboard),
      may_skip_(may_skip),
      is_ruled_out_(knowledge.trace.processes().size()) {
  if (is_ruled_out_.empty()) {
    throw Failure(fmt::format("'{}' holds no OpenCL calls", knowledge.trace.file().path()));
  }
  // Processes that start at once each get a different first guess.
  std::uint32_t process = 0;
  for (std::uint32_t unclaimed = 0; !scoreboard_.claims(process).compare_exchange_strong(unclaimed, 1); unclaimed = 0) {
    if (++process == is_ruled_out_.size()) {
      ++scoreboard_.claims(process = 0);
      break;
    }
  }
  current_ = std::make_unique<Expectations>(knowledge_, process, may_skip_);
  score_ = &scoreboard_.add_score();
  score_->recorded_process = process;
}

// Those that no live process is following come first, and of those the next in the recording.
std::vector<std::uint32_t> Playback::candidates() const {
  std::vector<std::uint32_t> processes;
  std::vector<std::uint32_t> claimed;
  for (std::size_t step = 1; step < is_ruled_out_.size(); ++step) {
    const auto process = static_cast<std::uint32_t>((current_->process() + step) % is_ruled_out_.size());
    if (!is_ruled_out_[process]) {
      (scoreboard_.claims(process) == 0 ? processes : claimed).push_back(process);
    }
  }
  processes.insert(processes.end(), claimed.begin(), claimed.end());
  return processes;
}

void Playback::switch_to_one_where(const std::function<bool(Expectations&)>& fits) {
  for (const std::uint32_t process : candidates()) {
    auto other = std::make_unique<Expectations>(knowledge_, process, may_skip_);
    is_ruled_out_[process] = !catch_up(*other);
    if (!is_ruled_out_[process] && fits(*other)) {
      score().recorded_process = process;
      --scoreboard_.claims(current_->process());
      ++scoreboard_.claims(process);
      current_ = std::move(other);
      ++generation_;
      return;
    }
  }
}

bool Playback::catch_up(Expectations& other) const {
  for (const Step& step : history_) {
    if (!step.is_command) {
      other.take_answer(step.key);
      continue;
    }
    Outcome* outcome = other.seek([&] { return other.outcomes.find(step.key); });
    if (outcome == nullptr) {
      return false;
    }
    other.outcomes.take(*outcome);
  }
  return true;
}

void Playback::remember(const Step& step) {
  if (!can_switch()) {
    return;
  }
  history_.push_back(step);
  if (history_.size() == max_history) {
    is_settled_ = true;
    history_ = std::vector<Step>();
  }
}

void Playback::note_command(const Outcome& outcome) {
  remember({outcome.key, true});
  ++score().commands;
  score().command_sum += outcome.key.low;
  score().position = current_->outcomes.oldest() != nullptr ? current_->outcomes.oldest()->serial
                                                            : std::max(score().position, outcome.serial + 1);
}

Scoreboard::Score& Playback::score() {
  if (score_ == nullptr) {
    score_ = &(scoreboard_.add_score() = inherited_score_);
    ++scoreboard_.claims(current_->process());
  }
  return *score_;
}

}  // namespace clmimic

// Which recorded process this live one is. It is known by its calls: the one being followed is only a guess that
// has held so far, and a call that it can't answer sends the search to the others.
#pragma once

#include "replayer/recorded/expectations.hpp"
#include "replayer/scoreboard.hpp"

namespace clmimic {

class Playback {
 public:
  Playback(Knowledge& knowledge, Scoreboard& scoreboard, bool may_skip);

  [[nodiscard]] Expectations& current() const { return *current_; }

  // Gives what `attempt` finds in the current process, or else in another that fits all the calls so far.
  template <typename Attempt>
  auto search(Attempt&& attempt) {
    auto found = attempt(*current_);
    if (!found && can_switch()) {
      switch_to_one_where([&](Expectations& other) { return static_cast<bool>(found = attempt(other)); });
    }
    return found;
  }

  // Each notes what the program has used, so that another process can be brought to the same point.
  void note_answer(const Digest& key) { remember({key, false}); }
  void note_command(const Outcome& outcome);

  // A position in the process that was being followed at the time is meaningless in another.
  [[nodiscard]] std::uint32_t generation() const { return generation_; }
  Scoreboard::Score& score();

  // The score is shared memory, so a child's copy is taken before the parent can go on.
  void before_fork() { inherited_score_ = score_ != nullptr ? *score_ : inherited_score_; }
  void after_fork_in_child() { score_ = nullptr; }

 private:
  struct Step {
    Digest key;
    bool is_command;
  };

  [[nodiscard]] bool can_switch() const { return knowledge_.trace.processes().size() > 1 && !is_settled_; }
  [[nodiscard]] std::vector<std::uint32_t> candidates() const;
  void switch_to_one_where(const std::function<bool(Expectations&)>& fits);
  bool catch_up(Expectations& other) const;
  void remember(const Step& step);

  Knowledge& knowledge_;
  Scoreboard& scoreboard_;
  const bool may_skip_;
  std::unique_ptr<Expectations> current_;
  std::uint32_t generation_ = 0;

  std::vector<Step> history_;
  // The history has grown too long to keep.
  bool is_settled_ = false;
  std::vector<bool> is_ruled_out_;

  // Null in a forked child, until it makes a call.
  Scoreboard::Score* score_ = nullptr;
  Scoreboard::Score inherited_score_{};
};

}  // namespace clmimic

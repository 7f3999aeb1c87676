// Recorded answers by key. Calls with one key get their answers in the recorded order.
#pragma once

#include "replayer/recorded/answer.hpp"

namespace clmimic {

class AnswerTable {
 public:
  // `may_repeat` keeps the last answer for when the program makes the call more often than it did.
  void add(const Digest& key, const Answer& answer, Serial serial, bool may_repeat);

  // The next answer that has not been given, or null.
  AnswerRef take(const Digest& key);
  // The last one that was.
  [[nodiscard]] AnswerRef last(const Digest& key) const;

  // When the table has grown large, forgets what is used up and what the program has gone past.
  void prune(Serial passed);

  [[nodiscard]] std::size_t weight() const { return weight_; }
  // Of the call whose answer was last taken, as near as the table knows.
  [[nodiscard]] Serial position() const { return position_; }

 private:
  struct Run {
    AnswerRef answer;
    std::uint64_t left = 0;
    Serial serial = 0;
  };
  struct Entry {
    // Runs of equal answers. Most keys only ever have the one.
    Run current;
    std::vector<Run> later;
    std::size_t next_later = 0;
    Serial newest = 0;
    bool may_repeat = false;

    [[nodiscard]] bool is_used_up() const { return current.left == 0 && next_later == later.size(); }
  };

  static std::size_t weight_of(const Run& run);
  static std::size_t weight_of(const Entry& entry);

  static constexpr std::size_t fewest_to_prune = 1U << 16U;

  std::unordered_map<Digest, Entry, DigestHash> entries_;
  std::size_t prune_at_ = fewest_to_prune;
  std::size_t weight_ = 0;
  Serial position_ = 0;
  AnswerRef success_ = std::make_shared<Answer>();
};

}  // namespace clmimic

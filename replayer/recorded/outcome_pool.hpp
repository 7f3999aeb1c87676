// Recorded commands that the program has yet to issue.
#pragma once

#include <deque>
#include <unordered_map>

#include "replayer/model/outcome.hpp"

namespace clmimic {

class OutcomePool {
 public:
  void add(std::shared_ptr<Outcome> outcome);

  // The oldest with this key. The others follow through next_alike.
  [[nodiscard]] Outcome* find(const Digest& key) const;
  std::shared_ptr<Outcome> take(Outcome& outcome);

  // Null if there is none.
  [[nodiscard]] Outcome* oldest() const { return waiting_.empty() ? nullptr : waiting_.front().get(); }
  [[nodiscard]] bool has(Serial serial) const;
  [[nodiscard]] std::size_t weight() const { return weight_; }

 private:
  struct Chain {
    Outcome* first = nullptr;
    Outcome* last = nullptr;
  };

  // Oldest first. Any but the first may have been taken.
  std::deque<std::shared_ptr<Outcome>> waiting_;
  std::size_t taken_ = 0;
  std::unordered_map<Digest, Chain, DigestHash> by_key_;
  std::size_t weight_ = 0;
};

}  // namespace clmimic

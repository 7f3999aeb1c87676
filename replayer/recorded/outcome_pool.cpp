#include "replayer/recorded/outcome_pool.hpp"

namespace clmimic {
namespace {

std::size_t weight_of(const Outcome& outcome) {
  constexpr std::size_t bookkeeping = 128;
  std::size_t weight = sizeof(Outcome) + bookkeeping;
  for (const Data& result : outcome.results) {
    weight += sizeof(Data) + result.blob.stored.size();
  }
  for (const Buried& buried : outcome.buried) {
    weight += sizeof(Buried) + 2 * sizeof(Origin) + buried.piece.origin->uploaded->stored.size();
  }
  return weight;
}

}  // namespace

void OutcomePool::add(std::shared_ptr<Outcome> outcome) {
  Chain& chain = by_key_[outcome->key];
  (chain.first == nullptr ? chain.first : chain.last->next_alike) = outcome.get();
  chain.last = outcome.get();
  weight_ += weight_of(*outcome);
  waiting_.push_back(std::move(outcome));
}

Outcome* OutcomePool::find(const Digest& key) const {
  const auto chain = by_key_.find(key);
  return chain == by_key_.end() ? nullptr : chain->second.first;
}

std::shared_ptr<Outcome> OutcomePool::take(Outcome& outcome) {
  const auto place = by_key_.find(outcome.key);
  Chain& chain = place->second;
  Outcome* before = nullptr;
  for (Outcome* each = chain.first; each != &outcome; each = each->next_alike) {
    before = each;
  }
  (before == nullptr ? chain.first : before->next_alike) = outcome.next_alike;
  chain.last = chain.last == &outcome ? before : chain.last;
  if (chain.first == nullptr) {
    by_key_.erase(place);
  }

  std::shared_ptr<Outcome> taken = outcome.shared_from_this();
  weight_ -= weight_of(outcome);
  outcome.is_taken = true;
  ++taken_;
  for (; !waiting_.empty() && waiting_.front()->is_taken; --taken_) {
    waiting_.pop_front();
  }
  if (2 * taken_ > waiting_.size()) {
    std::erase_if(waiting_, [](const auto& each) { return each->is_taken; });
    taken_ = 0;
  }
  return taken;
}

bool OutcomePool::has(Serial serial) const {
  return std::ranges::any_of(waiting_, [&](const auto& each) { return each->serial == serial && !each->is_taken; });
}

}  // namespace clmimic

#include "replayer/recorded/answer_table.hpp"

namespace clmimic {

std::size_t AnswerTable::weight_of(const Run& run) {
  const bool is_shared = run.answer->status == CL_SUCCESS && run.answer->returned == 0 && !run.answer->count;
  return sizeof(Run) + (is_shared ? 0 : sizeof(Answer) + run.answer->array.size());
}

std::size_t AnswerTable::weight_of(const Entry& entry) {
  std::size_t weight = sizeof(Entry) + weight_of(entry.current);
  for (const Run& run : std::span(entry.later).subspan(entry.next_later)) {
    weight += weight_of(run);
  }
  return weight;
}

void AnswerTable::add(const Digest& key, const Answer& answer, Serial serial, bool may_repeat) {
  const auto [place, is_new] = entries_.try_emplace(key);
  Entry& entry = place->second;
  entry.newest = serial;
  entry.may_repeat = may_repeat;
  Run& newest = entry.next_later < entry.later.size() ? entry.later.back() : entry.current;
  if (!is_new && newest.answer->is_like(answer)) {
    newest.serial = newest.left++ == 0 ? serial : newest.serial;
    return;
  }
  Run run{answer.is_like(*success_) ? success_ : std::make_shared<Answer>(answer), 1, serial};
  weight_ += weight_of(run) + (is_new ? sizeof(Entry) : 0);
  if (is_new) {
    entry.current = std::move(run);
  } else {
    entry.later.push_back(std::move(run));
  }
}

AnswerRef AnswerTable::take(const Digest& key) {
  const auto place = entries_.find(key);
  if (place == entries_.end() || place->second.is_used_up()) {
    return nullptr;
  }
  Entry& entry = place->second;
  if (entry.current.left == 0) {
    weight_ -= weight_of(entry.current);
    entry.current = std::move(entry.later[entry.next_later++]);
    if (2 * entry.next_later >= entry.later.size()) {
      entry.later.erase(entry.later.begin(),
                        entry.later.begin() + static_cast<std::ptrdiff_t>(std::exchange(entry.next_later, 0)));
    }
  }
  --entry.current.left;
  position_ = std::max(position_, entry.current.serial);
  AnswerRef answer = entry.current.answer;
  if (!entry.may_repeat && entry.is_used_up()) {
    weight_ -= weight_of(entry);
    entries_.erase(place);
  }
  return answer;
}

AnswerRef AnswerTable::last(const Digest& key) const {
  const auto place = entries_.find(key);
  return place == entries_.end() ? nullptr : place->second.current.answer;
}

void AnswerTable::prune(Serial passed) {
  if (entries_.size() < prune_at_) {
    return;
  }
  std::erase_if(entries_, [&](const auto& item) {
    const Entry& entry = item.second;
    const bool is_needless = entry.newest < passed && (entry.is_used_up() || !entry.may_repeat);
    weight_ -= is_needless ? weight_of(entry) : 0;
    return is_needless;
  });
  prune_at_ = entries_.size() + std::max(fewest_to_prune, entries_.size() / 2);
}

}  // namespace clmimic

#include "replayer/trim/fates.hpp"

namespace clmimic::trim {

using Form = Fate::Form;

Fates::Fates(DependencyLog& log) : log_(log), is_kept_(log.size()) {
  Node only_queue = 0;
  log.find_needed([&](const Entry& entry) {
    if (entry.part == Part::execution) {
      has_inputs_.resize(std::max<std::size_t>(has_inputs_.size(), entry.serial + 1));
      has_inputs_[entry.serial] = true;
    } else if (entry.part == Part::command || entry.part == Part::barrier) {
      only_queue = only_queue != 0 ? only_queue : entry.subject;
      keeps_user_events_ |= entry.is_gated;
      has_one_order_ &= entry.subject == only_queue && entry.is_in_order && !entry.is_gated;
    }
  });
  // What has no subject always stays.
  is_kept_[0] = true;
  node_ = log_.read_next(entry_);
}

const Fate& Fates::of(Serial serial) {
  while (node_ != 0 && (!entry_.is_call() || entry_.serial < serial)) {
    node_ = log_.read_next(entry_);
  }
  fate_.form = Form::dropped;
  fate_.finishes = 0;
  if (node_ == 0 || entry_.serial != serial) {
    return fate_;
  }
  fate_.node = node_;
  fate_.keeps_host_changes = log_.is_needed(node_);
  fate_.keeps_results = serial < has_inputs_.size() && has_inputs_[serial];
  fate_.keeps_event.clear();
  for (const Awaited& awaited : entry_.awaited) {
    fate_.keeps_event.push_back(is_kept_[awaited.event]);
  }
  keep_if(log_.is_needed(node_));
  decide();
  is_kept_[node_] = fate_.form == Form::whole || fate_.form == Form::marker;
  return fate_;
}

void Fates::decide() {
  const auto queue = unfinished_.find(entry_.subject);
  switch (entry_.part) {
    case Part::companion:
      keep_if(is_kept_[entry_.subject]);
      break;
    case Part::queue:
      keep_if(!has_one_order_ && is_kept_[entry_.subject]);
      break;
    case Part::user_event:
      keep_if(keeps_user_events_ && is_kept_[entry_.subject]);
      break;
    case Part::command:
    case Part::barrier:
      decide_command();
      break;
    case Part::flush:
      if (queue != unfinished_.end()) {
        keep_if(std::exchange(queue->second.flushed_to, queue->second.last_kept) != queue->second.last_kept);
      }
      break;
    case Part::finish:
      keep_if(unfinished_.erase(entry_.subject) != 0);
      break;
    case Part::wait:
      decide_wait();
      break;
    default:
      // A kept call that is none of these, such as clSVMAlloc, has all its data.
      fate_.keeps_results = true;
  }
}

void Fates::decide_command() {
  if (fate_.form != Form::whole && is_anything_unfinished() && is_kept_[entry_.subject]) {
    decide_unneeded_command();
  }
  if (fate_.form == Form::whole || fate_.form == Form::marker) {
    QueueState& queue = unfinished_[entry_.subject];
    queue.last_kept = node_;
    queue.is_in_order = entry_.is_in_order;
  }
  if (entry_.is_blocking && entry_.is_in_order && unfinished_.erase(entry_.subject) != 0 && fate_.form != Form::whole) {
    fate_.finishes = entry_.subject;
  }
}

void Fates::decide_unneeded_command() {
  if (has_one_order_) {
    return;
  }
  const bool follows_queue = entry_.is_in_order || (entry_.part == Part::barrier && entry_.awaited.empty());
  const bool comes_after_kept = awaits_kept_event() || (follows_queue && unfinished_.contains(entry_.subject));
  if (!comes_after_kept) {
    return;
  }
  if (entry_.part == Part::barrier) {
    fate_.form = Form::whole;
  } else if (entry_.is_blocking && !entry_.is_in_order) {
    fate_.form = Form::wait;
  } else if (entry_.has_event || (entry_.is_in_order && awaits_kept_event())) {
    fate_.form = Form::marker;
  }
}

void Fates::note_complete(Node queue, Node command) {
  const auto state = unfinished_.find(queue);
  if (state != unfinished_.end() && state->second.is_in_order && command >= state->second.last_kept) {
    unfinished_.erase(state);
  }
}

void Fates::decide_wait() {
  keep_if(awaits_kept_event() && is_anything_unfinished());
  for (std::size_t index = 0; const Awaited& awaited : entry_.awaited) {
    const std::size_t before = unfinished_.size();
    const bool is_kept = fate_.keeps_event[index++];
    if (is_kept || has_one_order_) {
      note_complete(awaited.queue, awaited.event);
    }
    if (!is_kept && unfinished_.size() != before) {
      fate_.finishes = awaited.queue;
    }
  }
}

}  // namespace clmimic::trim

#include "replayer/diff/alignment.hpp"

#include <bit>

namespace clmimic::diff {
namespace {

constexpr std::size_t window_weight = 24U << 20U;
// With fewer calls than this still to come, a search through them is not worth reading the process again.
constexpr std::uint64_t calls_worth_scouting = 10'000;
constexpr std::uint32_t nobody = UINT32_MAX;

struct Waiting {
  std::unique_ptr<Step> step;
  std::uint32_t partner = nobody;
  // The other side is known to have a step to come that is this alike, so it takes no worse one until then.
  std::size_t promised = likenesses;
};

struct Window {
  StepReader* reader;
  bool has_ended = reader == nullptr;
  std::deque<Waiting> steps{};
  std::size_t weight = 0;

  [[nodiscard]] bool wants_more() const { return !has_ended && weight < window_weight; }
  [[nodiscard]] std::uint64_t left() const { return steps.size() + (has_ended ? 0 : reader->calls_left()); }

  void read() {
    if (auto step = reader->next()) {
      weight += step->weight;
      steps.push_back({std::move(step)});
    } else {
      has_ended = true;
    }
  }
  void drop(Waiting& waiting) {
    weight -= waiting.step->weight;
    waiting.step.reset();
  }
};

// For each key, a queue of places in a window.
class Queues {
 public:
  explicit Queues(std::size_t places) : slots_(std::bit_ceil(2 * places + 1)), next_(places) {}

  void push_front(std::uint64_t key, std::uint32_t place) {
    Slot& slot = slot_of(key);
    next_[place] = slot.first;
    slot = {key, place, true};
  }
  std::uint32_t pop_front(std::uint64_t key) {
    Slot& slot = slot_of(key);
    return slot.first == nobody ? nobody : std::exchange(slot.first, next_[slot.first]);
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t first = nobody;
    bool is_used = false;
  };

  Slot& slot_of(std::uint64_t key) {
    std::size_t index = key & (slots_.size() - 1);
    while (slots_[index].is_used && slots_[index].key != key) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return slots_[index];
  }

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> next_;
};

class Alignment {
 public:
  Alignment(StepReader* a, StepReader* b, AlignmentListener& listener) : a_{a}, b_{b}, listener_(listener) {}

  void run() {
    do {
      fill();
      if (a_.has_ended != b_.has_ended && !std::exchange(has_scouted_, true)) {
        a_.has_ended ? scout(a_, b_) : scout(b_, a_);
      }
      for (std::size_t likeness = 0; likeness < likenesses; ++likeness) {
        pair_up(likeness);
      }
      settle();
    } while (!is_all_read());
  }

 private:
  [[nodiscard]] bool is_all_read() const { return a_.has_ended && b_.has_ended; }

  void fill() {
    while (a_.wants_more() || b_.wants_more()) {
      const bool takes_from_a = a_.wants_more() && (!b_.wants_more() || a_.steps.size() <= b_.steps.size());
      (takes_from_a ? a_ : b_).read();
      // While the traces agree, the windows stay empty.
      while (!a_.steps.empty() && !b_.steps.empty() && a_.steps[0].step->has_same_inputs(*b_.steps[0].step)) {
        listener_.on_pair(*a_.steps[0].step, *b_.steps[0].step);
        for (Window* window : {&a_, &b_}) {
          window->drop(window->steps.front());
          window->steps.pop_front();
        }
      }
    }
  }

  // A trimmed trace is over long before the other reaches the launch that it kept, and many before that look like it.
  static void scout(Window& over, const Window& other) {
    if (over.steps.empty() || other.reader->calls_left() < calls_worth_scouting) {
      return;
    }
    std::array<std::unordered_map<std::uint64_t, bool>, likenesses> is_to_come;
    for (const Waiting& waiting : over.steps) {
      for (std::size_t likeness = 0; likeness < likenesses; ++likeness) {
        is_to_come[likeness][waiting.step->keys[likeness]] = false;
      }
    }
    Progress progress("searching", other.reader->side().trace.processes()[other.reader->process()].calls);
    StepReader ahead(other.reader->side(), other.reader->process(), {}, progress);
    while (const auto step = ahead.next()) {
      for (std::size_t likeness = 0; likeness < likenesses && ahead.steps_read() > other.reader->steps_read();
           ++likeness) {
        if (const auto found = is_to_come[likeness].find(step->keys[likeness]); found != is_to_come[likeness].end()) {
          found->second = true;
        }
      }
    }
    for (Waiting& waiting : over.steps) {
      for (std::size_t likeness = likenesses; likeness-- > 0;) {
        waiting.promised = is_to_come[likeness][waiting.step->keys[likeness]] ? likeness : waiting.promised;
      }
    }
  }

  void pair_up(std::size_t likeness) {
    const auto is_free = [&](const Waiting& waiting) {
      return waiting.partner == nobody && (likeness <= waiting.promised || is_all_read());
    };
    Queues queues(b_.steps.size());
    for (auto place = static_cast<std::uint32_t>(b_.steps.size()); place-- > 0;) {
      if (is_free(b_.steps[place])) {
        queues.push_front(b_.steps[place].step->keys[likeness], place);
      }
    }
    for (std::uint32_t place = 0; Waiting & waiting : a_.steps) {
      const std::uint32_t partner = is_free(waiting) ? queues.pop_front(waiting.step->keys[likeness]) : nobody;
      if (partner != nobody) {
        waiting.partner = partner;
        b_.steps[partner].partner = place;
      }
      ++place;
    }
  }

  // A better partner for a step near a window's end may be the next to be read, so only the older half is settled.
  [[nodiscard]] std::size_t old_steps(const Window& window) const {
    if (is_all_read()) {
      return window.steps.size();
    }
    return window.has_ended ? 0 : (window.steps.size() + 1) / 2;
  }

  // Where little matches, one side has a long stretch of its own. That is likely to be the side with more calls left,
  // so the other waits for it.
  [[nodiscard]] std::size_t steps_to_give_up_on(const Window& window, const Window& other) const {
    const std::size_t old = old_steps(window);
    const auto paired = std::count_if(window.steps.begin(), window.steps.begin() + static_cast<std::ptrdiff_t>(old),
                                      [](const Waiting& waiting) { return waiting.partner != nobody; });
    return 2 * static_cast<std::size_t>(paired) >= old || other.has_ended || window.left() >= other.left() ? old : 0;
  }

  void settle() {
    const std::size_t old_in_a = old_steps(a_);
    const std::size_t old_in_b = old_steps(b_);
    const std::size_t lost_in_a = steps_to_give_up_on(a_, b_);
    const std::size_t lost_in_b = steps_to_give_up_on(b_, a_);
    std::size_t next_in_b = 0;
    const auto give_up_in_b = [&](std::size_t end) {
      for (; next_in_b < std::min(end, lost_in_b); ++next_in_b) {
        give_up_if_single(b_, b_.steps[next_in_b]);
      }
    };
    for (std::size_t place = 0; Waiting & waiting : a_.steps) {
      if (waiting.partner != nobody && (place < old_in_a || waiting.partner < old_in_b)) {
        give_up_in_b(waiting.partner);
        listener_.on_pair(*waiting.step, *b_.steps[waiting.partner].step);
        b_.drop(b_.steps[waiting.partner]);
        a_.drop(waiting);
      } else if (place < lost_in_a) {
        give_up_if_single(a_, waiting);
      }
      ++place;
    }
    give_up_in_b(lost_in_b);
    for (Window* window : {&a_, &b_}) {
      std::erase_if(window->steps, [](const Waiting& waiting) { return !waiting.step; });
      std::ranges::for_each(window->steps, [](Waiting& waiting) { waiting.partner = nobody; });
    }
  }

  void give_up_if_single(Window& window, Waiting& waiting) {
    if (waiting.partner == nobody) {
      listener_.on_single(window.reader->side(), *waiting.step);
      window.drop(waiting);
    }
  }

  Window a_;
  Window b_;
  AlignmentListener& listener_;
  bool has_scouted_ = false;
};

}  // namespace

void align(StepReader* a, StepReader* b, AlignmentListener& listener) { Alignment(a, b, listener).run(); }

}  // namespace clmimic::diff

#include "icd/journal.hpp"

#include <fmt/format.h>

#include <atomic>

#include "icd/digest.hpp"
#include "icd/shared_table.hpp"

namespace clmimic {
namespace {

// A set that processes share without a lock. Zero marks a free place.
template <std::size_t Size>
class DigestSet {
 public:
  // False if it was there already, or if there is no room.
  bool add(std::uint64_t digest) {
    for (std::size_t step = 0; step < longest_search; ++step) {
      std::atomic<std::uint64_t>& place = places_[(digest + step) % Size];
      std::uint64_t found = place.load(std::memory_order_relaxed);
      if (found == 0 && place.compare_exchange_strong(found, digest)) {
        return true;
      }
      if (found == digest) {
        break;
      }
    }
    return false;
  }

  [[nodiscard]] bool has(std::uint64_t digest) const {
    for (std::size_t step = 0; step < longest_search; ++step) {
      if (places_[(digest + step) % Size] == digest) {
        return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t longest_search = 16;

  std::array<std::atomic<std::uint64_t>, Size> places_;
};

struct Slot {
  // A process may be killed while it writes.
  std::atomic<bool> is_whole;
  Journal::Entry::Kind kind;
  CallId call;
  Journal::Question question;
  std::uint16_t rule;
  FixedText<512> text;
  FixedText<64> answer;
  FixedText<1024> reason;
};

constexpr std::size_t most_entries = 8192;
// A loop of calls that fail must leave room for the entries of other kinds.
constexpr std::size_t most_answers = most_entries / 2;

}  // namespace

struct Journal::Pages {
  std::atomic<bool> has_hang;
  std::atomic<std::uint64_t> slots_taken;
  std::array<Slot, most_entries> slots;
  DigestSet<4 * most_entries> noted;
  // Apart, so that the many exact questions of a long run do not crowd out the few loose ones.
  DigestSet<std::size_t{1} << 20U> exact_successes;
  DigestSet<std::size_t{1} << 16U> loose_successes;
};

Journal::Journal() : memory_(sizeof(Pages)) {}

Journal::Journal(std::string path) : memory_(sizeof(Pages), std::move(path)) {}

void Journal::add_success(Question question) const {
  pages().exact_successes.add(question.exact);
  pages().loose_successes.add(question.loose);
}

void Journal::add(const Entry& entry) const {
  Pages& all = pages();
  if (entry.kind == Entry::Kind::answer && all.slots_taken >= most_answers) {
    return;
  }
  if (!all.noted.add(
          digest_of(fmt::format("{} {} {} {}", entry.question.exact, entry.rule, entry.text, entry.answer)).low)) {
    return;
  }
  if (const std::uint64_t index = all.slots_taken++; index < most_entries) {
    Slot& slot = all.slots[index];
    slot.kind = entry.kind;
    slot.call = entry.call;
    slot.question = entry.question;
    slot.rule = entry.rule;
    slot.text.set(entry.text);
    slot.answer.set(entry.answer);
    slot.reason.set(entry.reason);
    slot.is_whole = true;
  }
  if (entry.kind == Entry::Kind::hang) {
    all.has_hang = true;
  }
}

bool Journal::has_success(std::uint64_t digest) const {
  return pages().exact_successes.has(digest) || pages().loose_successes.has(digest);
}

std::vector<Journal::Entry> Journal::entries() const {
  std::vector<Entry> entries;
  for (const Slot& slot : std::span(pages().slots).first(std::min<std::uint64_t>(pages().slots_taken, most_entries))) {
    if (slot.is_whole) {
      entries.push_back(
          {slot.kind, slot.call, slot.question, slot.rule, slot.text.get(), slot.answer.get(), slot.reason.get()});
    }
  }
  return entries;
}

bool Journal::has_hang() const { return pages().has_hang; }

}  // namespace clmimic

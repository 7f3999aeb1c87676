#include "sim/checks/host/host_transfers.hpp"

#include <cstdlib>

#include "icd/between_tests.hpp"
#include "icd/units.hpp"
#include "sim/checks/host/host_view.hpp"
#include "sim/checks/host/sample_store.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/checks/host/transfer_findings.hpp"
#include "sim/runtime/core/host_watch.hpp"
#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

constexpr Word largest_whole_source = 256 * kibibyte;
// Hiding and delivering take four passes, where comparing a source takes two.
constexpr Word largest_whole_target = 16 * kibibyte;
// At this many, or once the store of samples is full, all transfers are settled and forgotten.
constexpr std::size_t most_transfers = 256;
// A loop that reads a flag again and again, and never waits, must come to its end and its report.
constexpr unsigned most_hidden_in_a_row = 4;

struct Transfer {
  // A sample is of what the memory holds or, if that is hidden, of what it is to hold.
  enum class State : std::uint8_t { unwatched, sampled, hidden, over };

  Turn turn;
  LentMemory memory;
  TransferOrigin origin;
  State state = State::unwatched;
  // Whether it is a forked parent's, or has been reported as never waited for.
  bool needs_no_wait = false;
  // How many reads into the same place came before it with no wait.
  unsigned repeats = 0;
  Word sample = 0;
};
using State = Transfer::State;

// Under the StateLock. The oldest is first, and all but the newest lie between the two addresses, so that a
// transfer to a fresh place needs no search.
std::vector<Transfer>& transfers = *new std::vector<Transfer>;
Word lowest = UINT64_MAX;
Word highest = 0;
SampleStore samples;
std::atomic<bool> has_reads = false;

void drop_those_over() {
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.state == State::over; });
  if (transfers.empty()) {
    samples.clear();
    lowest = UINT64_MAX;
    highest = 0;
    is_any_transfer_kept.store(false, std::memory_order_relaxed);
    has_reads.store(false, std::memory_order_relaxed);
  }
}

template <typename Visitor>
void for_each_over(const Region& bytes, const Visitor& visit) {
  const bool may_meet_older = bytes.start < highest && bytes.end() > lowest;
  bool is_any_over = false;
  for (Transfer& transfer :
       std::span(transfers).subspan(may_meet_older || transfers.empty() ? 0 : transfers.size() - 1)) {
    if (transfer.memory.region().overlaps(bytes) && share_bytes(transfer.memory.region(), bytes)) {
      visit(transfer);
      is_any_over = is_any_over || transfer.state == State::over;
    }
  }
  if (is_any_over) {
    drop_those_over();
  }
}

Transfer* find(Turn turn, bool is_read) {
  const auto found = std::find_if(transfers.rbegin(), transfers.rend(), [&](const Transfer& transfer) {
    return transfer.turn == turn && transfer.origin.is_read == is_read;
  });
  return found == transfers.rend() ? nullptr : &*found;
}

// These two report what is wrong, and the transfer is then over.
bool is_there(Transfer& transfer) {
  const LentMemory::Presence presence = transfer.memory.presence();
  if (presence != LentMemory::Presence::there) {
    report_gone(transfer.origin, transfer.memory.region(), presence);
    transfer.state = State::over;
  }
  return presence == LentMemory::Presence::there;
}

bool is_intact(Transfer& transfer) {
  // Sources on the stack of a `main` that has returned are in use again.
  if (transfer.state == State::unwatched || (!transfer.origin.is_read && is_process_exiting())) {
    return true;
  }
  if (transfer.state == State::over || !is_there(transfer)) {
    return false;
  }
  const LentMemory& memory = transfer.memory;
  const std::optional<Word> change = transfer.state == State::hidden
                                         ? memory.first_without_junk()
                                         : memory.first_difference(samples.at(transfer.sample));
  if (change) {
    report_changed(transfer.origin, memory.region(), *change);
    transfer.state = State::over;
  }
  return !change;
}

// It stops watching the memory. A read has still to be waited for, and a write may have yet to start.
void settle(Transfer& transfer) {
  if (is_intact(transfer)) {
    if (transfer.state == State::hidden) {
      transfer.memory.restore(samples.at(transfer.sample));
    }
    transfer.state = State::unwatched;
  }
}

void finish(Transfer& transfer) {
  settle(transfer);
  transfer.state = State::over;
}

// The memory must be there.
void take_sample(Transfer& transfer, State state) {
  if (const std::optional<Word> place = samples.add(transfer.memory.sample_size())) {
    transfer.sample = *place;
    transfer.state = state;
    transfer.memory.save(samples.at(*place));
  }
}

// It takes the place of earlier transfers of the same kind and bytes, as none can be learnt of later than it.
Transfer& add(const Command& command, bool is_read, bool starts_now) {
  const CommandOrder& order = command.order;
  const Region& lent = order.accesses[is_read ? 1 : 0].region;
  unsigned repeats = 0;
  for_each_over(lent, [&](Transfer& earlier) {
    if (earlier.origin.is_read == is_read && earlier.memory.region() == lent && starts_now &&
        is_before(earlier.turn, order.position)) {
      repeats = earlier.repeats + 1;
      finish(earlier);
    }
  });
  [[maybe_unused]] static const int registered = std::atexit(note_process_exiting);
  if (!transfers.empty()) {
    const Region& newest = transfers.back().memory.region();
    lowest = std::min(lowest, newest.start);
    highest = std::max(highest, newest.end());
  }
  is_any_transfer_kept.store(true, std::memory_order_relaxed);
  has_reads.store(is_read || has_reads.load(std::memory_order_relaxed), std::memory_order_relaxed);
  return transfers.emplace_back(
      Transfer{.turn = order.position.turn,
               .memory = {lent, is_read ? largest_whole_target : largest_whole_source},
               .origin = {command.type, command.enqueued_at, is_read, order.accesses[is_read ? 0 : 1]},
               .repeats = repeats});
}

bool is_copy(cl_command_type type) {
  return type == CL_COMMAND_READ_BUFFER || type == CL_COMMAND_READ_BUFFER_RECT || type == CL_COMMAND_READ_IMAGE ||
         type == CL_COMMAND_WRITE_BUFFER || type == CL_COMMAND_WRITE_BUFFER_RECT || type == CL_COMMAND_WRITE_IMAGE ||
         type == CL_COMMAND_SVM_MEMCPY;
}

bool is_unwaited_read(const Transfer& transfer) {
  return transfer.origin.is_read && !transfer.needs_no_wait && !is_known(transfer.turn);
}

// Whether something other than its queue could yet tell the program that a command has ended.
bool can_be_learnt(const StateLock& /*lock*/, Turn turn, Queue& queue, std::span<const Ref<Object>> objects) {
  const auto is_witness = [&](const Ref<Object>& object) {
    if ((object->slot().kind & Event::kinds) == 0) {
      return !static_cast<Memory&>(*object).destructor_callbacks().is_empty();
    }
    const Position& position = static_cast<const Event&>(*object).command().order.position;
    return position.turn == turn || is_before(turn, position);
  };
  return std::ranges::any_of(objects, is_witness) || !queue.context().destructor_callbacks().is_empty() ||
         std::ranges::any_of(queue.backlog().unfinished, &Command::can_signal_host) ||
         std::ranges::any_of(turn.timeline->family->members, [&](Timeline* other) {
           return other != turn.timeline && is_before(turn, end_of(*other));
         });
}

// After the program's own static objects, which may wait when they are destroyed.
[[gnu::destructor]] void report_unwaited_reads() {
  if (!has_reads) {
    return;
  }
  const StateLock lock;
  for (const Transfer& transfer : transfers) {
    if (is_unwaited_read(transfer)) {
      report_never_waited(transfer.origin, transfer.memory.region(), false);
    }
  }
}

// The memory that they were lent may have gone with the test. What has all its junk is not in use for anything else,
// and the program may yet wait for it.
const AtEndOfTest drop_transfers([] {
  report_unwaited_reads();
  const StateLock lock;
  for (const Transfer& transfer : transfers) {
    const LentMemory& memory = transfer.memory;
    if (transfer.state == State::hidden && memory.presence() == LentMemory::Presence::there &&
        !memory.first_without_junk()) {
      memory.restore(samples.at(transfer.sample));
    }
  }
  transfers.clear();
  drop_those_over();
});

}  // namespace

void note_what_is_lent(Command& command, Accesses accesses) {
  if (accesses.size() != 2 || !is_copy(command.type) || accesses[0].region.size() == 0) {
    return;
  }
  const CommandAccess& source = accesses[0];
  const CommandAccess& target = accesses[1];
  const bool is_fine_grained = source.svm != nullptr && (source.svm->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
  // As in a read that brings the memory under a CL_MEM_USE_HOST_PTR object up to date.
  const bool is_in_place = source.region.overlaps(target.region);
  CommandOrder& order = command.order;
  order.lends_source = (source.is_on_host() || is_fine_grained) && !is_in_place && is_enabled(Check::write_source);
  order.lends_target = target.is_on_host() && is_enabled(Check::unwaited_read);
  order.may_hide_target =
      order.lends_target && !work_may_lag() && !is_in_place && !is_watched_host_memory(target.region);
}

void transfer_enqueued(const StateLock& /*lock*/, Command& command, bool starts_now, bool watches_now) {
  if (transfers.size() >= most_transfers || samples.is_full()) {
    std::ranges::for_each(transfers, finish);
    drop_those_over();
  }
  for (const bool is_read : {false, true}) {
    if (is_read ? command.order.lends_target : command.order.lends_source) {
      Transfer& transfer = add(command, is_read, starts_now);
      if (watches_now) {
        take_sample(transfer, State::sampled);
      }
    }
  }
}

void transfer_starts(const StateLock& /*lock*/, Command& command) {
  CommandOrder& order = command.order;
  const bool is_late = !order.kept_accesses.empty();
  bool is_all_well = true;
  for (const bool is_read : {false, true}) {
    Transfer* transfer =
        (is_read ? order.lends_target : order.lends_source) ? find(order.position.turn, is_read) : nullptr;
    if (transfer == nullptr) {
      continue;
    }
    if (is_late && !(transfer->state == State::unwatched ? is_there(*transfer) : is_intact(*transfer))) {
      is_all_well = false;
      order.skips_work = is_read || transfer->memory.presence() == LentMemory::Presence::unmapped;
    } else if (is_read) {
      transfer->state = State::unwatched;
    } else if (transfer->state == State::unwatched) {
      take_sample(*transfer, State::sampled);
    }
  }
  if (!is_all_well) {
    drop_those_over();
  }
}

void read_ended(const StateLock& /*lock*/, Command& command, bool has_succeeded) {
  Transfer* read = find(command.order.position.turn, true);
  if (read == nullptr) {
    return;
  }
  if (!has_succeeded) {
    read->state = State::over;
    drop_those_over();
  } else if (command.order.may_hide_target && read->repeats < most_hidden_in_a_row) {
    take_sample(*read, State::hidden);
    if (read->state == State::hidden) {
      read->memory.fill_with_junk();
    }
  }
}

void settle_transfers(const StateLock& /*lock*/, Turn user, const CommandAccess& access) {
  for_each_over(access.region, [&](Transfer& transfer) {
    if (transfer.turn == user) {
      return;
    }
    if (access.writes || transfer.state == State::hidden) {
      settle(transfer);
    } else {
      std::ignore = is_intact(transfer);
    }
  });
}

void settle_all_transfers(const StateLock& /*lock*/) {
  std::ranges::for_each(transfers, settle);
  drop_those_over();
}

void finish_known_transfers(const StateLock& /*lock*/) {
  for (Transfer& transfer : transfers) {
    if (is_known(transfer.turn)) {
      finish(transfer);
    }
  }
  drop_those_over();
}

void forget_transfers(const StateLock& /*lock*/, const Region& bytes) {
  for_each_over(bytes, [](Transfer& transfer) { transfer.state = State::over; });
}

void disown_transfers() {
  for (Transfer& transfer : transfers) {
    transfer.needs_no_wait = true;
  }
}

void check_not_read_early(const void* bytes, std::size_t size) {
  if (!has_reads.load(std::memory_order_relaxed) || bytes == nullptr) {
    return;
  }
  const Region given = Region::linear(to_word(bytes), size);
  const bool is_junk = starts_with_junk(given);
  const StateLock lock;
  for (const Transfer& transfer : transfers) {
    const bool is_source = (is_junk && transfer.state == State::hidden) || share_bytes(transfer.memory.region(), given);
    if (is_source && is_unwaited_read(transfer)) {
      report_used_early(transfer.origin, transfer.memory.region());
      return;
    }
  }
}

void check_no_junk_in(const Region& source) {
  if (!has_reads.load(std::memory_order_relaxed)) {
    return;
  }
  const StateLock lock;
  const auto is_hidden = [](const Transfer& transfer) { return transfer.state == State::hidden; };
  const auto hidden = std::ranges::find_if(transfers, is_hidden);
  if (hidden != transfers.end() && starts_with_junk(source) &&
      std::ranges::none_of(transfers, [&](const Transfer& transfer) {
        return is_hidden(transfer) && transfer.memory.region().overlaps(source);
      })) {
    report_used_early(hidden->origin, hidden->memory.region());
  }
}

void check_reads_of_released(Queue& queue) {
  if (!has_reads) {
    return;
  }
  const std::vector<Ref<Object>> objects = living_objects(Event::kinds | Memory::kinds);
  const StateLock lock;
  for (Transfer& transfer : transfers) {
    if (transfer.turn.timeline == queue.timeline() && is_unwaited_read(transfer) &&
        !can_be_learnt(lock, transfer.turn, queue, objects)) {
      report_never_waited(transfer.origin, transfer.memory.region(), true);
      transfer.needs_no_wait = true;
    }
  }
}

}  // namespace clmimic::sim

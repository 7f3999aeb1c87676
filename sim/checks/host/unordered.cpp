#include "sim/checks/host/unordered.hpp"

#include "icd/report.hpp"
#include "sim/checks/host/object_text.hpp"
#include "sim/checks/host/timeline.hpp"
#include "sim/runtime/core/findings.hpp"
#include "sim/runtime/core/memory.hpp"
#include "sim/runtime/core/regions.hpp"

namespace clmimic::sim {
namespace {

// At these lengths, the older half of a history is dropped. The second is for a queue that may only get a rival later.
constexpr std::size_t longest_history = 256;
constexpr std::size_t longest_history_alone = 16;
// A kernel's sets can take a bit for each byte, so a queue keeps only those of kernels over about this much.
constexpr Word most_extent_traced = Word{256} << 20U;

enum class Deed : std::uint8_t { read, write, atomic_update };
constexpr std::array all_deeds{Deed::write, Deed::read, Deed::atomic_update};

struct Conflict {
  Word address;
  Deed earlier;
  Deed later;
};

const ByteSet& bytes_of(const KernelTrace& trace, Deed deed) {
  const TouchedBytes& touched = *trace.touched;
  if (deed == Deed::atomic_update) {
    return touched.updated;
  }
  return deed == Deed::read ? touched.read : touched.written;
}

bool may_do(const PastAccess& touch, Deed deed) {
  if (deed == Deed::atomic_update) {
    return touch.trace && touch.writes;
  }
  return deed == Deed::read ? touch.reads : touch.writes;
}

std::optional<Word> first_in(const ByteSet& bytes, const Region& rows, const Region& within) {
  std::optional<Word> found;
  rows.for_each_run([&](Word start, Word /*packed*/, Word length) {
    const Word first = std::max(start, within.start);
    const Word end = std::min(start + length, within.end());
    found = found || first >= end ? found : bytes.first_in(first, end);
  });
  return found;
}

std::optional<Word> first_in_both(const ByteSet& left, const ByteSet& right, Word start, Word end) {
  std::optional<Word> next = left.first_in(right);
  if (!next || *next >= start) {
    return next && *next < end ? next : std::nullopt;
  }
  // That one is in another object, so each set takes its turn to pass over what the other lacks.
  while ((next = left.first_in(start, end))) {
    const std::optional<Word> other = right.first_in(*next, end);
    if (!other || other == next) {
      return other;
    }
    start = *other;
  }
  return std::nullopt;
}

std::optional<Word> first_shared(const PastAccess& left, Deed left_deed, const PastAccess& right, Deed right_deed) {
  if (left.trace && right.trace) {
    return first_in_both(bytes_of(*left.trace, left_deed), bytes_of(*right.trace, right_deed),
                         std::max(left.region.start, right.region.start),
                         std::min(left.region.end(), right.region.end()));
  }
  if (left.trace) {
    return first_in(bytes_of(*left.trace, left_deed), right.region, left.region);
  }
  return right.trace ? first_in(bytes_of(*right.trace, right_deed), left.region, right.region)
                     : first_shared_byte(left.region, right.region);
}

std::optional<Conflict> find_conflict(const PastAccess& earlier, const PastAccess& later, bool shares_atomics) {
  for (const Deed first : all_deeds) {
    for (const Deed second : all_deeds) {
      const bool is_harmless = first == second && (first == Deed::read || (first != Deed::write && shares_atomics));
      if (is_harmless || !may_do(earlier, first) || !may_do(later, second)) {
        continue;
      }
      if (const std::optional<Word> address = first_shared(earlier, first, later, second)) {
        return Conflict{*address, first, second};
      }
    }
  }
  return std::nullopt;
}

std::string name_of(const PastAccess& touch) {
  return touch.trace ? fmt::format("kernel '{}'", printable(touch.trace->name))
                     : std::string(call_that_enqueues(touch.type));
}

HostPlace place_of(const PastAccess& touch) {
  return {name_of(touch) + (touch.trace ? " launched" : " called"), touch.enqueued_at};
}

std::string_view verb_for(Deed deed) {
  constexpr std::array<std::string_view, 3> verbs{"reads", "writes", "atomically updates"};
  return verbs.at(static_cast<std::size_t>(deed));
}

std::string describe_byte(const CommandAccess& access, Word address) {
  if (const Memory* memory = access.memory) {
    return fmt::format("byte {} of the {} ({})", address - to_word(memory->data()), noun_for(*memory),
                       counted(memory->size(), "byte"));
  }
  if (access.svm != nullptr) {
    return fmt::format("byte {} of the SVM allocation ({})", address - to_word(access.svm->device_data()),
                       counted(access.svm->size, "byte"));
  }
  return fmt::format("byte {} of the host's memory that it was given", address - access.region.start);
}

void report(const PastAccess& earlier, const PastAccess& later, const CommandAccess& access, const Conflict& conflict) {
  const bool is_one_queue = earlier.position.turn.timeline == later.position.turn.timeline;
  Finding finding{
      .check = Check::unordered,
      .title = is_one_queue ? "unordered commands on an out-of-order queue touch the same bytes"
                            : "unordered commands on two queues touch the same bytes",
      .details = {fmt::format("{} {} {}, which {} {}", name_of(later), verb_for(conflict.later),
                              describe_byte(access, conflict.address), name_of(earlier), verb_for(conflict.earlier)),
                  fmt::format("nothing orders the two: use an event{}, or wait for the first on the host",
                              is_one_queue ? " or a barrier" : "")}};
  if (!access.is_on_host()) {
    finding.host_places.push_back(access.memory != nullptr ? creation_of(*access.memory) : creation_of(*access.svm));
  }
  finding.host_places.insert(finding.host_places.end(), {place_of(earlier), place_of(later)});
  report_finding(finding);
}

const SvmAllocation* svm_of(const CommandAccess& access) {
  return access.memory != nullptr ? access.memory->storage().svm() : access.svm;
}

bool is_fine_grained(const CommandAccess& access) {
  const SvmAllocation* svm = svm_of(access);
  return svm != nullptr && (svm->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0;
}

bool finds_conflict_in(const Timeline& other, const PastAccess& touch, const CommandAccess& access) {
  const Position& position = touch.position;
  for (auto earlier = other.history.rbegin(); earlier != other.history.rend(); ++earlier) {
    const Turn turn = earlier->position.turn;
    if ((!earlier->writes && !touch.writes) || !earlier->region.overlaps(touch.region) || turn == position.turn) {
      continue;
    }
    // A command that is cancelled lets those after it start before those ahead of it.
    if (is_known(turn) || is_before(turn, position) || is_before(position.turn, earlier->position)) {
      continue;
    }
    const bool shares_atomics = other.device == position.turn.timeline->device || is_fine_grained(access);
    if (const std::optional<Conflict> conflict = find_conflict(*earlier, touch, shares_atomics)) {
      report(*earlier, touch, access, *conflict);
      return true;
    }
  }
  return false;
}

bool has_no_conflict(const PastAccess& touch, const CommandAccess& access) {
  const Position& position = touch.position;
  return std::ranges::none_of(position.turn.timeline->family->members, [&](const Timeline* other) {
    const bool is_all_before = other == position.turn.timeline && position.follows + 1 == other->last;
    return !is_all_before && finds_conflict_in(*other, touch, access);
  });
}

void remember(PastAccess touch, std::size_t longest) {
  std::vector<PastAccess>& history = touch.position.turn.timeline->history;
  if (history.size() >= longest) {
    std::erase_if(history, [](const PastAccess& old) { return is_known(old.position.turn); });
    history.erase(history.begin(), history.end() - static_cast<std::ptrdiff_t>(std::min(history.size(), longest / 2)));
  }
  history.push_back(std::move(touch));
}

void drop_old_traces(std::vector<PastAccess>& history) {
  const KernelTrace* newer = nullptr;
  Word extent = 0;
  for (auto old = history.rbegin(); old != history.rend(); ++old) {
    if (!old->trace || old->trace.get() == newer) {
      continue;
    }
    if (extent > most_extent_traced) {
      history.erase(history.begin(), old.base());
      return;
    }
    newer = old->trace.get();
    extent += newer->extent;
  }
}

bool is_map_or_unmap(cl_command_type type) {
  return type == CL_COMMAND_MAP_BUFFER || type == CL_COMMAND_MAP_IMAGE || type == CL_COMMAND_SVM_MAP ||
         type == CL_COMMAND_UNMAP_MEM_OBJECT || type == CL_COMMAND_SVM_UNMAP;
}

bool really_touches(const Command& command, const CommandAccess& access) {
  if (!is_map_or_unmap(command.type)) {
    return access.region.size() != 0;
  }
  const bool is_unmap = command.type == CL_COMMAND_UNMAP_MEM_OBJECT || command.type == CL_COMMAND_SVM_UNMAP;
  return !access.is_on_host() && !is_fine_grained(access) && (access.writes || !is_unmap);
}

}  // namespace

bool has_rivals(const StateLock& /*lock*/, const Queue& queue) {
  const Timeline& own = *queue.timeline();
  return (queue.flags() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 || own.family->living > 1 ||
         std::ranges::any_of(own.family->members,
                             [&](const Timeline* other) { return other != &own && !other->history.empty(); });
}

void check_accesses(const StateLock& lock, const Command& command) {
  const CommandOrder& order = command.order;
  const bool is_alone = !has_rivals(lock, *command.queue);
  if ((is_alone && order.is_blocking) || is_known(order.position.turn)) {
    return;
  }
  for (const CommandAccess& access : order.accesses) {
    if (!really_touches(command, access) || (is_alone && access.is_on_host())) {
      continue;
    }
    PastAccess touch{
        order.position, access.region, !access.writes, access.writes, command.type, command.enqueued_at, {}};
    if (!is_alone && !has_no_conflict(touch, access)) {
      return;
    }
    if (!order.is_blocking) {
      remember(std::move(touch), is_alone ? longest_history_alone : longest_history);
    }
  }
}

void check_kernel(const StateLock& /*lock*/, const Command& command, const std::shared_ptr<const KernelTrace>& trace,
                  Accesses reachable) {
  if (is_known(command.order.position.turn)) {
    return;
  }
  drop_old_traces(command.order.position.turn.timeline->history);
  bool is_clean = true;
  for (const CommandAccess& access : reachable) {
    // Atomics on shared memory can order a running kernel with the host, and with other kernels.
    if (is_fine_grained(access) && command.queue->context().has_svm_atomics()) {
      continue;
    }
    const auto does = [&](Deed deed) {
      return bytes_of(*trace, deed).first_in(access.region.start, access.region.end()).has_value();
    };
    PastAccess touch{command.order.position,
                     access.region,
                     does(Deed::read),
                     does(Deed::write) || does(Deed::atomic_update),
                     command.type,
                     command.enqueued_at,
                     trace};
    if (touch.reads || touch.writes) {
      is_clean = is_clean && has_no_conflict(touch, access);
      remember(std::move(touch), longest_history);
    }
  }
}

void forget_touches(const StateLock& /*lock*/, const Region& bytes) {
  for (Timeline* timeline : all_timelines()) {
    std::erase_if(timeline->history, [&](const PastAccess& touch) { return touch.region.overlaps(bytes); });
  }
}

}  // namespace clmimic::sim

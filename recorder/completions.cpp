#include "recorder/completions.hpp"

#include <pthread.h>

#include <set>

#include "icd/host_memory.hpp"
#include "recorder/watched_uses.hpp"

namespace clmimic {
namespace {

constexpr std::size_t fewest_between_collections = 64;

// Commands by the host memory that they are yet to have recorded.
class RegionIndex {
 public:
  void add(const Region& region, PendingCommand* command) {
    entries_.emplace(std::pair(region.start, command), region.end());
    longest_ = std::max(longest_, region.end() - region.start);
  }
  void remove(const Region& region, PendingCommand* command) {
    entries_.erase({region.start, command});
    longest_ = entries_.empty() ? 0 : longest_;
  }
  [[nodiscard]] PendingCommand* find_overlap(const Region& region,
                                             const std::function<bool(const PendingCommand&)>& is_wanted = {}) const {
    auto entry = entries_.lower_bound({region.start - std::min(region.start, longest_), nullptr});
    for (; entry != entries_.end() && entry->first.first < region.end(); ++entry) {
      if (entry->second > region.start && (!is_wanted || is_wanted(*entry->first.second))) {
        return entry->first.second;
      }
    }
    return nullptr;
  }

 private:
  std::map<std::pair<Word, PendingCommand*>, Word> entries_;
  Word longest_ = 0;
};

// One thread's commands on one queue sort together, in the order in which the driver got them.
struct Turn {
  Word queue;
  std::uint32_t thread;
  Serial serial;
  auto operator<=>(const Turn&) const = default;
};

struct CompletionTables {
  CompletionTables() {
    // A child has none of the driver's threads, so nothing that was pending will finish there.
    pthread_atfork(nullptr, nullptr,
                   [] { new (&process_wide<CompletionTables>().pending) std::map<Turn, PendingRef>; });
  }

  std::map<Turn, PendingRef> pending;
  RegionIndex downloads;
  RegionIndex uploads;
  RegionIndex watched_writes;
  std::size_t native_kernels = 0;
  // Those that were enqueued behind a user event that is still closed.
  std::vector<PendingRef> gated;
  std::size_t collect_at = fewest_between_collections;
  std::atomic<bool> any = false;
  std::atomic<std::uint64_t> arrivals = 0;
};

CompletionTables& completion_tables() { return process_wide<CompletionTables>(); }

std::atomic<bool> has_simulated_events = false;

struct Finished {
  Turn turn;
  PendingRef command;
  Completion completion;
};

template <typename StatusOf>
std::vector<Finished> find_finished(StatusOf&& status_of) {
  std::vector<Finished> finished;
  Turn from{};
  while (true) {
    Finished next;
    {
      const auto guard = lock_tables();
      const auto found = completion_tables().pending.lower_bound(from);
      if (found == completion_tables().pending.end()) {
        break;
      }
      std::tie(next.turn, next.command) = *found;
    }
    from = {next.turn.queue, next.turn.thread, next.turn.serial + 1};
    next.completion.status = status_of(*next.command);
    if (next.completion.status <= CL_COMPLETE) {
      finished.push_back(std::move(next));
    } else if (next.command->in_order) {
      from = {from.queue, from.thread + 1, 0};
    }
  }
  std::ranges::sort(finished, {}, [](const Finished& each) { return each.turn.serial; });
  return finished;
}

cl_int status_of(const PendingCommand& command) {
  cl_int status = CL_QUEUED;
  const cl_int error = command.driver.ask(CallId::clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                          sizeof(status), &status, Word{0});
  return error == CL_SUCCESS ? status : error;
}

void wait_for(const PendingCommand& command) { command.driver.ask(CallId::clWaitForEvents, 1, &command.event); }

void take_download(PendingCommand& command, bool is_there) {
  if (const auto host = std::exchange(command.download, std::nullopt)) {
    completion_tables().downloads.remove(*host, &command);
    if (is_there) {
      record_host_bytes(command.serial, Purpose::download, *host);
    } else {
      record_data(command.serial, Purpose::overwritten, {});
    }
  }
}

void take_upload(PendingCommand& command, bool is_there) {
  if (const auto host = std::exchange(command.upload, std::nullopt)) {
    completion_tables().uploads.remove(*host, &command);
    if (is_there && command.is_unmap) {
      record_host_bytes(command.serial, Purpose::upload, *host);
    } else if (is_there && is_still_mapped(host->start, host->end() - host->start)) {
      record_data(command.serial, Purpose::upload, Recording::get().sink.store(*host, ChunkUse::unsteady));
    }
  }
}

bool awaits_earlier_download(const PendingCommand& command) {
  return completion_tables().downloads.find_overlap(
             *command.upload, [&](const PendingCommand& read) { return read.serial < command.serial; }) != nullptr;
}

// Taken as soon as their source is filled, since a later read may overwrite it before they are seen to finish.
void take_uploads_fed_from(const Region& host) {
  const auto is_ready = [](const PendingCommand& write) {
    return !write.is_unmap && !write.upload_awaits_device && !write.gates.any_closed() &&
           !awaits_earlier_download(write);
  };
  while (PendingCommand* write = completion_tables().uploads.find_overlap(host, is_ready)) {
    take_upload(*write, true);
  }
}

// Of several commands that wrote the same memory, only the last one's bytes are still there.
void take_bytes(const std::vector<Finished>& finished) {
  std::set<std::pair<const WatchedRoot*, Range>> results;
  std::set<std::pair<Word, Word>> downloads;
  for (const Finished& each : std::views::reverse(finished)) {
    PendingCommand& command = *each.command;
    for (WatchedUse& use : std::exchange(command.watched, {})) {
      end_writing(use);
      completion_tables().watched_writes.remove(use.root->watch.region(), &command);
      if (use.writes && results.emplace(use.root.get(), use.range).second) {
        record_host_result(command.serial, use);
      }
    }
    const bool is_plain_read = command.download && command.download->is_contiguous() && !command.is_map &&
                               completion_tables().uploads.find_overlap(*command.download) == nullptr;
    if (finished.size() > 1 && is_plain_read && each.completion.status == CL_COMPLETE &&
        !downloads.emplace(command.download->start, command.download->size()).second) {
      take_download(command, false);
    }
  }
  for (const Finished& each : finished) {
    const std::optional<Region> filled = each.command->download;
    take_download(*each.command, each.completion.status == CL_COMPLETE);
    take_upload(*each.command, true);
    if (filled) {
      take_uploads_fed_from(*filled);
    }
  }
}

void read_times(Finished& finished) {
  const PendingCommand& command = *finished.command;
  for (Word point = 0; point < profiling_points; ++point) {
    cl_ulong time = 0;
    if (command.driver.ask(CallId::clGetEventProfilingInfo, command.event, CL_PROFILING_COMMAND_QUEUED + point,
                           sizeof(time), &time, Word{0}) != CL_SUCCESS) {
      break;
    }
    finished.completion.times.push_back(time);
  }
}

// The simulator would take these events for the program's leaks. A real driver may be in no state for a call by now.
[[gnu::destructor]] void release_simulated_events() {
  if (!has_simulated_events) {
    return;
  }
  std::vector<Word> events;
  const Driver* simulator = nullptr;
  {
    const auto guard = lock_tables();
    completion_tables().any = false;
    for (const auto& [turn, command] : completion_tables().pending) {
      if (command->driver.is_simulator()) {
        simulator = &command->driver;
        events.push_back(command->event);
      }
    }
  }
  for (const Word event : events) {
    simulator->ask(CallId::clReleaseEvent, event);
  }
}

}  // namespace

PendingCommand::PendingCommand(const Invocation& invocation, Word own_event, bool on_in_order_queue)
    : driver(invocation.driver),
      serial(invocation.serial),
      queue(invocation.call.value("command_queue")),
      event(own_event),
      in_order(on_in_order_queue),
      is_map(clmimic::is_map(invocation.call.id())),
      is_unmap(clmimic::is_unmap(invocation.call.id())),
      is_native_kernel(invocation.call.id() == CallId::clEnqueueNativeKernel) {}

PendingCommand::~PendingCommand() { driver.ask(CallId::clReleaseEvent, event); }

void add_pending(const PendingRef& command) {
  bool are_many = false;
  {
    const auto guard = lock_tables();
    command->arrival = completion_tables().arrivals++;
    completion_tables().pending.emplace(Turn{command->queue, this_thread_number(), command->serial}, command);
    completion_tables().any = true;
    has_simulated_events = has_simulated_events || command->driver.is_simulator();
    if (command->download) {
      completion_tables().downloads.add(*command->download, command.get());
    }
    if (command->upload) {
      completion_tables().uploads.add(*command->upload, command.get());
    }
    for (const WatchedUse& use : command->watched) {
      if (use.writes) {
        completion_tables().watched_writes.add(use.root->watch.region(), command.get());
      }
    }
    completion_tables().native_kernels += command->is_native_kernel ? 1 : 0;
    // Another thread may have set the user event since the command was enqueued.
    if (command->gates.any_closed()) {
      completion_tables().gated.push_back(command);
    } else {
      begin_writing(command->watched);
    }
    are_many = completion_tables().pending.size() >= completion_tables().collect_at;
  }
  // A program that seldom waits would otherwise keep all its events alive.
  if (are_many) {
    collect_finished();
  }
}

std::uint64_t next_arrival() { return completion_tables().arrivals.load(std::memory_order_relaxed); }

void collect_finished(Drained drained) {
  if (!completion_tables().any) {
    return;
  }
  std::vector<Finished> finished = find_finished([&](const PendingCommand& command) {
    const cl_int status = status_of(command);
    if (status <= CL_COMPLETE || command.queue != drained.queue || command.arrival >= drained.before_arrival) {
      return status;
    }
    wait_for(command);
    return status_of(command);
  });
  for (Finished& each : finished) {
    if (each.command->is_profiled) {
      read_times(each);
    }
  }
  const auto guard = lock_tables();
  take_bytes(finished);
  for (Finished& each : finished) {
    if (completion_tables().pending.erase(each.turn) != 0) {
      completion_tables().native_kernels -= each.command->is_native_kernel ? 1 : 0;
      Recording::get().writer.write(each.command->serial, std::move(each.completion));
    }
  }
  completion_tables().any = !completion_tables().pending.empty();
  completion_tables().collect_at = std::max(fewest_between_collections, 2 * completion_tables().pending.size());
}

void collect_bytes_in_callback(Word event, cl_int status) {
  if (!completion_tables().any) {
    return;
  }
  const std::vector<Finished> finished = find_finished(
      [&](const PendingCommand& command) { return command.event == event ? status : status_of(command); });
  const auto guard = lock_tables();
  take_bytes(finished);
}

void wait_and_collect(const PendingRef& command) {
  wait_for(*command);
  collect_finished();
}

void protect_from_overwriting(const Region& host) {
  if (!completion_tables().any) {
    return;
  }
  std::vector<PendingRef> endangered;
  bool overlaps = false;
  {
    const auto guard = lock_tables();
    overlaps = is_being_downloaded(host);
    if (completion_tables().uploads.find_overlap(host) != nullptr) {
      for (const auto& [turn, command] : completion_tables().pending) {
        if (command->upload && command->upload->overlaps(host) && !command->gates.any_closed()) {
          endangered.push_back(command);
        }
      }
    }
  }
  // The one case in which a call waits where it would not on the bare driver. No user event is in the way, so it ends.
  std::ranges::for_each(endangered, wait_and_collect);
  if (overlaps) {
    collect_finished();
  }
}

void collect_ungated_input(Serial serial) {
  collect_finished();
  // Declared before the lock is taken, so that no event is released under it.
  std::vector<PendingRef> released;
  std::vector<PendingRef> maps;
  const auto guard = lock_tables();
  for (PendingRef& command : completion_tables().gated) {
    if (!command->gates.any_closed()) {
      released.push_back(std::move(command));
    }
  }
  std::erase(completion_tables().gated, nullptr);

  for (const PendingRef& command : released) {
    record_host_changes(serial, command->watched);
  }
  for (const PendingRef& command : released) {
    begin_writing(command->watched);
    if (const PendingRef& map = maps.emplace_back(command->ends_map.lock()); map && map->download) {
      // The mapping ends before the program could have seen it begin.
      take_download(*map, false);
      take_upload(*command, false);
    } else if (command->upload &&
               (command->is_unmap || (!command->upload_awaits_device && !awaits_earlier_download(*command)))) {
      take_upload(*command, true);
    }
  }
}

bool may_device_write_to(const Region& host) {
  return completion_tables().native_kernels != 0 || completion_tables().watched_writes.find_overlap(host) != nullptr;
}

bool is_being_downloaded(const Region& host) { return completion_tables().downloads.find_overlap(host) != nullptr; }

bool is_pending_event(Word event) {
  const auto guard = lock_tables();
  return std::ranges::any_of(completion_tables().pending,
                             [&](const auto& entry) { return entry.second->event == event; });
}

void record_host_bytes(Serial serial, Purpose purpose, const Region& host) {
  if (is_still_mapped(host.start, host.end() - host.start)) {
    record_data(serial, purpose, Recording::get().sink.store(host, ChunkUse::unsteady));
    all_watched_memory().absorb(host);
  }
}

}  // namespace clmimic

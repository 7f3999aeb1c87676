#include "replayer/live/execution.hpp"

#include "icd/report.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/events.hpp"
#include "replayer/live/host_transfers.hpp"
#include "replayer/live/matching.hpp"
#include "replayer/live/survivors.hpp"
#include "replayer/live/switching.hpp"

namespace clmimic {
namespace {

using Use = Access::Use;

using Uploads = std::vector<std::shared_ptr<const Origin>>;

void deliver_download(Replay& replay, const Command& command, const Outcome& outcome) {
  const Blob* bytes = download_for(outcome, 0);
  if (command.mapping) {
    command.mapping->was_filled = bytes != nullptr;
  }
  if (bytes == nullptr) {
    return;
  }
  if (command.upload) {
    // From the host to the host, which needs no recording.
    std::memmove(from_word<void*>(command.download->start), from_word<void*>(command.upload->start),
                 command.upload->size());
  } else {
    deliver(replay, *bytes, *command.download, 0);
  }
  if (!command.accesses.empty() && command.accesses.front().use != Use::read_back) {
    restore_uploads(replay, command.accesses.front(), *command.download);
  }
  replay.watched_memory.absorb(*command.download);
}

// The program's function runs here and now, on the bytes that the recorded one was given.
Uploads run_native_kernel(LiveCall& live, const Command& command, const Outcome& outcome) {
  NativeCall& native = *command.native;
  Mapping arguments(native.arguments.size() + 1);
  std::ranges::copy(native.arguments, arguments.data());
  std::deque<Mapping> memory;
  std::vector<Region> buffers;
  for (const Word offset : native.buffer_offsets) {
    const Blob* bytes = download_for(outcome, buffers.size());
    if (bytes == nullptr || bytes->size != command.accesses[buffers.size()].region.size() ||
        offset + sizeof(Word) > native.arguments.size()) {
      return {};
    }
    const Word address = to_word(memory.emplace_back(bytes->size + 1).data());
    deliver(live.replay, *bytes,
            buffers.emplace_back(Region::linear(address, command.accesses[buffers.size()].region.size())), 0);
    std::memcpy(arguments.data() + offset, &address, sizeof(address));
  }
  ++live.replay.native_kernels_running;
  live.lock.unlock();
  from_word<void (*)(void*)>(native.function)(native.arguments.empty() ? nullptr : arguments.data());
  live.lock.lock();
  --live.replay.native_kernels_running;
  if (live.replay.simulation != nullptr) {
    throw Miss();
  }
  Uploads uploads;
  for (const Region& buffer : buffers) {
    uploads.push_back(take_upload(live.replay, buffer, {0, buffer.size()}));
  }
  return uploads;
}

void deliver_host_results(LiveCall& live, const Command& command, const Outcome& outcome) {
  std::size_t next_buried = 0;
  for (const Data& result : outcome.results) {
    if (result.purpose != Purpose::host_result || result.object >= command.accesses.size()) {
      continue;
    }
    const Access& access = command.accesses[result.object];
    const std::vector<Buried>& recorded = outcome.buried_after[next_buried++];
    Watch* watch = access.allocation->watch.get();
    if (watch == nullptr) {
      continue;
    }
    const bool is_whole_access = access.region.is_contiguous() && result.offset == access.region.start;
    const std::vector<Buried> buried = buried_in(access, result.object);
    for (std::size_t index = 0; is_whole_access && index < std::min(buried.size(), recorded.size()); ++index) {
      if (const auto reason =
              find_survivor(live.replay.knowledge.contents, command, buried[index], recorded[index], &result.blob)) {
        diverge_from(live, outcome, *reason);
      }
    }
    deliver(live.replay, result.blob, watch->region(), result.offset);
    // What the program itself uploaded there is still its own, whatever the recorded program had.
    const Region span = Region::linear(result.offset, result.blob.size);
    if (!command.kernel && watch->region().is_contiguous()) {
      restore_uploads(live.replay, {access.allocation, span, Use::read, -1, true, {}, 0, {}},
                      span.moved_to(watch->region().start + span.start));
    }
    watch->look({result.offset, result.blob.size});
  }
}

void conclude(Command& command, Outcome& outcome) {
  const bool is_cancelled = command.gates.failure() < 0;
  const bool lacks_results = outcome.lacks_results && !is_cancelled;
  command.queue->lacks_results = command.queue->lacks_results || lacks_results;
  if (command.host_work && !is_cancelled) {
    command.host_work(command);
  }
  ++command.queue->commands_run;
  if (command.event) {
    command.event->place_in_queue = command.queue->commands_run;
    command.event->lacks_results = command.queue->order.in_order ? command.queue->lacks_results : lacks_results;
    for (const auto& action : std::exchange(command.event->when_run, {})) {
      action();
    }
  }
  // The program may keep the event long after.
  outcome.results = {};
  outcome.buried = {};
  outcome.buried_after = {};
}

// What a replay passes over, or ends at afterwards, and the simulator can do.
void miss_if_unanswered(LiveCall& live, const Command& command, const Outcome& outcome) {
  if (live.is_last_recorded) {
    end_as_recorded(live);
  }
  if (std::ranges::any_of(outcome.results, [](const Data& result) { return result.blob.is_dropped(); })) {
    diverge(live, command.id, "\n  the trace has been trimmed, and lacks the bytes that it gave");
  }
  if (command.event && !command.event->when_run.empty() && (outcome.lacks_results || command.queue->lacks_results)) {
    miss_unfinished_read(live);
  }
}

void mention_printf(const Replay& replay, const Command& command) {
  if (command.kernel && command.kernel->build && command.kernel->build->calls_printf &&
      replay.scoreboard.should_mention_printf()) {
    report(fmt::format("the program of kernel '{}' uses printf, whose output is absent from a replay",
                       printable(command.kernel->name)));
  }
}

Uploads take_effect(LiveCall& live, Command& command, Outcome& outcome) {
  Replay& replay = live.replay;
  if (replay.history) {
    miss_if_unanswered(live, command, outcome);
  }
  mention_printf(replay, command);
  replay.playback.note_command(outcome);
  live.set_thread(outcome);

  Uploads uploads;
  if (command.gates.failure() == CL_COMPLETE) {
    if (command.download) {
      deliver_download(replay, command, outcome);
    } else if (command.upload && (!command.mapping || command.mapping->was_filled)) {
      uploads.push_back(take_upload(replay, *command.upload, {0, command.upload->size()}));
      if (command.mapping) {
        replay.watched_memory.absorb(*command.upload);
      }
    } else if (command.native) {
      uploads = run_native_kernel(live, command, outcome);
    }
  }
  commit(replay.model, command, outcome.key, uploads);
  deliver_host_results(live, command, outcome);
  return uploads;
}

}  // namespace

void execute(LiveCall& live, Command& command) {
  Replay& replay = live.replay;
  // A doomed one leaves memory as it was, so the recorded results of what follows no longer match.
  const std::shared_ptr<Outcome> outcome = command.is_doomed ? std::make_shared<Outcome>() : take_match(live, command);
  const Uploads uploads = command.is_doomed ? Uploads() : take_effect(live, command, *outcome);
  if (command.event) {
    command.event->outcome = outcome;
  }
  if (replay.history) {
    replay.history->note_run(live.call, command, *outcome, uploads,
                             command.event ? final_status(*command.event) : CL_COMPLETE);
  }
  conclude(command, *outcome);
}

}  // namespace clmimic

#include "replayer/live/commands.hpp"

#include "icd/faults/failed_commands.hpp"
#include "icd/host_memory.hpp"
#include "replayer/live/answers.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/execution.hpp"
#include "replayer/live/host_transfers.hpp"

namespace clmimic {
namespace {

std::unique_ptr<Mapping> new_host_memory(Word size) { return std::make_unique<Mapping>(std::max<Word>(size, 1)); }

// Decides where a map's bytes go. Maps of one buffer share memory, as they do on real drivers.
std::unique_ptr<Mapping> place_mapping(LiveCall& live, const Answer& answer) {
  Call& call = live.call;
  for (std::size_t index = call.spec().index_of(Role::value_out); const std::string& pitch : answer.values) {
    call.append_bytes(index++, pitch);
  }
  const Memory* memory = live.replay.model.objects.find<Memory>(call.value("buffer") + call.value("image"));
  if (memory == nullptr) {
    miss_call(live);
  }
  const Transfer transfer = describe_transfer(call, live.replay.model);
  const Word offset = transfer.from.region.start - memory->layout.whole.start;
  if (call.id() == CallId::clEnqueueMapBuffer && memory->host) {
    call.returned = memory->host->start + offset;
    return nullptr;
  }
  if (call.id() == CallId::clEnqueueMapBuffer) {
    Allocation& allocation = *memory->allocation;
    if (!allocation.host_copy) {
      allocation.host_copy = new_host_memory(allocation.size);
    }
    call.returned = to_word(allocation.host_copy->data()) + transfer.from.region.start;
    return nullptr;
  }
  const Region& wanted = transfer.to.region;
  if (memory->host) {
    const Region own = memory->layout.image.within(*memory->host, load<Triple>(call.bytes("origin")),
                                                   load<Triple>(call.bytes("region")));
    if ((own.rows == 1 || own.row_pitch == wanted.row_pitch) &&
        (own.slices == 1 || own.slice_pitch == wanted.slice_pitch)) {
      call.returned = own.start;
      return nullptr;
    }
  }
  // Programs copy whole pitches, even of the last row.
  auto own_memory = new_host_memory(wanted.end() + wanted.row_pitch + wanted.slice_pitch);
  call.returned = to_word(own_memory->data());
  return own_memory;
}

std::function<void(Command&)> svm_free_callback(LiveCall& live) {
  const Call& call = live.call;
  std::vector<Word> pointers;
  std::ranges::copy(words_in(call.bytes(Role::svm_pointers)), std::back_inserter(pointers));
  return [&replay = live.replay, callback = UserCallback{call.value("pfn_notify"), call.value("user_data")},
          queue = from_word<cl_command_queue>(call.value("command_queue")), pointers](Command&) {
    replay.due.emplace_back(
        [=, list = pointers]() mutable { callback.call(queue, static_cast<cl_uint>(list.size()), list.data()); });
  };
}

NativeCall native_call(const Call& call) {
  NativeCall native{
      call.value("user_func"), std::string(readable_bytes(call.value("args"), call.value("cb_args"))), {}};
  for (const Word place :
       words_in(readable_bytes(call.value("args_mem_loc"), call.value("num_mem_objects") * sizeof(Word)))) {
    native.buffer_offsets.push_back(place - call.value("args"));
  }
  return native;
}

}  // namespace

void replay_command(LiveCall& live, const Digest& key) {
  Replay& replay = live.replay;
  Call& call = live.call;
  const AnswerRef answer = require_answer(live, key);
  if (answer->finished || !is_launch(call.id())) {
    accept(live, *answer);
  }
  if (!call.succeeded()) {
    return;
  }
  live.is_last_recorded = !answer->finished;
  std::unique_ptr<Mapping> mapped_memory =
      call.spec().result == ResultKind::pointer ? place_mapping(live, *answer) : nullptr;
  if (call.id() == CallId::clEnqueueSVMFree && call.value(Role::function) == 0) {
    std::ranges::for_each(words_in(call.bytes(Role::svm_pointers)),
                          [&](Word address) { replay.svm_addresses.remove(address); });
  }

  Command command = make_command(replay.model, call, key);
  command.is_doomed = std::exchange(is_command_doomed, false);
  if (mapped_memory) {
    command.mapping->memory = std::move(mapped_memory);
  }
  if (call.id() == CallId::clEnqueueNativeKernel) {
    command.native = std::make_unique<NativeCall>(native_call(call));
  } else if (call.id() == CallId::clEnqueueSVMFree && call.value(Role::function) != 0) {
    command.host_work = svm_free_callback(live);
  }
  if (command.event) {
    live.write_output(call.spec().index_of(Role::event_out), bytes_of(replay.add_object(command.event)));
  }
  notice_host_changes(replay, command);

  const Gates gates = command.gates;
  const std::shared_ptr<Queue> queue = command.queue;
  if (gates.any_closed()) {
    if (replay.history) {
      replay.history->note_waiting(call, command);
      live.waiting_command = command.number;
    }
    replay.model.gated.push_back(std::move(command));
  } else {
    execute(live, command);
  }
  live.has_taken_effect = true;
  if (!answer->finished) {
    accept(live, *answer);
  }
  if (call.value("blocking") != 0) {
    wait_for_work(live, gates, [&] { return queue->order.in_order && queue->lacks_results; });
    queue->finished_up_to = queue->order.in_order ? queue->commands_run : queue->finished_up_to;
  }
}

void run_ungated_commands(LiveCall& live) {
  for (const Command& command : live.replay.model.gated) {
    if (!command.gates.any_closed()) {
      notice_host_changes(live.replay, command);
    }
  }
  ++live.replay.ungating_threads;
  while (auto command = live.replay.model.take_ungated()) {
    execute(live, *command);
  }
  --live.replay.ungating_threads;
}

void wait_for_work(LiveCall& live, const Gates& gates, const std::function<bool()>& lacks_results) {
  live.has_waited_for_work = true;
  if (gates.any_closed() &&
      !live.wait_until([&] { return !gates.any_closed() && live.replay.ungating_threads == 0; }, live.wait_limit())) {
    diverge(
        live, live.call.id(),
        fmt::format("\n  it waits for a user event that nothing has set in {:.3g} seconds; --wait-limit allows longer",
                    live.wait_limit().count()));
  }
  if (lacks_results()) {
    miss_unfinished_read(live);
  }
}

}  // namespace clmimic

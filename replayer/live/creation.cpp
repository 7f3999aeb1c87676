#include "replayer/live/creation.hpp"

#include "icd/constants.hpp"
#include "replayer/fallback/binaries.hpp"
#include "replayer/live/answers.hpp"
#include "replayer/live/endings.hpp"
#include "replayer/live/host_transfers.hpp"

namespace clmimic {
namespace {

void allocate_svm(LiveCall& live, const Digest& key, const Answer& answer) {
  Replay& replay = live.replay;
  Call& call = live.call;
  if (answer.returned == 0) {
    return;
  }
  if ((call.value("flags") & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0) {
    give_up_on_unrecorded("fine-grained SVM");
  }
  const Word alignment = std::max<Word>(call.value("alignment"), 1);
  auto memory = std::make_unique<Mapping>(call.value("size") + alignment);
  call.returned = (to_word(memory->data()) + alignment - 1) / alignment * alignment;
  apply(replay.model, call, key, {});
  Allocation& allocation = *replay.model.allocation_of(call.returned);
  allocation.host_copy = std::move(memory);
  replay.svm_addresses.add(call.returned, answer.returned, allocation.size);
  if (replay.history) {
    replay.history->note_svm(call, answer.returned);
  }
  if (!answer.data.empty()) {
    const Region host = Region::linear(call.returned, allocation.size);
    deliver(replay, answer.data.front().blob, host, 0);
    allocation.watch = std::make_unique<Watch>(replay.watched_memory, host);
    if (replay.history) {
      replay.history->note_bytes(allocation, Region::linear(0, allocation.size), answer.data.front().blob);
    }
  }
}

void require_known_format(const Memory& memory) {
  if (memory.layout.image.type != 0 && memory.layout.image.pixel_size == 0) {
    give_up_on_unrecorded("images of channel order " + constant_name(memory.format.image_channel_order));
  }
}

void fill_new_memory(LiveCall& live, const Memory& memory) {
  if (const Region& whole = memory.layout.whole; memory.allocation->watch) {
    memory.allocation->watch->divide_at({whole.start, whole.end() - whole.start});
  }
  const Region host = initial_host_region(live.call, memory.layout);
  if (memory.parent || memory.is_in_svm || host.start == 0 ||
      (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) == 0) {
    return;
  }
  store_upload(live.replay, *memory.allocation, memory.layout.whole, take_upload(live.replay, host, {0, host.size()}));
  if (memory.host) {
    memory.allocation->watch = std::make_unique<Watch>(live.replay.watched_memory, host);
  }
}

// A program with a warm cache loads a binary where the recorded one built from source.
AnswerRef answer_for_binary(LiveCall& live, const Digest& key) {
  Replay& replay = live.replay;
  if (replay.history && std::ranges::any_of(live.code.pieces, fallback::names_simulated_binary)) {
    diverge(live, live.call.id(), "\n  it loads a binary from an earlier run, which had gone on in the simulator");
  }
  const auto has_origin = [&] { return replay.knowledge.programs.origin_of(live.code.pieces) != nullptr; };
  AnswerRef recorded;
  const bool is_known = replay.playback.search([&](Expectations& expectations) {
    const bool is_found =
        expectations.seek([&] { return (recorded = expectations.answers.take(key)) || has_origin(); });
    return is_found || (recorded = expectations.answers.last(key));
  });
  if (recorded) {
    return recorded;
  }
  if (!is_known && replay.playback.current().loads_foreign_binaries()) {
    miss_call(live);
  }
  // Refusing a binary from some other run, as a driver would a stale one, sends the program back to its source.
  auto answer = std::make_shared<Answer>();
  answer->status = is_known ? CL_SUCCESS : CL_INVALID_BINARY;
  answer->returned = Word{is_known};
  answer->values = {std::string(bytes_of_array<cl_int>(std::vector(live.code.pieces.size(), answer->status)))};
  if (!is_known) {
    replay.hint =
        "\n  the program loaded a binary that the recording does not have, and was refused; --cold empties its cache";
  }
  return answer;
}

// A program may count a program's kernels, or leave more room for them, where the recorded one did not.
AnswerRef answer_for_kernels(LiveCall& live, const Digest& key) {
  Expectations& expectations = live.replay.playback.current();
  if (AnswerRef exact = expectations.take_nearby_answer(key, live.thread())) {
    return exact;
  }
  const Call& call = live.call;
  const Object* program = live.replay.model.objects.find(call.value("program"));
  const AnswerRef all =
      program == nullptr ? nullptr : expectations.seek([&] { return expectations.fact(program->identity); });
  if (!all || (call.value("kernels") != 0 && call.value("num_kernels") < all->data.size())) {
    return require_answer(live, key);
  }
  auto answer = std::make_shared<Answer>(*all);
  if (call.value("kernels") == 0) {
    answer->array.clear();
  }
  return answer;
}

AnswerRef answer_for(LiveCall& live, const Digest& key) {
  switch (live.call.id()) {
    case CallId::clCreateProgramWithBinary:
      return answer_for_binary(live, key);
    case CallId::clCreateKernelsInProgram:
      return answer_for_kernels(live, key);
    default:
      return require_answer(live, key);
  }
}

}  // namespace

void replay_creation(LiveCall& live, const Digest& key) {
  Replay& replay = live.replay;
  Call& call = live.call;
  const AnswerRef answer = answer_for(live, key);
  accept(live, *answer);
  if (call.id() == CallId::clSVMAlloc) {
    allocate_svm(live, key, *answer);
    return;
  }
  // The recorded handles only say how many objects there are.
  call.returned = answer->returned;
  if (const std::uint8_t list = call.spec().index_of(Role::array_out); list != no_parameter) {
    call.append_bytes(list, answer->array);
    std::ranges::transform(answer->data, std::back_inserter(live.code.pieces), &Data::name);
  }
  std::vector<Word> handles;
  const std::vector<Made> objects = make_objects(replay.model, call, key, live.code);
  for (const Made& made : objects) {
    if (made.object->kind == ObjectKind::memory) {
      require_known_format(static_cast<const Memory&>(*made.object));
    }
    handles.push_back(replay.add_object(made.object));
  }
  if (replay.history) {
    replay.history->note_objects(call, live.code, objects);
  }
  for (const Made& made : objects) {
    if (made.object->kind == ObjectKind::memory) {
      fill_new_memory(live, static_cast<const Memory&>(*made.object));
    } else if (made.object->kind == ObjectKind::context && call.value("pfn_notify") != 0) {
      replay.notified_context = std::static_pointer_cast<Context>(made.object);
    }
  }
  call.returned = call.spec().result == ResultKind::object && !handles.empty() ? handles.front() : 0;
  live.write_output(call.spec().index_of(Role::array_out), bytes_of_array<Word>(handles));
  if (answer->count) {
    live.write_count(*answer->count);
  }
}

}  // namespace clmimic

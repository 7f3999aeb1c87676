#include "replayer/script/commands.hpp"

namespace clmimic::script {

void Plan::keep(const BlockRef& block) {
  bytes_kept += block->size;
  when_ended.emplace_back([block](bool /*succeeded*/) {});
}

void Commands::enqueue(const RecordedCall& recorded, const Command* command) {
  const Call& call = recorded.call;
  Plan plan{recorded, command, translate(stage_, recorded)};
  if (call.id() == CallId::clEnqueueNativeKernel) {
    if (command == nullptr) {
      return;
    }
    stand_in_for_native_kernel(plan);
  } else if (call.id() == CallId::clEnqueueSVMFree && call.value(Role::function) != 0) {
    // The program's function frees them, with calls of its own.
    stand_in_with_marker(plan);
  } else if (call.id() == CallId::clEnqueueSVMFree) {
    std::ranges::for_each(words_in(call.bytes(Role::svm_pointers)), [&](Word start) { stage_.svm.free(start); });
  } else if (is_unmap(call.id())) {
    end_map(plan);
  } else {
    place_transfer(plan);
  }
  if (command != nullptr) {
    watch_lent_memory(plan);
    expect_status(plan);
  }
  issue(plan);
}

void Commands::issue(Plan& plan) {
  const RecordedCall& recorded = plan.recorded;
  const Call& call = recorded.call;
  const auto queue = stage_.model.objects.share<Queue>(call.value("command_queue"));
  if (!queue) {
    stage_.draft.add(std::move(plan.issue));
    return;
  }
  std::vector<Point> awaited;
  Gates awaited_gates;
  for (const Word handle : words_in(call.bytes(Role::wait_list))) {
    const Event* event = stage_.model.objects.find<Event>(handle);
    awaited.push_back(stage_.order.point_of(stage_.names.id_of(event)).value_or(Point{}));
    awaited_gates.add(event == nullptr ? Gates{} : event->gates);
  }
  const Gates gates = plan.command != nullptr
                          ? plan.command->gates
                          : QueueOrder(queue->order).admit(call.id(), !awaited.empty(), std::move(awaited_gates));

  const bool has_failed = recorded.finished && !call.succeeded();
  const bool blocks = call.value("blocking") != 0;
  const bool is_put_off = blocks && (gates.any_closed() || (overlapped_others(recorded) && !has_failed));
  NameRef event = plan.issue.event ? stage_.names.new_name() : nullptr;
  const bool has_own_event = event != nullptr;
  if (is_put_off) {
    operand(plan.issue, ParameterName("blocking")) = number(CL_FALSE);
    plan.issue.never_returned = false;
    // Its error may have come from a command that it waited for.
    plan.issue.status = has_failed ? std::nullopt : plan.issue.status;
    event = has_own_event || has_failed ? event : stage_.draft.add_event(plan.issue);
  }
  const Operand queue_operand = plan.issue.operands.front();
  stage_.draft.add(std::move(plan.issue));

  Sequel sequel{.bytes = plan.bytes_kept, .fills_host_memory = plan.fills_host_memory && plan.command != nullptr};
  if (!plan.when_ended.empty()) {
    sequel.act = [acts = std::move(plan.when_ended)](bool succeeded) {
      std::ranges::for_each(acts, [&](const auto& act) { act(succeeded); });
    };
  }
  const Point point = stage_.order.admit(call.id(), queue, std::move(awaited), std::move(sequel));
  if (has_own_event) {
    stage_.order.note_event(event->id, point);
  }
  if (is_put_off && !has_failed) {
    if (has_own_event) {
      stage_.draft.add_call(CallId::clRetainEvent, {object(event->id)});
    }
    stage_.draft.add_call(CallId::clFlush, {queue_operand});
    waits_.put_off(recorded, std::move(event), point, gates);
  } else if (blocks && !has_failed) {
    // By then the model has run it, and its result has been described.
    stage_.later.emplace(recorded.serial + 1, [this, point, has_returned = recorded.finished] {
      stage_.order.learn({point}, has_returned);
    });
  }
}

void Commands::stand_in_with_marker(Plan& plan) const {
  Issue& issue = plan.issue;
  std::vector<Operand> operands{issue.operands.front(), operand(issue, ParameterName("num_events_in_wait_list")),
                                operand(issue, Role::wait_list), operand(issue, Role::event_out)};
  issue.id = CallId::clEnqueueMarkerWithWaitList;
  issue.operands = std::move(operands);
  issue.is_added = true;
  issue.status.reset();
}

// The function is not in the trace, but what it was given and what it left are. So each buffer is read and written.
void Commands::stand_in_for_native_kernel(Plan& plan) {
  stand_in_with_marker(plan);
  Draft& draft = stage_.draft;
  Operand& count = operand(plan.issue, Role::count);
  Operand& wait_list = operand(plan.issue, Role::wait_list);
  for (const Purpose purpose : {Purpose::download, Purpose::upload}) {
    for (Word index = 0; const Word handle : words_in(plan.recorded.call.bytes("mem_list"))) {
      const Data* data = plan.recorded.find(purpose, index++);
      const Region whole = stage_.model.layout_of(handle).whole;
      if (data == nullptr || data->blob.size != whole.size() || whole.size() == 0) {
        continue;
      }
      const BlockRef block = draft.allocate(checked_end(Region::linear(0, whole.size())));
      const Span span{block->id, Region::linear(0, block->size)};
      plan.keep(block);
      if (purpose == Purpose::upload) {
        put(stage_, span, data->blob);
      } else {
        expect(plan, due_result(plan, data, {Place::Kind::memory, handle, whole}), block, span);
      }
      Issue transfer =
          draft.added_call(purpose == Purpose::upload ? CallId::clEnqueueWriteBuffer : CallId::clEnqueueReadBuffer,
                           {plan.issue.operands.front(), object(stage_.names.use(handle)), number(CL_FALSE), number(0),
                            number(block->size), address({block->id, 0}), count, wait_list});
      const NameRef event = draft.add_event(transfer);
      draft.add(std::move(transfer));
      count = number(1);
      wait_list = objects({&event->id, 1});
      plan.when_ended.emplace_back(
          [&draft, event](bool /*succeeded*/) { draft.add_call(CallId::clReleaseEvent, {object(event->id)}); });
    }
  }
}

void Commands::expect_status(Plan& plan) {
  const RecordedCall& recorded = plan.recorded;
  if (!recorded.completion || !plan.issue.event) {
    return;
  }
  const ExpectStatus step{plan.issue.event, std::min(recorded.completion->status, CL_COMPLETE), recorded.serial,
                          recorded.call.id()};
  plan.when_ended.emplace_back([this, step, event = std::weak_ptr(plan.command->event)](bool /*succeeded*/) {
    if (const auto held = event.lock(); held && held->references != 0) {
      stage_.draft.add(step);
    }
  });
}

}  // namespace clmimic::script

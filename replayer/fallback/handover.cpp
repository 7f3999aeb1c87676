#include "replayer/fallback/handover.hpp"

#include <set>

#include "icd/report.hpp"

namespace clmimic::fallback {
namespace {

CallId destructor_call(ObjectKind kind) {
  if (kind == ObjectKind::memory) {
    return CallId::clSetMemObjectDestructorCallback;
  }
  return kind == ObjectKind::context ? CallId::clSetContextDestructorCallback : CallId::clSetProgramReleaseCallback;
}

class Giver {
 public:
  Giver(History& history, Driver& driver, const StandIns& stand_ins, const LostObjects& lost)
      : history_(history), driver_(driver), takeover_(driver.takeover), stand_ins_(stand_ins), lost_(lost) {}

  Handover run() {
    for_each_living(&Giver::make_event);
    for (const auto& [owner, maps] : history_.maps) {
      std::ranges::for_each(maps, [&](const OpenMap& map) { open_again(map); });
    }
    takeover_.end_catching_up(history_.latest_time);
    for (const auto& [number, command] : history_.waiting) {
      enqueue(number, command);
    }
    // Whether the program flushed them is not known, and must not become a finding.
    for (const Word queue : latched_queues_) {
      driver_.call(CallId::clFlush, queue);
    }
    for_each_living(&Giver::restore_state);
    for_each_living(&Giver::set_callbacks);
    for_each_living(&Giver::count_references);
    for (const HandleRecord& record : history_.handles) {
      if (record.object == nullptr && record.kind != ObjectKind::none) {
        takeover_.bury({record.handle, record.kind, record.type, driver_.import(record.made_at),
                        driver_.import(record.released_at), record.was_lent});
      }
    }
    return std::move(handover_);
  }

 private:
  void for_each_living(void (Giver::*action)(const HandleRecord&)) {
    for (const HandleRecord& record : history_.handles) {
      if (record.object != nullptr && !lost_.contains(record.handle)) {
        driver_.call_from(record.made_at);
        (this->*action)(record);
      }
    }
  }

  void issue(StoredCall call, Word event = 0) {
    for (const Word handle : call.handles()) {
      if (const auto found = lost_.find(handle); found != lost_.end()) {
        throw Failure(found->second);
      }
    }
    Word unwanted = 0;
    call.set("image_row_pitch", to_word(&unwanted));
    call.set("image_slice_pitch", to_word(&unwanted));
    if (const cl_int status = driver_.issue(call, {&event, 1}).status; status != CL_SUCCESS) {
      throw Failure(refusal_text(call.id, status));
    }
  }

  // That of a command which is still waiting comes with the command.
  void make_event(const HandleRecord& record) {
    if (record.kind != ObjectKind::event) {
      return;
    }
    takeover_.impose_handles({&record.handle, 1});
    if (record.type == CL_COMMAND_USER) {
      driver_.call(CallId::clCreateUserEvent, record.object->context->handle);
    } else if (record.status <= CL_COMPLETE) {
      takeover_.make_event(record.object->parent->handle, record.type, record.status);
    }
    takeover_.impose_handles({});
  }

  void open_again(const OpenMap& map) {
    StoredCall call = map.call;
    call.set("blocking", CL_TRUE);
    call.drop_wait_list();
    driver_.call_from(map.stack);
    takeover_.impose_map(map.mapping->host, map.is_filled());
    issue(std::move(call));
  }

  // A kernel keeps no argument alive. One that the program has released is made again, so that a launch finds it gone.
  void set_released_argument(Word kernel, std::size_t index, const SavedArgument& argument) {
    const HandleRecord& record = *history_.record_of(argument.word);
    if (record.object != nullptr || record.type != CL_MEM_OBJECT_BUFFER) {
      return;
    }
    const Word context = history_.record_of(kernel)->object->context->handle;
    driver_.call_from(record.made_at);
    driver_.issue(StoredCall(Call(CallId::clCreateBuffer, {context, CL_MEM_READ_WRITE, 1})), {&record.handle, 1});
    std::ignore = driver_.set_argument(kernel, index, argument);
    driver_.release(ObjectKind::memory, record.handle);
  }

  void set_arguments(Word kernel, const KernelArguments& arguments) {
    std::vector<SavedArgument> saved;
    save_arguments(arguments, saved);
    for (std::size_t index = 0; index < saved.size(); ++index) {
      SavedArgument& argument = saved[index];
      if (argument.holds_svm_pointers) {
        stand_ins_.from_recording(argument.bytes);
        stand_ins_.to_program(argument.bytes);
      }
      if (argument.is_gone) {
        set_released_argument(kernel, index, argument);
      } else if (!lost_.contains(argument.word)) {
        // If it is refused, so is the launch.
        std::ignore = driver_.set_argument(kernel, index, argument);
      }
    }
  }

  // Nothing may run yet, not even a command that the call which missed has just let go.
  void latch(const Queue& queue) {
    if (latched_queues_.insert(queue.handle).second) {
      const Word latch = driver_.call(CallId::clCreateUserEvent, queue.context->handle).made;
      driver_.call(CallId::clEnqueueBarrierWithWaitList, queue.handle, 1, &latch, 0);
      handover_.latches.push_back(latch);
    }
  }

  void enqueue(std::uint64_t number, const WaitingCommand& command) {
    StoredCall call = command.call;
    latch(*command.queue);
    if (command.arguments && !lost_.contains(call.value("kernel"))) {
      set_arguments(call.value("kernel"), *command.arguments);
    }
    driver_.call_from(command.stack);
    if (is_map(call.id) && command.mapping) {
      takeover_.impose_map(command.mapping->host, false);
    }
    std::vector<Word> buffer_places;
    if (command.native && !command.native->arguments.empty()) {
      const Word start = to_word(command.native->arguments.data());
      std::ranges::transform(command.native->buffer_offsets, std::back_inserter(buffer_places),
                             [&](Word offset) { return start + offset; });
      call.set("args", start);
      call.set("args_mem_loc", to_word(buffer_places.data()));
    }
    const bool is_blocking = call.value("blocking") != 0;
    Word event = 0;
    call.set("blocking", CL_FALSE);
    call.set(Role::event_out, command.event || is_blocking ? to_word(&event) : 0);
    issue(std::move(call), command.event ? command.event->handle : 0);
    if (is_blocking) {
      handover_.awaited[number] = event;
    }
    if (is_blocking && command.event) {
      driver_.retain(ObjectKind::event, event);
    }
  }

  void restore_state(const HandleRecord& record) {
    if (record.kind == ObjectKind::kernel) {
      set_arguments(record.handle, *static_cast<const Kernel*>(record.object)->arguments);
    } else if (record.kind == ObjectKind::event) {
      if (const auto& gate = static_cast<const Event*>(record.object)->gate; gate && !gate->is_closed()) {
        driver_.call(CallId::clSetUserEventStatus, record.handle, gate->failure());
      }
    }
  }

  void set_callbacks(const HandleRecord& record) {
    for (const UserCallback& callback : record.object->destructor_callbacks) {
      driver_.call(destructor_call(record.kind), record.handle, callback.function, callback.user_data);
    }
    if (const auto found = history_.callbacks.find(record.handle); found != history_.callbacks.end()) {
      for (const auto& [stack, status, callback] : found->second) {
        driver_.call_from(stack);
        driver_.call(CallId::clSetEventCallback, record.handle, status, callback.function, callback.user_data);
      }
    }
  }

  // So far each object has the one reference that it was made with.
  void count_references(const HandleRecord& record) {
    if (record.was_lent) {
      takeover_.lend(record.handle);
    }
    for (std::uint32_t callback = 0; callback < record.callbacks_under_way; ++callback) {
      takeover_.hold(record.handle);
    }
    for (Word count = 1; count < record.object->references; ++count) {
      driver_.retain(record.kind, record.handle);
    }
    if (record.object->references == 0) {
      takeover_.hold(record.handle);
      handover_.held.push_back(record.handle);
      driver_.call_from(record.released_at);
      driver_.release(record.kind, record.handle);
    }
  }

  History& history_;
  Driver& driver_;
  Takeover& takeover_;
  const StandIns& stand_ins_;
  const LostObjects& lost_;
  std::set<Word> latched_queues_;
  Handover handover_;
};

}  // namespace

Handover hand_over(History& history, Driver& driver, const StandIns& stand_ins, const LostObjects& lost) {
  return Giver(history, driver, stand_ins, lost).run();
}

}  // namespace clmimic::fallback

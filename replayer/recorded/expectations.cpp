#include "replayer/recorded/expectations.hpp"

namespace clmimic {
namespace {

constexpr std::size_t max_passing_facts = 1U << 16U;

// Reads a recording for one key, and keeps nothing.
class KeyFinder final : public FollowerListener {
 public:
  KeyFinder(const Digest& key, Serial after) : key_(key), after_(after) {}

  void on_call(RecordedCall& recorded, const Digest& key, const Code& /*code*/) override {
    serial = recorded.serial;
    is_found = is_found || (serial > after_ && key == key_);
  }
  void on_execution(const Command& command) override {
    is_found = is_found || (serial > after_ && command.recorded->key == key_);
  }

  Serial serial = 0;
  bool is_found = false;

 private:
  Digest key_;
  Serial after_;
};

bool is_lasting(ObjectKind kind) {
  return kind != ObjectKind::memory && kind != ObjectKind::event && kind != ObjectKind::queue &&
         kind != ObjectKind::sampler;
}

}  // namespace

bool Expectations::read_next() {
  if (is_at_end_) {
    return false;
  }
  answers.prune(position());
  while (answers.weight() + outcomes.weight() > horizon_) {
    if (!may_skip_ || outcomes.oldest() == nullptr) {
      return false;
    }
    outcomes.take(*outcomes.oldest());
  }
  is_at_end_ = !follower_.step(*this);
  return !is_at_end_;
}

bool Expectations::widen_horizon_to(const Digest& key) {
  if (is_at_end_) {
    return false;
  }
  Follower scout(follower_.model.knowledge, process_);
  KeyFinder finder(key, newest_);
  while (!finder.is_found && scout.step(finder)) {
  }
  while (finder.is_found && newest_ < finder.serial && !is_at_end_) {
    horizon_ += read_next() ? 0 : horizon_step;
  }
  return finder.is_found;
}

Serial Expectations::position() const {
  return outcomes.oldest() != nullptr ? outcomes.oldest()->serial : std::min(newest_, answers.position());
}

AnswerRef Expectations::take_nearby_answer(const Digest& key, const ThreadPosition& thread) {
  AnswerRef answer;
  seek([&] {
    answer = answers.take(key);
    return answer || (thread.has_run_any ? threads_[thread.recorded_thread].serial != thread.serial
                                         : outcomes.oldest() != nullptr);
  });
  return answer;
}

AnswerRef Expectations::fact(const Digest& key) const {
  for (const auto* table : {&facts_, &passing_facts_}) {
    if (const auto found = table->find(key); found != table->end()) {
      return found->second;
    }
  }
  return nullptr;
}

void Expectations::on_call(RecordedCall& recorded, const Digest& key, const Code& code) {
  const Call& call = recorded.call;
  const CallSpec& spec = call.spec();
  const ThreadPosition& thread = threads_[recorded.thread];
  newest_ = recorded.serial;
  read_answer(follower_.model, recorded, answer_);

  if (spec.kind == CallKind::query) {
    add_query(recorded, key);
  } else if (recorded.by_recorder) {
    facts_.try_emplace(key, std::make_shared<Answer>(answer_));
  } else if (follows_its_thread(spec)) {
    answers.add(combine(key, thread.key), answer_, recorded.serial, false);
  } else {
    answers.add(key, answer_, recorded.serial, true);
  }

  // A program's list of kernels is a fact about it, however it was asked for.
  if (const Object* program =
          call.id() == CallId::clCreateKernelsInProgram ? follower_.model.objects.find(call.value("program")) : nullptr;
      program != nullptr && !answer_.array.empty() && answer_.is_whole(spec)) {
    facts_.try_emplace(program->identity, std::make_shared<Answer>(answer_));
  }
  if (call.id() == CallId::clCreateProgramWithBinary && call.succeeded() &&
      !follower_.model.knowledge.programs.origin_of(code.pieces)) {
    loads_foreign_binaries_ = true;
  }
  const bool waits = call.id() == CallId::clFinish || call.id() == CallId::clWaitForEvents;
  if (waits || spec.kind == CallKind::command) {
    has_work_in_flight_ = !waits && call.value("blocking") == 0;
    longest_wait_ = std::max(longest_wait_, recorded.duration);
  }
}

void Expectations::add_query(const RecordedCall& recorded, const Digest& key) {
  const Call& call = recorded.call;
  if (add_event_query(recorded)) {
    return;
  }
  // A crash in one of the recorder's own queries waits for the program to ask the same.
  if (!recorded.by_recorder && call.id() != CallId::clGetPlatformIDs) {
    answers.add(exact_query_key(call, key), answer_, recorded.serial, true);
  }
  // A failure may be down to the room that was given.
  if (!call.succeeded() && call.value(Role::array_out) != 0 && call.id() != CallId::clGetPlatformIDs) {
    return;
  }
  auto& table = is_lasting(call.spec().slots[0].object) ? facts_ : passing_facts_;
  if (passing_facts_.size() > max_passing_facts) {
    passing_facts_.clear();
  }
  AnswerRef& known = table[key];
  const bool is_in_progress = known && call.value("param_name") == CL_PROGRAM_BUILD_STATUS &&
                              load<cl_int>(known->array) == CL_BUILD_IN_PROGRESS;
  if (!known || is_in_progress || (!known->is_whole(call.spec()) && answer_.is_whole(call.spec()))) {
    auto fact = std::make_shared<Answer>(answer_);
    fact->notifications.clear();
    known = std::move(fact);
  }
}

// Statuses and times belong to the command, not to the call that asked for them.
bool Expectations::add_event_query(const RecordedCall& recorded) {
  const Call& call = recorded.call;
  const Event* event = follower_.model.objects.find<Event>(call.value("event"));
  if (event == nullptr || !event->outcome || !call.succeeded() || !recorded.finished) {
    return false;
  }
  Outcome& outcome = *event->outcome;
  const Word query = call.value("param_name");
  if (call.id() == CallId::clGetEventProfilingInfo) {
    if (const Word point = query - CL_PROFILING_COMMAND_QUEUED; point < profiling_points && !answer_.array.empty()) {
      outcome.times[point] = load<cl_ulong>(answer_.array);
    }
    return true;
  }
  if (query != CL_EVENT_COMMAND_EXECUTION_STATUS) {
    return false;
  }
  const auto status = load<cl_int>(answer_.array);
  const Serial last_command = threads_[recorded.thread].serial;
  const bool says_more = outcome.polls.empty() || status != outcome.polls.back() ||
                         (status > CL_COMPLETE && last_command != outcome.command_before_last_poll);
  if (!answer_.array.empty() && says_more) {
    outcome.polls.push_back(status);
    outcome.command_before_last_poll = last_command;
    outcome.status = std::min(outcome.status, status);
  }
  return true;
}

void Expectations::on_execution(const Command& command) {
  const Outcome& outcome = *command.recorded;
  threads_[outcome.thread] = {outcome.key, outcome.serial, outcome.thread, true};
  shares_memory_ = shares_memory_ || !outcome.follows.empty();
  outcomes.add(command.recorded);
}

}  // namespace clmimic

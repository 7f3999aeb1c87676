#include "replayer/script/script.hpp"

#include "replayer/script/plain_calls.hpp"
#include "replayer/script/programs.hpp"
#include "replayer/values/provenance.hpp"
#include "traces/call_text.hpp"

namespace clmimic::script {

class Script::Writer final : public FollowerListener {
 public:
  Writer(const Trace& trace, std::uint32_t process, ScriptOptions options)
      : process_(process),
        knowledge_(trace, Exemptions("", "")),
        follower_(knowledge_, process),
        stage_(draft_, follower_.model, std::move(options)),
        programs_(stage_, process) {
    follower_.model.objects.on_destruction = [this](const Object& object) { forget(object); };
    if (stage_.options.describes_results) {
      provenance_.emplace(follower_);
    }
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override { follower_.model.objects.on_destruction = nullptr; }

  const Step* next() {
    if (std::exchange(has_given_step_, false)) {
      draft_.steps.pop_front();
    }
    while (draft_.steps.empty() && !has_ended_) {
      write_more();
    }
    if (draft_.steps.empty() && failure_) {
      std::rethrow_exception(failure_);
    }
    has_given_step_ = !draft_.steps.empty();
    return has_given_step_ ? &draft_.steps.front() : nullptr;
  }

  void cut_short() {
    has_exited_ = false;
    has_ended_ = true;
    stage_.order.finish_all();
  }

  [[nodiscard]] bool ends_in_exit() const { return has_exited_; }
  [[nodiscard]] Serial calls_read() const { return draft_.serial; }

 private:
  void write_more() {
    try {
      if (follower_.step(*this)) {
        return;
      }
    } catch (const Failure&) {
      failure_ = std::current_exception();
      cut_short();
      return;
    }
    has_ended_ = true;
    catch_up(~Serial{0}, follower_.reader.last_callbacks());
    has_exited_ = follower_.reader.exit_status().has_value();
    waits_.end(has_exited_);
  }

  // Writes what happened between the call before and this one.
  void catch_up(Serial serial, const std::vector<BegunCallback>& callbacks) {
    while (!stage_.later.empty() && stage_.later.begin()->first <= serial) {
      stage_.later.extract(stage_.later.begin()).mapped()();
    }
    waits_.hear_callbacks(callbacks);
    stage_.order.finish_if_full();
  }

  void on_call(RecordedCall& recorded, const Digest& /*key*/, const Code& /*code*/) override {
    catch_up(recorded.serial, recorded.callbacks_before);
    draft_.serial = recorded.serial;
    stage_.names.hear(recorded);
    lent_.put_changes(recorded);
    attempt(recorded, [&] {
      const Call& call = recorded.call;
      if (waits_.take(recorded) || programs_.take(recorded)) {
        return;
      }
      if (call.spec().kind != CallKind::command) {
        plain_calls_.write(recorded);
      } else if (recorded.finished ? !call.succeeded() : !is_launch(call.id())) {
        // The other commands come to on_enqueue.
        commands_.enqueue(recorded, nullptr);
      }
    });
  }

  void on_enqueue(const RecordedCall& recorded, const Command& command) override {
    if (command.event) {
      stage_.names.bind(load<Word>(recorded.call.bytes(Role::event_out)), *command.event);
    }
    attempt(recorded, [&] { commands_.enqueue(recorded, &command); });
  }

  void on_execution(const Command& command) override { commands_.describe_results(command); }

  void on_object(const RecordedCall& /*recorded*/, const Made& made) override {
    stage_.names.bind(made.handle, *made.object);
    if (made.object->kind == ObjectKind::memory) {
      lent_.bind(static_cast<const Memory&>(*made.object));
    }
  }

  void forget(const Object& object) {
    const ObjectId id = stage_.names.retire(object);
    stage_.order.forget(id);
    if (id.kind == ObjectKind::memory) {
      lent_.forget(object);
    } else if (id.kind == ObjectKind::program) {
      programs_.forget(id);
    } else if (id.kind == ObjectKind::context) {
      stage_.svm.free_all_of(id);
    }
  }

  template <typename Write>
  void attempt(const RecordedCall& recorded, const Write& write) {
    try {
      write();
    } catch (const Obstacle& obstacle) {
      if (recorded.call.succeeded()) {
        throw Failure(fmt::format("{} ({}) cannot be issued: {}", recorded.call.spec().name,
                                  call_label(stage_.trace, process_, recorded.serial), obstacle.what()));
      }
    }
  }

  std::uint32_t process_;
  // First, since all that is named writes to it when it goes.
  Draft draft_;
  Knowledge knowledge_;
  Follower follower_;
  std::optional<values::Provenance> provenance_;
  Stage stage_;
  LentMemory lent_{stage_};
  Waits waits_{stage_};
  Programs programs_;
  Commands commands_{stage_, lent_, waits_};
  PlainCalls plain_calls_{stage_, lent_, commands_};

  bool has_given_step_ = false;
  bool has_ended_ = false;
  bool has_exited_ = false;
  std::exception_ptr failure_;
};

Script::Script(const Trace& trace, std::uint32_t process, ScriptOptions options)
    : writer_(std::make_unique<Writer>(trace, process, std::move(options))) {}

Script::~Script() = default;

const Step* Script::next() { return writer_->next(); }

void Script::cut_short() { writer_->cut_short(); }

bool Script::ends_in_exit() const { return writer_->ends_in_exit(); }

Serial Script::calls_read() const { return writer_->calls_read(); }

}  // namespace clmimic::script

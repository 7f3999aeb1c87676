#include "replayer/export/reproducer/step_writer.hpp"

#include "replayer/export/reproducer/call_statement.hpp"
#include "replayer/export/reproducer/memory_statements.hpp"

namespace clmimic::exporting {
namespace {

// Calls on one subject are written together, with a blank line between one subject and the next.
enum class Subject : std::uint8_t { any, setting_up, program, memory, launch, transfer, releasing };

Subject subject_of(const CallSpec& call) {
  if (call.kind == CallKind::release || call.id == CallId::clSVMFree) {
    return Subject::releasing;
  }
  if (call.kind == CallKind::retain || call.kind == CallKind::routine) {
    return Subject::any;
  }
  if (call.index_of("kernel") != no_parameter) {
    return Subject::launch;
  }
  if (call.kind == CallKind::command) {
    return Subject::transfer;
  }
  if (call.made == ObjectKind::program || call.index_of("program") != no_parameter) {
    return Subject::program;
  }
  return call.made == ObjectKind::memory || call.id == CallId::clSVMAlloc ? Subject::memory : Subject::setting_up;
}

class StepWriter {
 public:
  StepWriter(const Trace& trace, Draft& draft, Introduction& introduction)
      : trace_(trace), draft_(draft), introduction_(introduction) {}

  void write(const script::Step& step) {
    if (!std::holds_alternative<script::Find>(step)) {
      write_lone_platform();
    }
    std::visit([this](const auto& each) { write_step(each); }, step);
  }

 private:
  // A platform is known by the device that is chosen on it, so it waits for the step that follows.
  void write_step(const script::Find& find) {
    if (find.object.kind == ObjectKind::platform) {
      write_lone_platform();
      platform_ = find;
      return;
    }
    const CText device = draft_.variables.add(find.object, "device");
    draft_.add(c_text(device, " = ", draft_.support.use("find_device("), string_literal(find.name), ", ",
                      draft_.variables.name(find.platform), ");"));
    if (platform_ && platform_->object == find.platform) {
      write_platform_of(device);
    }
  }

  void write_lone_platform() {
    if (platform_) {
      write_platform_of(c_text(draft_.support.use("find_device("), string_literal(platform_->name), ", NULL)"));
    }
  }

  void write_platform_of(const CText& device) {
    draft_.add(c_text(draft_.variables.add(platform_->object, "platform"), " = ", draft_.support.use("platform_of("),
                      device, ");"));
    platform_.reset();
  }

  void write_step(const script::Allocate& allocate) {
    prepare_for_call();
    draft_.add(c_text(draft_.variables.add(Variables::block(allocate.block), "host"), " = ",
                      draft_.support.use("allocate("), allocate.size, ", ", std::max<Word>(allocate.alignment, 1),
                      ");"));
  }

  void write_step(const script::Put& put) {
    prepare_for_call();
    write_put(draft_, put, trace_);
  }

  void prepare_for_call() {
    if (!std::exchange(is_preparing_, true)) {
      draft_.end_paragraph();
    }
  }

  void write_step(const script::Issue& issue) {
    const Subject subject = subject_of(spec_of(issue.id));
    if (!std::exchange(is_preparing_, false) && subject != Subject::any && subject != subject_) {
      draft_.end_paragraph();
    }
    subject_ = subject == Subject::any ? subject_ : subject;
    introduction_.note(issue);
    write_call(draft_, issue);
  }

  void write_step(const script::Expect& expect) {
    introduction_.note(expect);
    write_expect(draft_, expect, trace_);
  }

  void write_step(const script::ExpectStatus& ending) {
    introduction_.note(ending);
    draft_.add(c_text(draft_.support.use("expect_ending("), ending.serial, ", \"", spec_of(ending.call).name, "\", ",
                      draft_.variables.name(ending.event), ", ",
                      ending.status < 0 ? status_text(ending.status) : "CL_COMPLETE", ");"));
  }

  void write_step(const script::Forget& forget) {
    Variables& variables = draft_.variables;
    const auto* block = std::get_if<script::BlockId>(&forget.what);
    if (block == nullptr) {
      variables.forget(std::get<script::ObjectId>(forget.what));
      return;
    }
    if (variables.noun(Variables::block(*block)) == "host") {
      draft_.add(c_text(draft_.support.use("deallocate("), variables.name(Variables::block(*block)), ");"));
    }
    variables.forget(Variables::block(*block));
    variables.forget(Variables::pitches(*block));
  }

  const Trace& trace_;
  Draft& draft_;
  Introduction& introduction_;
  std::optional<script::Find> platform_;
  Subject subject_ = Subject::setting_up;
  bool is_preparing_ = false;
};

}  // namespace

void write_steps(script::Script& script, const Trace& trace, Draft& draft, Introduction& introduction,
                 Progress& progress) {
  StepWriter writer(trace, draft, introduction);
  Serial calls_read = 0;
  while (const script::Step* step = script.next()) {
    writer.write(*step);
    if (const Serial before = std::exchange(calls_read, script.calls_read()); calls_read > before) {
      progress.advance(calls_read - before);
    }
  }
}

}  // namespace clmimic::exporting

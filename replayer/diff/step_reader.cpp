#include "replayer/diff/step_reader.hpp"

#include "icd/report.hpp"
#include "replayer/diff/step_contents.hpp"

namespace clmimic::diff {
namespace {

constexpr std::size_t max_text_kept = 4096;
// Of threads, and of kernels on each. Any more share their entries.
constexpr std::size_t max_remembered = 1U << 18U;

bool is_build(CallId id) {
  return id == CallId::clBuildProgram || id == CallId::clCompileProgram || id == CallId::clLinkProgram;
}

std::string_view origin_of(CallId creation) {
  switch (creation) {
    case CallId::clCreateProgramWithSource:
      return "source";
    case CallId::clCreateProgramWithBinary:
      return "a binary";
    case CallId::clCreateProgramWithIL:
      return "IL";
    default:
      return "other programs";
  }
}

// Which platform and device came first on one machine must not change the keys of all that is made from them.
void make_devices_alike(const Model& model, const Call& call) {
  for (const std::string_view handles : {call.bytes("platforms"), call.bytes("devices")}) {
    for (const Word handle : words_in(handles)) {
      if (Object* object = model.objects.find(handle)) {
        object->identity = combine(object->kind);
      }
    }
  }
}

}  // namespace

StepReader::StepReader(Side& side, std::uint32_t process, values::LaunchCounts earlier_launches, Progress& progress)
    : side_(side),
      process_(process),
      progress_(progress),
      knowledge_(side.trace, Exemptions("", "")),
      follower_(knowledge_, process),
      launches_(std::move(earlier_launches)),
      provenance_(follower_, &launches_),
      surveyor_(side, process) {}

std::uint64_t StepReader::calls_left() const {
  const std::uint64_t calls = side_.trace.processes()[process_].calls;
  return calls - std::min(calls, calls_read_);
}

std::unique_ptr<Step> StepReader::next() {
  while (ready_.empty() && !has_ended_) {
    has_ended_ = !advance();
    if (current_) {
      emit(std::move(current_));
    }
    if (has_ended_) {
      for (auto& [serial, step] : gated_) {
        emit(std::move(step));
      }
      surveyor_.finish();
    }
  }
  if (ready_.empty()) {
    return nullptr;
  }
  std::unique_ptr<Step> step = std::move(ready_.front());
  ready_.pop_front();
  ++steps_read_;
  return step;
}

bool StepReader::advance() {
  try {
    return follower_.step(*this);
  } catch (const Failure& failure) {
    side_.damage = failure.what();
    return false;
  }
}

bool StepReader::is_step(const RecordedCall& recorded) const {
  const Call& call = recorded.call;
  if (recorded.by_recorder || recorded.inherited) {
    return false;
  }
  // A thread that was in the driver when another ended the process did nothing wrong.
  if (!recorded.finished && side_.trace.header().ending.kind != Ending::Kind::exited) {
    return true;
  }
  switch (call.spec().kind) {
    case CallKind::query:
      return false;
    case CallKind::command:
    case CallKind::interop:
      return true;
    case CallKind::create:
      // A program counts when it is built.
      return call.spec().made != ObjectKind::program || is_build(call.id()) || !call.succeeded();
    default:
      return !call.succeeded() || is_build(call.id()) || call.id() == CallId::clFinish ||
             call.id() == CallId::clSetUserEventStatus || call.id() == CallId::clSetProgramSpecializationConstant;
  }
}

void StepReader::on_call(RecordedCall& recorded, const Digest& key, const Code& code) {
  const Call& call = recorded.call;
  const Model& model = follower_.model;
  if (!recorded.by_recorder && !recorded.inherited) {
    ++calls_read_;
    progress_.advance();
  }
  surveyor_.hear(recorded, model, code);
  if (call.id() == CallId::clGetPlatformIDs || call.id() == CallId::clGetDeviceIDs) {
    make_devices_alike(model, call);
  } else if (call.id() == CallId::clGetProgramBuildInfo) {
    hear_log(call);
  } else if (call.spec().made == ObjectKind::program) {
    origins_[call.returned] = {origin_of(call.id()), code.pieces.empty() ? Digest{} : digest_of(code.pieces.front())};
  }
  if (!is_step(recorded)) {
    return;
  }
  Step& step = *(current_ = std::make_unique<Step>());
  step.call.reset(call.spec());
  step.call.arguments = call.arguments;
  step.call.status = call.status;
  for (std::size_t index = 0; index < call.spec().parameter_count; ++index) {
    step.call.append_bytes(index, call.bytes_at(index));
  }
  step.process = process_;
  step.serial = recorded.serial;
  step.finished = recorded.finished;
  step.completion = recorded.completion ? std::min(recorded.completion->status, CL_COMPLETE) : CL_COMPLETE;
  if (!recorded.notifications.empty()) {
    step.driver_message = recorded.notifications.front().text.substr(0, max_text_kept);
  }
  step.kernel = call.bytes("kernel_name");
  if (const Kernel* kernel = model.objects.find<Kernel>(call.value("kernel"))) {
    step.kernel = kernel->name;
    if (is_launch(call.id())) {
      keep_arguments(*kernel, step);
    }
  } else if (is_build(call.id())) {
    describe_build(call, code, step);
  }
  give_keys(step, recorded, key);
}

void StepReader::hear_log(const Call& call) {
  const auto found = builds_.find(call.value("program"));
  const auto build = found == builds_.end() ? nullptr : found->second.lock();
  if (build && build->log.empty() && call.value("param_name") == CL_PROGRAM_BUILD_LOG) {
    const std::string_view log = call.bytes(Role::array_out);
    build->log = log.substr(0, std::min(log.find('\0'), max_text_kept));
  }
}

void StepReader::describe_build(const Call& call, const Code& code, Step& step) {
  const Word handle = call.id() == CallId::clLinkProgram ? call.returned : call.value("program");
  BuildRecord& build = *(step.build = std::make_shared<BuildRecord>());
  builds_[handle] = step.build;
  build.options = call.bytes(Role::options);
  build.origin = origins_[handle].first;
  build.headers = embedded_headers(follower_.model, call);
  build.headers.insert(build.headers.end(), code.headers.begin(), code.headers.end());
  if (const Program* program = follower_.model.objects.find<Program>(call.value("program"))) {
    if (program->has_source) {
      build.source = program->text;
    } else if (!program->is_reloaded) {
      build.module = origins_[handle].second;
    }
  }
}

void StepReader::give_keys(Step& step, const RecordedCall& recorded, const Digest& key) {
  const CallKind kind = step.call.spec().kind;
  const std::uint64_t call = mix(step.call.id(), digest_of(step.kernel));
  const std::uint64_t arguments = digest_of_arguments(step);
  std::uint64_t upload = 0;
  for (const Data& data : recorded.data) {
    upload = data.purpose == Purpose::upload ? mix(upload, data.blob.digest()) : upload;
  }

  Trail& trail = trails_[recorded.thread % max_remembered];
  trail.upload = upload != 0 ? upload : trail.upload;
  trail.command = kind == CallKind::command ? arguments : trail.command;
  if (is_launch(step.call.id())) {
    trail.launch = arguments;
    trail.round = mix(call, ++rounds_[mix(recorded.thread, call) % max_remembered]);
  }

  if (step.build) {
    const std::uint64_t code =
        mix(arguments, step.build->module,
            knowledge_.programs.digest_of_text(step.build->source, ProgramLibrary::Unit::whole_program));
    const std::uint64_t whole = mix(code, digest_of(step.build->options));
    step.keys = {key.low, whole, whole, whole, whole, mix(code, trail.round), code, mix(call, trail.round), call};
    return;
  }
  const std::uint64_t with_upload = mix(arguments, trail.upload);
  const std::uint64_t with_setting = mix(with_upload, trail.launch);
  // One clFinish is like any other, but for what it waits for.
  step.keys = {mix(key, upload, kind == CallKind::routine ? trail.command : 0),
               mix(with_setting, trail.round),
               with_setting,
               mix(with_upload, trail.round),
               with_upload,
               mix(arguments, trail.round),
               arguments,
               mix(call, trail.round),
               call};
}

void StepReader::on_object(const RecordedCall& recorded, const Made& /*made*/) {
  if (const Data* upload = recorded.find(Purpose::upload); upload != nullptr && current_) {
    current_->uploads.push_back(upload->blob);
  }
}

void StepReader::on_enqueue(const RecordedCall& recorded, const Command& command) {
  if (!current_) {
    return;
  }
  current_->launch = command.kernel ? provenance_.launch_number() : 0;
  if (command.gates.any_closed()) {
    gated_[recorded.serial] = std::move(current_);
  }
}

void StepReader::on_execution(const Command& command) {
  std::unique_ptr<Step> step;
  if (current_ && current_->serial == command.recorded->serial) {
    step = std::move(current_);
  } else if (auto gated = gated_.extract(command.recorded->serial)) {
    step = std::move(gated.mapped());
  } else {
    return;
  }
  keep_memory(command, *step);
  step->keys.front() = mix(command.recorded->key, digest_of_uploads(*step));
  emit(std::move(step));
}

void StepReader::emit(std::unique_ptr<Step> step) {
  step->weight = weight_of(*step);
  checksum_ += mix(step->keys.front(), digest_of_results(*step));
  ready_.push_back(std::move(step));
}

}  // namespace clmimic::diff

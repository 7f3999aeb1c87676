#include "replayer/fallback/simulation.hpp"

#include "icd/report.hpp"
#include "replayer/fallback/host_contents.hpp"

namespace clmimic::fallback {
namespace {

TakeoverHost with_handles(TakeoverHost host, const History& history) {
  host.handles = history.handle_room();
  host.handles_used = history.handles.size();
  return host;
}

std::unordered_map<Word, std::string> binary_sizes_told(const History& history) {
  std::unordered_map<Word, std::string> told;
  for (const HandleRecord& record : history.handles) {
    const auto* program = record.kind == ObjectKind::program ? static_cast<const Program*>(record.object) : nullptr;
    if (program != nullptr && !program->binary_sizes_told.empty()) {
      told[record.handle] = program->binary_sizes_told;
    }
  }
  return told;
}

}  // namespace

Simulation::Simulation(History& history, TakeoverHost host)
    : history_(history),
      driver_(with_handles(std::move(host), history)),
      binaries_(driver_, history.model.knowledge.trace, binary_sizes_told(history)) {}

void Simulation::take_over() {
  StandIns stand_ins(driver_);
  lost_ = catch_up(history_, driver_, binaries_, stand_ins);
  settle_host_contents(history_, driver_, stand_ins);
  stand_ins.release_all();
  for (const HandleRecord& record : history_.handles) {
    const auto* event = record.kind == ObjectKind::event ? static_cast<const Event*>(record.object) : nullptr;
    if (event != nullptr && event->outcome) {
      outcomes_[record.handle] = event->outcome;
      std::ranges::for_each(event->outcome->times, [&](const auto& time) { history_.note_time(time.value_or(0)); });
    }
  }
  handover_ = hand_over(history_, driver_, stand_ins, lost_);
  driver_.takeover.finish();
}

void Simulation::resume() {
  for (const Word handle : handover_.held) {
    driver_.takeover.let_go(handle);
  }
  for (const Word latch : handover_.latches) {
    driver_.call(CallId::clSetUserEventStatus, latch, CL_COMPLETE);
    driver_.release(ObjectKind::event, latch);
  }
}

cl_int Simulation::await(std::uint64_t command) const {
  const auto found = handover_.awaited.find(command);
  if (found == handover_.awaited.end()) {
    return CL_SUCCESS;
  }
  const cl_int status = driver_.call(CallId::clWaitForEvents, 1, &found->second).status;
  driver_.release(ObjectKind::event, found->second);
  return status;
}

void* Simulation::extension_function(const std::string& name) const {
  return from_word<void*>(driver_.call(CallId::clGetExtensionFunctionAddress, name.c_str()).made);
}

// Throws if it does anything else with one.
bool Simulation::counts_lost_object(CallId id, const Arguments& arguments) const {
  Call call(id, arguments);
  capture_inputs(call);
  std::vector<Word> handles = StoredCall(call).handles();
  handles.push_back(clmimic::load<Word>(call.bytes(Role::kernel_value)));
  for (const Word handle : handles) {
    if (const auto found = lost_.find(handle); found != lost_.end()) {
      if (call.spec().kind == CallKind::retain || call.spec().kind == CallKind::release) {
        return true;
      }
      throw Failure(fmt::format("{} needs an object that the simulator lacks: {}", call.spec().name, found->second));
    }
  }
  return false;
}

void Simulation::give_recorded_time(const Arguments& arguments) const {
  const Call call(CallId::clGetEventProfilingInfo, arguments);
  const Word point = call.value("param_name") - CL_PROFILING_COMMAND_QUEUED;
  const auto found = outcomes_.find(call.value("event"));
  if (found == outcomes_.end() || point >= profiling_points || call.value("param_value") == 0) {
    return;
  }
  if (const std::optional<cl_ulong> time = found->second->times[point]) {
    std::memcpy(from_word<void*>(call.value("param_value")), &*time, sizeof(*time));
  }
}

Word Simulation::answer(CallId id, const Arguments& arguments, bool is_extension) {
  if (!lost_.empty() && counts_lost_object(id, arguments)) {
    return CL_SUCCESS;
  }
  if (id == CallId::clCreateProgramWithBinary) {
    return binaries_.create_program(arguments);
  }
  if (id == CallId::clGetProgramInfo) {
    const Call query(id, arguments);
    const Word name = query.value("param_value") == 0 ? 0 : query.value("param_name");
    if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) {
      return to_word(name == CL_PROGRAM_BINARIES ? binaries_.give_binaries(query) : binaries_.give_sizes(query));
    }
  }
  const Takeover& takeover = driver_.takeover;
  const Word result = invoke(is_extension ? takeover.extension_calls() : takeover.calls(), id, arguments);
  if (id == CallId::clGetEventProfilingInfo && from_word<cl_int>(result) == CL_SUCCESS) {
    give_recorded_time(arguments);
  }
  return result;
}

}  // namespace clmimic::fallback

#include "icd/failed_calls.hpp"

#include <pthread.h>

#include <mutex>

#include "icd/argument_text.hpp"
#include "icd/constants.hpp"
#include "icd/findings/finding_log.hpp"
#include "icd/host_memory.hpp"

namespace clmimic {
namespace {

// A program that has had this many different errors, none of them the result of another, is after them.
constexpr std::size_t errors_of_a_test = 4;
constexpr std::size_t most_failed_builds = 1024;
constexpr unsigned every_kind = ~0U;

constinit std::mutex the_mutex;

ObjectKind kind_made_by(const CallSpec& spec, const Arguments& arguments) {
  if (const std::uint8_t list = spec.index_of(Role::array_out); list != no_parameter) {
    return spec.slots[list].object;
  }
  const std::uint8_t event = spec.index_of(Role::event_out);
  return event != no_parameter && arguments[event] != 0 ? ObjectKind::event : spec.made;
}

// A parameter that holds no handles gives none.
std::string_view handles_in(const CallSpec& spec, const Arguments& arguments, std::size_t index) {
  const Parameter& parameter = spec.slots[index];
  if (parameter.role == Role::handle) {
    return bytes_of(arguments[index]);
  }
  if (parameter.role != Role::handles && parameter.role != Role::wait_list) {
    return {};
  }
  const Word count = std::min<Word>(arguments[parameter.counted_by], parameter.max_elements);
  return readable_bytes(arguments[index], count * sizeof(Word));
}

// Null stands for the only device there.
bool may_be_null(const CallSpec& spec, ObjectKind kind) {
  return kind == ObjectKind::device && spec.kind == CallKind::query && spec.slots[0].object == ObjectKind::kernel;
}

// Cleaning up, or looking for the log of a link that made no program.
bool deals_with_failure(const CallSpec& spec) {
  return spec.kind == CallKind::release || spec.id == CallId::clGetProgramBuildInfo;
}

bool is_build(CallId id) { return id == CallId::clBuildProgram || id == CallId::clCompileProgram; }

bool passes_null_buffer(const CallSpec& spec, const Arguments& arguments) {
  if (spec.id != CallId::clSetKernelArg || arguments[spec.index_of("arg_size")] != sizeof(cl_mem)) {
    return false;
  }
  const std::string_view value = readable_bytes(arguments[spec.index_of("arg_value")], sizeof(cl_mem));
  return !value.empty() && load<Word>(value) == 0;
}

std::string_view noun_for(ObjectKind kind) { return kind == ObjectKind::memory ? "memory object" : name_of(kind); }

}  // namespace

FailedCalls::FailedCalls(const cl_icd_dispatch* table, const KernelKnowledge* kernels)
    : table_(table), undone_work_(kernels) {
  // A forked child must not find it held by a thread that it lacks.
  const auto unlock = [] { the_mutex.unlock(); };
  [[maybe_unused]] static const int once = pthread_atfork([] { the_mutex.lock(); }, unlock, unlock);
}

void FailedCalls::set_missing(ObjectKind kind, Cause cause) {
  missing_kinds_ = cause ? missing_kinds_ | bit_of(kind) : missing_kinds_ & ~bit_of(kind);
  missing(kind) = {std::move(cause)};
  update_watching();
}

void FailedCalls::update_watching() {
  has_undone_work_ = !undone_work_.is_empty();
  is_watching_ = missing_kinds_ != 0 || !failed_builds_.empty() || has_undone_work_;
}

FailedCalls::Stray FailedCalls::find_stray(const CallSpec& spec, const Arguments& arguments, unsigned kinds) const {
  const auto is_stray = [&](ObjectKind kind, Word handle) {
    if (handle == 0) {
      return !may_be_null(spec, kind);
    }
    return load<Word>(readable_bytes(handle, sizeof(Word))) != to_word(table_);
  };
  for (std::size_t index = 0; index < spec.parameter_count; ++index) {
    const ObjectKind kind = spec.slots[index].object;
    for (const Word handle : words_in((kinds & bit_of(kind)) == 0 ? "" : handles_in(spec, arguments, index))) {
      if (is_stray(kind, handle)) {
        return {kind, handle};
      }
    }
  }
  if (spec.made == ObjectKind::context && (kinds & bit_of(ObjectKind::platform)) != 0) {
    Call call(spec.id, arguments);
    capture_inputs(call);
    const std::optional<Word> platform = find_property(call.bytes(Role::properties), CL_CONTEXT_PLATFORM);
    if (platform && is_stray(ObjectKind::platform, *platform)) {
      return {ObjectKind::platform, *platform};
    }
  }
  return {};
}

cl_int FailedCalls::before(const CallSpec& spec, const Arguments& arguments) {
  const Stray stray = missing_kinds_ == 0 ? Stray() : find_stray(spec, arguments, missing_kinds_);
  if (stray.kind == ObjectKind::none || (stray.handle == 0 && deals_with_failure(spec))) {
    return CL_SUCCESS;
  }
  const std::lock_guard lock(the_mutex);
  report(missing(stray.kind).cause,
         stray.handle == 0
             ? fmt::format("it passed a null {} to {}", noun_for(stray.kind), spec.name)
             : fmt::format("it passed {} a handle that was never set, as the {}", spec.name, noun_for(stray.kind)));
  const bool would_crash = stray.handle != 0 && stray.handle == dispatching_handle(spec.id, arguments);
  return would_crash && !tests_errors_ ? invalid_object_error(stray.kind) : CL_SUCCESS;
}

void FailedCalls::after(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome) {
  if (tests_errors_) {
    is_watching_ = false;
    return;
  }
  Cause cause = has_undone_work_ ? report_use_of_undone_work(spec, arguments, outcome.status) : nullptr;
  if (outcome.status == CL_SUCCESS) {
    after_success(spec, arguments, outcome.made);
  } else if (!deals_with_failure(spec)) {
    const std::lock_guard lock(the_mutex);
    after_failure(spec, arguments, outcome, std::move(cause));
  }
}

Cause FailedCalls::report_use_of_undone_work(const CallSpec& spec, const Arguments& arguments, cl_int status) {
  const std::lock_guard lock(the_mutex);
  const UndoneWork::Use use = undone_work_.find_use(spec, arguments, status);
  update_watching();
  report(use.cause, use.text);
  return use.cause;
}

void FailedCalls::after_success(const CallSpec& spec, const Arguments& arguments, Word made) {
  const ObjectKind kind = kind_made_by(spec, arguments);
  const bool reads_log =
      spec.id == CallId::clGetProgramBuildInfo && arguments[spec.index_of("param_name")] == CL_PROGRAM_BUILD_LOG;
  const bool passes_null = is_missing(ObjectKind::memory) && passes_null_buffer(spec, arguments);
  if (!is_missing(kind) && kind != ObjectKind::context && kind != ObjectKind::program && !is_build(spec.id) &&
      !reads_log && !passes_null) {
    return;
  }

  const std::lock_guard lock(the_mutex);
  if (passes_null) {
    null_argument_ = missing(ObjectKind::memory).cause;
  } else if (reads_log) {
    if (const auto found = failed_builds_.find(arguments[0]); found != failed_builds_.end()) {
      found->second.was_log_read = true;
    }
  } else if (is_build(spec.id) || kind == ObjectKind::program) {
    failed_builds_.erase(is_build(spec.id) ? arguments[0] : made);
  }
  missing(kind).has_one_been_made_since = true;
  // The program has looked elsewhere for one of these, or is starting afresh.
  if (kind == ObjectKind::platform || kind == ObjectKind::device || kind == ObjectKind::context) {
    for (auto later = static_cast<std::size_t>(kind); later < missing_.size(); ++later) {
      set_missing(static_cast<ObjectKind>(later), nullptr);
    }
  }
}

void FailedCalls::after_failure(const CallSpec& spec, const Arguments& arguments, CallOutcome outcome, Cause cause) {
  const ObjectKind kind = kind_made_by(spec, arguments);
  const bool leaves_work_undone = UndoneWork::follows(spec, arguments);
  cause = cause ? cause : earlier_cause(spec, arguments, outcome.status);
  if (!cause) {
    if (spec.kind != CallKind::query) {
      separate_errors_.emplace(spec.id, outcome.status);
    }
    // A null handle that no failure explains was put there on purpose.
    const Stray stray = find_stray(spec, arguments, every_kind & ~bit_of(ObjectKind::platform));
    tests_errors_ = separate_errors_.size() >= errors_of_a_test || stray.kind != ObjectKind::none;
    if (kind == ObjectKind::none && !is_build(spec.id) && !leaves_work_undone) {
      return;
    }
    cause = std::make_shared<FailedCall>(
        FailedCall{spec.id, outcome.status, plain_call_text(spec.id, arguments), current_call_stack()});
  }
  if (leaves_work_undone) {
    undone_work_.add_failure(spec, arguments, cause, separate_errors_.size() == 1);
    update_watching();
  }

  if (is_build(spec.id) || (kind == ObjectKind::program && outcome.made != 0)) {
    if (failed_builds_.size() == most_failed_builds) {
      failed_builds_.erase(failed_builds_.begin());
    }
    failed_builds_[is_build(spec.id) ? arguments[0] : outcome.made] = {cause};
    is_watching_ = true;
  } else if (kind != ObjectKind::none && (!is_missing(kind) || missing(kind).has_one_been_made_since)) {
    set_missing(kind, cause);
  }
}

Cause FailedCalls::earlier_cause(const CallSpec& spec, const Arguments& arguments, cl_int status) {
  if (const Stray stray = find_stray(spec, arguments, missing_kinds_); stray.kind != ObjectKind::none) {
    return missing(stray.kind).cause;
  }
  if (const FailedBuild* build = failed_build_used_by(spec, arguments, status)) {
    // One that has read the log may only want to see this error too. If not, it will use the null kernel.
    if (!build->was_log_read) {
      report(build->cause, fmt::format("it passed that program to {}", spec.name));
    }
    return build->cause;
  }
  // A call that names no platform takes the first.
  return status == CL_INVALID_PLATFORM ? missing(ObjectKind::platform).cause : nullptr;
}

const FailedCalls::FailedBuild* FailedCalls::failed_build_used_by(const CallSpec& spec, const Arguments& arguments,
                                                                  cl_int status) const {
  if (spec.kind != CallKind::create || status == CL_INVALID_VALUE || status == CL_INVALID_KERNEL_NAME) {
    return nullptr;
  }
  for (std::size_t index = 0; index < spec.parameter_count; ++index) {
    const bool has_programs = spec.slots[index].object == ObjectKind::program;
    for (const Word program : words_in(has_programs ? handles_in(spec, arguments, index) : "")) {
      if (const auto found = failed_builds_.find(program); found != failed_builds_.end()) {
        return &found->second;
      }
    }
  }
  return nullptr;
}

void FailedCalls::after_null_access() {
  const std::lock_guard lock(the_mutex);
  report(null_argument_, "it passed a null buffer to a kernel, which followed the pointer");
}

void FailedCalls::report(const Cause& cause, std::string_view use) const {
  if (!cause || tests_errors_ || std::exchange(cause->is_reported, true)) {
    return;
  }
  log_finding({.check = Check::failed_call,
               .title = fmt::format("{} failed with {} ({}), and the program went on as if it had not",
                                    spec_of(cause->id).name, error_name(cause->status), cause->status),
               .details = {"the first failed call: " + cause->text, std::string(use)},
               .host_places = {{"failed", cause->stack}, {"used", current_call_stack()}}});
}

}  // namespace clmimic

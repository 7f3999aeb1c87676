#include "recorder/recording.hpp"

#include <pthread.h>

#include <cstdio>

#include "icd/leak_checker.hpp"
#include "icd/settings.hpp"

namespace clmimic {
namespace {

// Null unless the process is a test's. Earlier ones are kept, since a driver's thread may still be in one.
std::atomic<Recording*> cassette = nullptr;

void follow_forks_and_exit() {
  pthread_atfork(
      [] {
        Recording::get().mutex.lock();
        Recording::get().writer.before_fork();
      },
      [] {
        Recording::get().writer.after_fork_in_parent();
        Recording::get().mutex.unlock();
      },
      [] {
        Recording::get().writer.after_fork_in_child();
        Recording::get().mutex.unlock();
      });
  on_exit([](int status, void*) { Recording::get().writer.exit(status); }, nullptr);
}

Recording* begin_recording(std::string path, std::string staged_path) {
  [[maybe_unused]] static const bool once = (follow_forks_and_exit(), true);
  return new Recording{.sink = {std::move(path), std::move(staged_path)}, .mutex = {}};
}

}  // namespace

Recording& Recording::get() {
  if (Recording* tests = cassette.load(std::memory_order_acquire)) [[unlikely]] {
    return *tests;
  }
  static Recording& recording =
      *begin_recording(std::string(settings::record_to.value()), std::string(settings::staged_trace.value()));
  return recording;
}

void Recording::restart(std::string path, std::string staged_path) {
  AtEndOfDriver::run_all();
  abandon(cassette.exchange(begin_recording(std::move(path), std::move(staged_path))));
}

std::uint32_t this_thread_number() {
  static std::atomic<std::uint32_t> threads = 0;
  thread_local const std::uint32_t number = threads++;
  return number;
}

void record_data(Serial serial, Purpose purpose, Blob blob, Word object, Word offset) {
  Recording::get().writer.write(serial, Data{0, purpose, object, offset, {}, std::move(blob)});
}

Invocation::Invocation(const Driver& to, CallId id, const Arguments& arguments, Caller caller)
    : driver(to), call(id, arguments), passed(arguments), began_(RecordWriter::Clock::now()) {
  capture_inputs(call);
  serial = Recording::get().writer.begin(call, this_thread_number(), caller == Caller::recorder, began_);

  const CallSpec& spec = call.spec();
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter) {
    passed[errcode] = to_word(&own_errcode_);
  }
  // Giving neither an array nor a place for its count is an error, which must stay one.
  if (call.value(Role::array_out) != 0 && call.value(Role::count_out) == 0) {
    own_count_ = call.value(Role::capacity);
    passed[spec.index_of(Role::count_out)] = to_word(&own_count_);
  }
}

const cl_event* Invocation::demand_event() {
  Word& place = passed[call.spec().index_of(Role::event_out)];
  place = place == 0 ? to_word(&own_event_) : place;
  return from_word<const cl_event*>(place);
}

void Invocation::run() {
  const std::uint64_t callbacks_before = this_thread_state().callbacks_run;
  has_run_ = true;
  result_ = driver.call(call.id(), passed);
  end_.nanoseconds = std::chrono::nanoseconds(RecordWriter::Clock::now() - began_).count();
  end_.called_back = this_thread_state().callbacks_run != callbacks_before;

  const CallSpec& spec = call.spec();
  if (spec.result == ResultKind::status) {
    call.status = static_cast<cl_int>(result_);
  } else {
    call.returned = result_;
  }
  if (const std::uint8_t errcode = spec.index_of(Role::errcode); errcode != no_parameter) {
    call.status = own_errcode_;
    if (call.arguments[errcode] != 0) {
      *from_word<cl_int*>(call.arguments[errcode]) = own_errcode_;
    }
  }
  capture_outputs(call, passed);
  if (own_event_ != nullptr) {
    call.clear_bytes(spec.index_of(Role::event_out));
  }
}

Word Invocation::finish() {
  end_.more_follows = more_follows;
  Recording::get().writer.end(serial, call, end_);
  return result_;
}

}  // namespace clmimic

#include "replayer/trim/process_copy.hpp"

#include "traces/record_reader.hpp"
#include "traces/record_writer.hpp"
#include "traces/summary.hpp"

namespace clmimic::trim {
namespace {

using Form = Fate::Form;

std::string kept_events(const Call& call, const Fate& fate) {
  std::string events;
  for (std::size_t index = 0; const Word event : words_in(call.bytes(Role::wait_list))) {
    if (index >= fate.keeps_event.size() || fate.keeps_event[index]) {
      events += bytes_of(event);
    }
    ++index;
  }
  return events;
}

void set_wait_list(Call& call, const std::string& events) {
  const std::uint8_t list = call.spec().index_of(Role::wait_list);
  call.arguments[call.spec().slots[list].counted_by] = events.size() / sizeof(Word);
  call.arguments[list] = events.empty() ? 0 : 1;
  call.clear_bytes(list);
  call.append_bytes(list, events);
}

// With no list, the call of OpenCL 1.0 will do, which every platform has.
Call stand_in_for(const Call& command, const Fate& fate) {
  const std::string events = kept_events(command, fate);
  const Word queue = command.arguments[0];
  if (events.empty()) {
    return {CallId::clEnqueueMarker, {queue, 1}};
  }
  Call call = fate.form == Form::wait
                  ? Call(CallId::clWaitForEvents, {})
                  : Call(CallId::clEnqueueMarkerWithWaitList, {queue, 0, 0, command.value(Role::event_out)});
  set_wait_list(call, events);
  return call;
}

class Copier {
 public:
  Copier(const Trace& from, std::uint32_t process, TraceSink& to, const CopyOptions& options)
      : from_(from), reader_(from, process), sink_(to), writer_(to), options_(options) {}

  void copy(Progress& progress) {
    while (reader_.next() && sink_.is_recording()) {
      if (options_.fates == nullptr && reader_.is_inherited()) {
        continue;
      }
      progress.advance(std::holds_alternative<Begin>(reader_.record()) ? 1 : 0);
      std::visit([&](auto& record) { take(record); }, reader_.record());
    }
  }

 private:
  // A kept call that may have more records.
  struct Open {
    // None if it only leaves a clFinish.
    std::optional<Serial> serial;
    CallId id{};
    std::uint32_t thread = 0;
    bool is_whole = true;
    bool keeps_host_changes = true;
    bool keeps_results = true;
    bool sets_lasting_callback = false;
    Node finishes = 0;
    Node makes_queue = 0;
    // A Completion or an event's Callback may come before the End.
    bool has_ended = false;
    bool has_sequel = false;
  };

  Open* find_open() {
    const auto found = open_.find(*reader_.serial());
    if (found != open_.end()) {
      return &found->second;
    }
    // In a whole copy, calls keep their numbers, and forks count on every record.
    unlisted_ = {.serial = reader_.serial()};
    return options_.fates == nullptr ? &unlisted_ : nullptr;
  }

  void close_if_whole(const Open& open) {
    if (open.has_ended && open.has_sequel && !open.sets_lasting_callback) {
      open_.erase(*reader_.serial());
    }
  }

  void take(const Begin& begin) {
    static const Fate whole{.form = Form::whole, .keeps_event = {}};
    clock_ += std::chrono::nanoseconds(begin.nanoseconds_since_last);
    const Fate& fate = options_.fates != nullptr ? options_.fates->of(*reader_.serial()) : whole;
    is_last_call_kept_ = begin.by_recorder ? is_last_call_kept_ : fate.form == Form::whole;
    if (fate.form != Form::dropped || fate.finishes != 0) {
      begin_call(begin, fate);
    }
    if (const auto& finding = options_.finding; finding && finding->serial == reader_.serial()) {
      note_finding(sink_, writer_, finding->kernel, finding->text);
    }
    if (!begin.by_recorder) {
      early_notification_.reset();
    }
  }

  void begin_call(const Begin& begin, const Fate& fate) {
    decode_inputs(reader_.call_bytes(), call_);
    Open& open = open_[*reader_.serial()] = {.serial = {},
                                             .thread = begin.thread,
                                             .is_whole = fate.form == Form::whole,
                                             .keeps_host_changes = fate.keeps_host_changes,
                                             .keeps_results = fate.keeps_results,
                                             .finishes = fate.finishes};
    if (fate.form == Form::dropped) {
      return;
    }
    if (fate.form != Form::whole) {
      call_ = stand_in_for(call_, fate);
    } else if (call_.value(Role::wait_list) != 0 && std::ranges::count(fate.keeps_event, false) != 0) {
      set_wait_list(call_, kept_events(call_, fate));
    }
    if (early_notification_ && open.is_whole && !begin.by_recorder) {
      writer_.write(early_notification_->first, std::move(early_notification_->second));
    }
    open.id = call_.id();
    open.sets_lasting_callback = call_.value(Role::function) != 0 && call_.id() != CallId::clSetEventCallback;
    open.makes_queue = call_.spec().made == ObjectKind::queue ? fate.node : 0;
    open.serial = writer_.begin(call_, begin.thread, begin.by_recorder, clock_);
  }

  void take(End end) {
    Open* open = find_open();
    if (open == nullptr) {
      return;
    }
    decode_outputs(reader_.call_bytes(), call_);
    if (open->makes_queue != 0) {
      queues_[open->makes_queue] = call_.returned;
    }
    if (open->serial && !open->is_whole) {
      const std::string event(call_.bytes(Role::event_out));
      call_.reset(spec_of(open->id));
      if (const std::uint8_t index = call_.spec().index_of(Role::event_out); index != no_parameter) {
        call_.append_bytes(index, event);
      }
      end = {};
    }
    if (open->serial) {
      writer_.end(*open->serial, call_, end);
    }
    if (open->finishes != 0) {
      const Call finish(CallId::clFinish, {queues_[open->finishes]});
      writer_.end(writer_.begin(finish, open->thread, false, clock_), finish, {});
    }
    open->has_ended = true;
    open->has_sequel |= !end.more_follows || !open->is_whole;
    close_if_whole(*open);
  }

  void take(Data& data) {
    const Open* open = find_open();
    if (open == nullptr || !open->is_whole || (data.purpose == Purpose::host_change && !open->keeps_host_changes)) {
      return;
    }
    const bool is_private = options_.drops_data && (goes_to_device(data) || comes_from_device(data));
    if (is_private || (comes_from_device(data) && !open->keeps_results)) {
      data.blob.stored.clear();
    }
    sink_.copy_chunks(data.blob, from_);
    if (data.purpose == Purpose::binary && data.object == 0) {
      sink_.note_binary(open->id == CallId::clGetProgramInfo ? Topic::binary_made : Topic::binary_loaded,
                        data.blob.read(from_));
    }
    writer_.write(*open->serial, std::move(data));
  }

  void take(Completion& completion) {
    if (Open* open = find_open(); open != nullptr && open->serial && open->is_whole) {
      writer_.write(*open->serial, std::move(completion));
      open->has_sequel = true;
      close_if_whole(*open);
    }
  }

  // What the driver tells a context belongs to the call that is under way, or else to the next.
  void take(Callback& callback) {
    Open* open = find_open();
    if (open == nullptr || !open->serial) {
      return;
    }
    const CallbackKind kind = callback.kind;
    if (kind == CallbackKind::notification && !is_last_call_kept_) {
      early_notification_.emplace(*open->serial, std::move(callback));
      return;
    }
    writer_.write(*open->serial, std::move(callback));
    open->has_sequel |= kind == CallbackKind::event;
    open->sets_lasting_callback &= kind == CallbackKind::notification;
    close_if_whole(*open);
  }

  void take(const Fork& fork) {
    if (options_.fates == nullptr) {
      writer_.inherit(fork, reader_.calls_begun());
    }
  }

  void take(const Exit& exit) { writer_.exit(exit.status); }

  const Trace& from_;
  RecordReader reader_;
  TraceSink& sink_;
  RecordWriter writer_;
  const CopyOptions& options_;

  Call call_;
  RecordWriter::Clock::time_point clock_;
  std::unordered_map<Serial, Open> open_;
  Open unlisted_;
  std::unordered_map<Node, Word> queues_;
  bool is_last_call_kept_ = true;
  std::optional<std::pair<Serial, Callback>> early_notification_;
};

}  // namespace

void copy_process(const Trace& from, std::uint32_t process, TraceSink& to, const CopyOptions& options,
                  Progress& progress) {
  Copier(from, process, to, options).copy(progress);
}

}  // namespace clmimic::trim

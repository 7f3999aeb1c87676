#include "traces/call_reader.hpp"

namespace clmimic {
namespace {

// A record is late if at least this many calls began between its call and it.
constexpr Serial window_size = 2048;

bool is_late(const RecordReader& reader) {
  return reader.serial() && reader.calls_begun() - *reader.serial() > window_size;
}

// Callbacks of other kinds tell a reader nothing about the call that set them.
bool belongs_to_its_call(const Record& record) {
  const Callback* callback = std::get_if<Callback>(&record);
  return callback == nullptr || callback->kind == CallbackKind::event;
}

}  // namespace

const Data* RecordedCall::find(Purpose purpose, Word object) const {
  const auto found =
      std::ranges::find_if(data, [&](const Data& each) { return each.purpose == purpose && each.object == object; });
  return found == data.end() ? nullptr : &*found;
}

RecordedCall* CallReader::next() {
  while ((window_.empty() || !window_.front()->is_whole()) && window_.size() <= window_size && read_record()) {
  }
  if (window_.empty()) {
    return nullptr;
  }
  OpenCall& call = *spare_.emplace_back(std::move(window_.front()));
  const bool outgrew_window = window_.size() > window_size;
  window_.pop_front();
  if (outgrew_window) {
    complete_from_afar(call);
  }
  if (!call.finished) {
    call.finished_before = std::max(records_.calls_begun(), scout_ ? scout_->calls_begun() : 0);
  }
  return &call;
}

bool CallReader::read_record() {
  if (!records_.next()) {
    has_met_end_ = true;
    return false;
  }
  Record& record = records_.record();
  if (const Callback* callback = std::get_if<Callback>(&record);
      callback != nullptr && callback->kind != CallbackKind::notification && records_.serial()) {
    begun_callbacks_.push_back({*records_.serial(), callback->kind});
  }
  if (const Begin* begin = std::get_if<Begin>(&record)) {
    open_call(*begin);
  } else if (const Exit* exit = std::get_if<Exit>(&record)) {
    exit_status_ = exit->status;
  } else if (!belongs_to_its_call(record)) {
    add_notification(std::move(std::get<Callback>(record)));
  } else if (records_.serial() && !window_.empty() && *records_.serial() >= window_.front()->serial) {
    attach(*window_[*records_.serial() - window_.front()->serial], record, records_.call_bytes(),
           records_.calls_begun());
  }
  return true;
}

void CallReader::open_call(const Begin& begin) {
  if (spare_.empty()) {
    spare_.push_back(std::make_unique<OpenCall>());
  }
  OpenCall& open = *window_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();

  decode_inputs(records_.call_bytes(), open.call);
  open.serial = *records_.serial();
  open.thread = begin.thread;
  open.by_recorder = begin.by_recorder;
  open.inherited = records_.is_inherited();
  open.bookmark = records_.bookmark(clock_);
  open.start = clock_ += begin.nanoseconds_since_last;
  open.duration = 0;
  open.finished = open.called_back = open.awaits_more = open.has_more = false;
  open.data.clear();
  open.completion.reset();
  open.callback_status.reset();
  open.notifications.clear();
  open.callbacks_before.clear();
  open.callbacks_before.swap(begun_callbacks_);
  if (!begin.by_recorder) {
    open.notifications.swap(early_notifications_);
  }
}

void CallReader::add_notification(Callback notification) {
  if (notification.kind != CallbackKind::notification) {
    return;
  }
  OpenCall* during = nullptr;
  for (const auto& open : window_) {
    if (!open->finished && !open->by_recorder && (during == nullptr || open->thread == notification.thread)) {
      during = open.get();
    }
  }
  (during == nullptr ? early_notifications_ : during->notifications).push_back(std::move(notification));
}

void CallReader::attach(OpenCall& call, Record& record, std::string_view call_bytes, Serial calls_begun) {
  if (const End* end = std::get_if<End>(&record)) {
    decode_outputs(call_bytes, call.call);
    call.finished = true;
    call.finished_before = calls_begun;
    call.duration = end->nanoseconds;
    call.called_back = end->called_back;
    call.awaits_more = end->more_follows;
  } else if (Data* data = std::get_if<Data>(&record)) {
    call.data.push_back(std::move(*data));
  } else if (Completion* completion = std::get_if<Completion>(&record)) {
    call.completion = std::move(*completion);
    call.has_more = true;
  } else if (const Callback* callback = std::get_if<Callback>(&record)) {
    call.callback_status = callback->status;
    call.has_more = true;
  }
}

void CallReader::complete_from_afar(OpenCall& call) {
  if (!call.is_whole() && (!scout_ || scout_->records_read() < records_.records_read())) {
    scout_ = records_;
  }
  Record record;
  do {
    for (auto late = late_.begin(); late != late_.end() && late->first <= call.serial; late = late_.erase(late)) {
      if (late->first == call.serial) {
        const std::string_view call_bytes = decode_record(late->second.bytes, record);
        attach(call, record, call_bytes, late->second.calls_begun);
      }
    }
  } while (!call.is_whole() && scout_record());
}

bool CallReader::scout_record() {
  if (!scout_->next()) {
    has_met_end_ = true;
    return false;
  }
  if (const Exit* exit = std::get_if<Exit>(&scout_->record())) {
    exit_status_ = exit->status;
  } else if (is_late(*scout_) && belongs_to_its_call(scout_->record())) {
    late_.emplace(*scout_->serial(), LateRecord{std::string(scout_->bytes()), scout_->calls_begun()});
  }
  return true;
}

}  // namespace clmimic

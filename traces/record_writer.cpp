#include "traces/record_writer.hpp"

namespace clmimic {

Serial RecordWriter::begin(const Call& call, std::uint32_t thread, bool by_recorder, Clock::time_point now) {
  const std::lock_guard guard(mutex_);
  const bool advances = next_serial_ != 0 && now > last_begin_;
  const auto gap = advances ? std::chrono::nanoseconds(now - last_begin_).count() : 0;
  last_begin_ = std::max(last_begin_, now);
  append(Begin{thread, by_recorder, static_cast<std::uint64_t>(gap)}, &call);
  programs_latest_ = by_recorder ? programs_latest_ : next_serial_;
  return next_serial_++;
}

std::optional<RecordWriter::Place> RecordWriter::latest_call() {
  const std::lock_guard guard(mutex_);
  return journal_ ? std::optional(Place{process_, programs_latest_}) : std::nullopt;
}

void RecordWriter::end(Serial serial, const Call& call, End end) {
  const std::lock_guard guard(mutex_);
  end.calls_since = calls_since(serial);
  append(end, &call);
}

void RecordWriter::exit(int status) {
  const std::lock_guard guard(mutex_);
  if (journal_) {
    append(Exit{status}, nullptr);
  }
}

void RecordWriter::close() {
  const std::lock_guard guard(mutex_);
  sink_.close();
  journal_.reset();
}

void RecordWriter::append(const Record& record, const Call* call) {
  if (!sink_.is_recording() || (!journal_ && !open_journal())) {
    return;
  }
  const std::string_view bytes = encode_record(record, call, encoded_);
  if (used_ != 0 && used_ + bytes.size() > journal_capacity && !seal({journal_records(), used_})) {
    return;
  }

  if (const Begin* begin = std::get_if<Begin>(&record); begin != nullptr && !begin->by_recorder) {
    ++calls_in_journal_;
  } else if (std::holds_alternative<End>(record) && call->spec().kind == CallKind::command && call->succeeded()) {
    ++commands_in_journal_;
    ++commands_;
  }
  ++records_;

  if (bytes.size() > journal_capacity) {
    seal(bytes);
    return;
  }
  std::memcpy(journal_records() + used_, bytes.data(), bytes.size());
  used_ += bytes.size();
  checksum_ = checksum_of(bytes, checksum_);
  std::atomic_ref(journal_state().fill).store(std::uint64_t{checksum_} << 32U | used_, std::memory_order_release);
}

bool RecordWriter::open_journal() {
  const bool opened = sink_.edit([&](LockedTrace& trace) {
    process_ = trace.header.processes++;
    const std::uint64_t contents = trace.append_journal(process_);
    trace.mark_in_use();
    journal_ = std::make_unique<Mapping>(trace.file(), contents, sizeof(JournalState) + journal_capacity);
  });
  if (opened && inheritance_) {
    append(*std::exchange(inheritance_, std::nullopt), nullptr);
  }
  return opened;
}

bool RecordWriter::seal(std::string_view records) {
  JournalState& state = journal_state();
  const bool sealed = sink_.edit([&](LockedTrace& trace) {
    Frame frame = make_frame(FrameKind::segment, records, digest_of(records), true, compressed_);
    frame.header.process = process_;
    frame.header.number = static_cast<std::uint32_t>(state.segment);
    frame.header.calls = std::exchange(calls_in_journal_, 0);
    frame.header.commands = std::exchange(commands_in_journal_, 0);
    trace.append(frame);
  });
  if (sealed) {
    // In this order, a kill at any point leaves a journal that is empty or is known to be a sealed segment.
    std::atomic_ref(state.fill).store(0);
    std::atomic_ref(state.segment).fetch_add(1);
    used_ = 0;
    checksum_ = 0;
  }
  return sealed;
}

void RecordWriter::before_fork() {
  mutex_.lock();
  sink_.lock();
}

void RecordWriter::after_fork_in_parent() {
  sink_.unlock();
  mutex_.unlock();
}

void RecordWriter::after_fork_in_child() {
  if (journal_) {
    inheritance_ = Fork{process_, records_, commands_};
    journal_.reset();
    used_ = checksum_ = calls_in_journal_ = commands_in_journal_ = 0;
  }
  after_fork_in_parent();
}

}  // namespace clmimic

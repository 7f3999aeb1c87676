// Writes one process's records. Any thread may call it.
//
// Records go into a journal, a shared mapping of the trace, so that each has reached the operating system when the
// method returns, at the cost of no system call. A full journal is compressed into a segment and used again.
#pragma once

#include <chrono>
#include <memory>

#include "traces/records.hpp"
#include "traces/trace_sink.hpp"

namespace clmimic {

class RecordWriter {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RecordWriter(TraceSink& sink) : sink_(sink) {}

  Serial begin(const Call& call, std::uint32_t thread, bool by_recorder, Clock::time_point now);
  void end(Serial serial, const Call& call, End end);

  // A Data, a Completion or a Callback.
  template <typename About>
  void write(Serial serial, About about) {
    const std::lock_guard guard(mutex_);
    about.calls_since = calls_since(serial);
    append(Record(std::move(about)), nullptr);
  }

  void exit(int status);
  // For a process that outlives its recording. All that comes later is dropped.
  void close();

  struct Place {
    std::uint32_t process;
    Serial serial;
  };
  // The last that the program began. None if this process has written nothing.
  std::optional<Place> latest_call();

  // For a copy of a forked process, before its first record. `calls` are those that it inherited.
  void inherit(const Fork& fork, Serial calls) {
    inheritance_ = fork;
    next_serial_ = calls;
  }

  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();

 private:
  [[nodiscard]] Serial calls_since(Serial serial) const { return next_serial_ - 1 - serial; }
  void append(const Record& record, const Call* call);
  bool open_journal();
  bool seal(std::string_view records);
  [[nodiscard]] JournalState& journal_state() const { return *reinterpret_cast<JournalState*>(journal_->data()); }
  [[nodiscard]] char* journal_records() const { return journal_->data() + sizeof(JournalState); }

  TraceSink& sink_;
  std::mutex mutex_;

  std::uint32_t process_ = 0;
  std::unique_ptr<Mapping> journal_;
  std::uint32_t used_ = 0;
  std::uint32_t checksum_ = 0;
  std::uint32_t calls_in_journal_ = 0;
  std::uint32_t commands_in_journal_ = 0;

  Serial next_serial_ = 0;
  Serial programs_latest_ = 0;
  Clock::time_point last_begin_;
  // What a child would inherit.
  std::uint64_t records_ = 0;
  std::uint64_t commands_ = 0;
  // Written when a child first has something to record; most go straight on to exec.
  std::optional<Fork> inheritance_;

  RecordBuffer encoded_;
  std::string compressed_;
};

}  // namespace clmimic

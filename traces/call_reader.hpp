// Puts a process's records together into whole calls, in the order in which they began, in bounded memory.
#pragma once

#include <deque>
#include <map>

#include "traces/record_reader.hpp"

namespace clmimic {

// One of the program's functions that the driver began to run.
struct BegunCallback {
  // The call that gave the driver the function.
  Serial set_by = 0;
  CallbackKind kind{};
};

struct RecordedCall {
  Call call;
  Serial serial = 0;
  std::uint32_t thread = 0;
  bool by_recorder = false;
  // Made by an ancestor, before this process was forked.
  bool inherited = false;
  Bookmark bookmark;

  // Otherwise the process ended inside the call.
  bool finished = false;
  // The first call that began after this one returned, or else the number of calls in all.
  Serial finished_before = 0;
  bool called_back = false;
  // In nanoseconds, from the process's first call.
  std::uint64_t start = 0;
  std::uint64_t duration = 0;

  std::vector<Data> data;
  std::optional<Completion> completion;
  // What the event callback that this call set was given, if it ran.
  std::optional<cl_int> callback_status;
  // What the driver told a context's callback, during the call or just before it.
  std::vector<Callback> notifications;
  // Those of any other kind that began between the call before and this one.
  std::vector<BegunCallback> callbacks_before;

  [[nodiscard]] const Data* find(Purpose purpose, Word object = 0) const;
};

class CallReader {
 public:
  CallReader(const Trace& trace, std::uint32_t process) : records_(trace, process) {}
  CallReader(const Trace& trace, std::uint32_t process, const Bookmark& from)
      : records_(trace, process, from), clock_(from.clock) {}

  // Null at the end. The call is the caller's to use until it asks for another.
  RecordedCall* next();

  // Known once the end, or a call that did not finish, has been reached.
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }
  [[nodiscard]] std::uint64_t inherited_commands() const { return records_.inherited_commands(); }
  // Whether it has read ahead to the end, so that more records could still change the calls that it hands out.
  [[nodiscard]] bool has_met_end() const { return has_met_end_; }
  // At the end: what the driver said after the last call.
  [[nodiscard]] const std::vector<Callback>& last_notifications() const { return early_notifications_; }
  // At the end: those that began after the last call did.
  [[nodiscard]] const std::vector<BegunCallback>& last_callbacks() const { return begun_callbacks_; }

 private:
  struct OpenCall : RecordedCall {
    bool awaits_more = false;
    bool has_more = false;

    [[nodiscard]] bool is_whole() const { return finished && (has_more || !awaits_more); }
  };
  struct LateRecord {
    std::string bytes;
    Serial calls_begun;
  };

  bool read_record();
  void open_call(const Begin& begin);
  void add_notification(Callback notification);
  static void attach(OpenCall& call, Record& record, std::string_view call_bytes, Serial calls_begun);
  void complete_from_afar(OpenCall& call);
  bool scout_record();

  RecordReader records_;
  // Calls that have begun and have not been handed out. The first has the lowest serial, and none is skipped.
  std::deque<std::unique_ptr<OpenCall>> window_;
  std::vector<std::unique_ptr<OpenCall>> spare_;
  std::uint64_t clock_ = 0;
  std::vector<Callback> early_notifications_;
  std::vector<BegunCallback> begun_callbacks_;
  std::optional<int> exit_status_;
  bool has_met_end_ = false;

  // When a call ends too far on for the window, a second reader runs ahead and keeps only such late records.
  std::optional<RecordReader> scout_;
  std::multimap<Serial, LateRecord> late_;
};

}  // namespace clmimic

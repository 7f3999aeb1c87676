// What a replay keeps, beside its model, so that the simulator can take over at any call.
//
// It is told of each call once nothing in it can miss any more. So the call that misses has left no mark here, and can
// simply be made again. The replay's mutex guards all of it, and from the switch on it no longer changes.
#pragma once

#include <deque>

#include "replayer/fallback/log.hpp"
#include "replayer/model/model.hpp"

namespace clmimic::fallback {

// It outlasts the object. Platforms and root devices have none.
struct HandleRecord {
  Word handle = 0;
  // Null once it is gone.
  Object* object = nullptr;
  ObjectKind kind = ObjectKind::none;
  // The program has had the handle from a query or a callback.
  bool was_lent = false;
  // A memory object's type, or an event's.
  cl_uint type = 0;
  CallStack made_at{};
  CallStack released_at{};
  // The entry of the log that made it.
  std::uint64_t creation = 0;
  // Of an event: how its command ended, or CL_QUEUED; and callbacks that are due, and have not returned.
  cl_int status = CL_QUEUED;
  std::uint32_t callbacks_under_way = 0;
};

// A command that a user event holds back.
struct WaitingCommand {
  CallStack stack{};
  StoredCall call;
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Event> event;
  std::shared_ptr<const KernelArguments> arguments;
  std::shared_ptr<MappedRegion> mapping;
  std::optional<NativeCall> native;
  std::vector<std::shared_ptr<Object>> keeps_alive;
};

struct OpenMap {
  CallStack stack{};
  StoredCall call;
  std::shared_ptr<Queue> queue;
  std::shared_ptr<MappedRegion> mapping;
  Word allocation = 0;

  // Whether the program's side has what it should, and may have been written since.
  [[nodiscard]] bool is_filled() const {
    return mapping->was_filled || call.value("map_flags") == CL_MAP_WRITE_INVALIDATE_REGION;
  }
};

struct LivingSvm {
  std::shared_ptr<Allocation> allocation;
  Word context = 0;
  std::uint64_t creation = 0;
};

struct WaitingCallback {
  CallStack stack{};
  Word status = 0;
  UserCallback callback;
};

class History {
 public:
  explicit History(Model& of_model);

  // Handles lie side by side, with room for the simulator's counts.
  Word new_handle(const cl_icd_dispatch& table);
  [[nodiscard]] std::span<char> handle_room() const { return {room_->data(), room_size_}; }
  // Null for a word that is no handle.
  [[nodiscard]] HandleRecord* record_of(Word handle);

  void note_objects(const Call& call, const Code& code, std::span<const Made> made);
  void note_svm(const Call& call, Word recorded_address);
  void note_bytes(const Allocation& allocation, const Region& region, const Blob& blob);
  // For any call but those that make objects or commands. A release comes before the model is told of it.
  void note_call(const Call& call, const Code& code);
  void note_destruction(const Object& object);
  void note_time(cl_ulong time) { latest_time = std::max(latest_time, time); }

  // For a clSetEventCallback whose callback is not yet due.
  void note_waiting_callback(const Call& call);
  void note_callback_due(Word event);
  void note_callback_ended(Word event) { --record_of(event)->callbacks_under_way; }

  // Gives the command its number.
  void note_waiting(const Call& call, Command& command);
  // `call` is the current one, which is the command's own unless that has waited. `status` is its event's.
  void note_run(const Call& call, const Command& command, const Outcome& outcome,
                std::span<const std::shared_ptr<const Origin>> uploads, cl_int status);

  Model& model;
  Log log;
  std::deque<HandleRecord> handles;
  // By number, which is the order of enqueueing.
  std::map<std::uint64_t, WaitingCommand> waiting;
  // By the memory object or the SVM allocation, in the order of mapping.
  std::unordered_map<Word, std::vector<OpenMap>> maps;
  // By address.
  std::map<Word, LivingSvm> svm;
  // By event.
  std::unordered_map<Word, std::vector<WaitingCallback>> callbacks;
  // The latest that the program may have seen on any of the driver's clocks.
  cl_ulong latest_time = 0;

 private:
  HandleRecord& begin_record(Object& object, CallStack stack);
  void note_change(const Call& call, const Code& code);
  void note_query(const Call& call);
  void end_svm(Word address);
  [[nodiscard]] Word owner_of_map(const StoredCall& call) const;
  void note_work(const Command& command);
  void note_seen(const Access& access, const Region& region, const Blob& blob);
  void note_results(const Command& command, const Outcome& outcome);
  void note_map(const Command& command);

  std::unique_ptr<Mapping> room_;
  std::size_t room_size_ = 0;
  std::uint64_t commands_held_ = 0;
  // These only save allocating. The first has the call of the command that is being noted, if that is wanted.
  Entry work_ = DeviceWork();
  Entry bytes_ = KnownBytes();
  Content content_;
};

}  // namespace clmimic::fallback

// Which object each recorded handle stands for.
#pragma once

#include "replayer/model/model.hpp"
#include "replayer/script/draft.hpp"
#include "traces/call_reader.hpp"

namespace clmimic::script {

class Names {
 public:
  Names(Draft& draft, const Model& model) : draft_(draft), model_(model) {}

  // Numbers the objects that a call makes or lists, and learns what platforms and devices are called.
  void hear(const RecordedCall& recorded);
  // Those that the call just heard has made, in order.
  [[nodiscard]] std::vector<ObjectId> new_ids() const;
  [[nodiscard]] NameRef new_name() const { return new_.empty() ? nullptr : new_.front().second; }
  // For each of those, once the model has it.
  void bind(Word handle, const Object& object);
  // The model has let go of it. Returns what it was called, if anything.
  ObjectId retire(const Object& object);

  // Null if the handle names nothing, or only an object that was released long ago.
  [[nodiscard]] NameRef find(Word handle) const;
  [[nodiscard]] NameRef find(const Object* object) const;
  [[nodiscard]] ObjectId id_of(const Object* object) const;
  // The same, for a step that is about to name it: if it has yet to be made, it is.
  ObjectId use(Word handle);
  static ObjectId use(const NameRef& name);
  // Whether a kernel's argument with this value was a handle.
  [[nodiscard]] bool is_handle(Word value) const;

  // For a context made from a type. Until the recorder has listed them, they are the likeliest.
  [[nodiscard]] std::vector<Word> devices_of_context(Word context, Word platform, cl_device_type type) const;

 private:
  struct Root {
    Find description;
    Word platform = 0;
    NameRef name;
    std::vector<Word> devices;
  };

  NameRef next_name(ObjectKind kind);
  void add_roots(ObjectKind kind, std::string_view handles, Word platform);
  void hear_answer(const Call& call);

  Draft& draft_;
  const Model& model_;
  std::array<std::uint64_t, static_cast<std::size_t>(ObjectKind::event) + 1> made_{};
  std::vector<std::pair<Word, NameRef>> new_;

  std::unordered_map<Word, Root> roots_;
  std::vector<Word> platforms_;
  std::unordered_map<Word, std::string> context_devices_;
  std::unordered_map<const Object*, NameRef> live_;

  // A program that uses a handle after its release is to do so again. Only the latest of each kind keep their names.
  std::unordered_map<Word, std::weak_ptr<Name>> released_;
  std::array<std::deque<std::pair<Word, NameRef>>, static_cast<std::size_t>(ObjectKind::event) + 1> lately_released_;
};

}  // namespace clmimic::script

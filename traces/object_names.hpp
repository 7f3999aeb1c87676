// The numbers by which people know a process's objects, as in "mem#3", and what its kernels have been given.
//
// Unlike the replayer's model, this is plain data. So it can be stored, and a reader can begin in the middle of a
// trace.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "traces/call_reader.hpp"

namespace clmimic {

struct NamedObject {
  ObjectKind kind = ObjectKind::none;
  // From 1, among those of its kind.
  std::uint64_t number = 0;
  Serial made_by = 0;
  Serial last_used_by = 0;
  std::uint64_t references = 0;
  // A buffer's size, a queue's flags, the number of an event's queue, or the call that last built a program.
  Word detail = 0;
};

struct KnownArgument {
  enum class Kind : std::uint8_t { value, object, local, svm };

  Word index = 0;
  Serial set_by = 0;
  Kind kind = Kind::value;
  // For a value, or an SVM address.
  std::string bytes;
  NamedObject object;
  Word local_size = 0;
};

struct KnownKernel {
  std::string name;
  std::uint64_t program = 0;
  Serial built_by = 0;
  // In the order of their indices.
  std::vector<KnownArgument> arguments;
};

using LaunchTotals = std::map<std::string, std::uint64_t, std::less<>>;

// Whether it counts among its kernel's launches: the driver accepted it, or the process ended inside it.
bool counts_as_launch(const RecordedCall& recorded);

// Its memory is bounded. It forgets objects some time after their release, and the least used of very many live ones.
class ObjectNames {
 public:
  // It must be shown every call once, in order. The other methods then answer for that call.
  void add(const RecordedCall& recorded);

  // Null for a handle that is not known. `find` is for a call's inputs, and `find_made` for what it made.
  [[nodiscard]] const NamedObject* find(Word handle) const;
  [[nodiscard]] const NamedObject* find_made(Word handle) const;
  [[nodiscard]] const KnownKernel* find_kernel(Word handle) const;
  // The kernels that the call was given or made.
  template <typename Visitor>
  void for_each_kernel(const RecordedCall& recorded, Visitor&& visit) const {
    if (const KnownKernel* given = find_kernel(recorded.call.value("kernel"))) {
      visit(*given);
    }
    for (const Arrival& arrival : arrivals_) {
      if (arrival.object.kind == ObjectKind::kernel && arrival.object.made_by == recorded.serial) {
        visit(arrival.kernel);
      }
    }
  }

  // Which of its kernel's launches in this process the call is, from 1. Zero if it is none.
  [[nodiscard]] std::uint64_t launch_number() const { return launch_number_; }
  [[nodiscard]] const LaunchTotals& launches() const { return launches_; }

  template <typename Archive>
  void serialize(Archive& archive) {
    archive(objects_, kernels_, arrivals_, released_, made_, launches_, growth_);
  }

 private:
  // A call may return an address that another thread frees meanwhile, so an object takes it only after the call.
  struct Arrival {
    Word handle = 0;
    Serial from = 0;
    NamedObject object;
    KnownKernel kernel;

    template <typename Archive>
    void serialize(Archive& archive) {
      archive(handle, from, object, kernel);
    }
  };

  void admit_arrivals(Serial now);
  Arrival& announce(const RecordedCall& recorded, ObjectKind kind, Word handle);
  void add_devices(const RecordedCall& recorded);
  void add_created(const RecordedCall& recorded);
  void add_command(const RecordedCall& recorded);
  void count_reference(const RecordedCall& recorded);
  void set_argument(const RecordedCall& recorded);
  [[nodiscard]] KnownKernel new_kernel(const Call& call, std::string_view name) const;
  void forget(Word handle);
  void forget_least_used();

  std::unordered_map<Word, NamedObject> objects_;
  std::unordered_map<Word, KnownKernel> kernels_;
  std::vector<Arrival> arrivals_;
  // The handles and numbers of the latest objects to lose their last reference, which callbacks still use.
  std::deque<std::pair<Word, std::uint64_t>> released_;
  std::array<std::uint64_t, static_cast<std::size_t>(ObjectKind::event) + 1> made_{};
  LaunchTotals launches_;
  // The weight that has been added since the total was last checked.
  std::uint64_t growth_ = 0;
  std::uint64_t launch_number_ = 0;
};

}  // namespace clmimic

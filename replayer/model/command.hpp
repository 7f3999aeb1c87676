// A command from its enqueue to the moment when it runs, which is at once unless a user event holds it back.
#pragma once

#include "replayer/model/fingerprint.hpp"
#include "replayer/model/objects.hpp"
#include "replayer/model/outcome.hpp"

namespace clmimic {

class Model;

struct Access {
  enum class Use : std::uint8_t {
    read,       // A kernel may read it.
    update,     // A kernel may read it and write it.
    store,      // A kernel only writes it, perhaps in part.
    read_back,  // The host gets it.
    borrow,     // The host gets it in order to write over it, so uploads in it need not match.
    discard,    // The same, where the host is promised nothing of it.
    copy_from,  // It goes elsewhere on the device, unseen.
    replace,
  };

  std::shared_ptr<Allocation> allocation;
  Region region;
  Use use = Use::read;
  // For a launch: the argument, or -1 for memory that it reaches through pointers.
  int argument = -1;
  // Otherwise the program did not name it, and it is one of all SVM allocations.
  bool is_direct = true;
  Mask mask;
  Word store_size = 0;
  // Of a store: the part that is sure to be overwritten.
  Range covered;

  [[nodiscard]] bool writes() const { return use == Use::update || use == Use::store || use == Use::replace; }
};

// A native kernel's function, its arguments, and where in them each buffer's address goes.
struct NativeCall {
  Word function = 0;
  std::string arguments;
  std::vector<Word> buffer_offsets;
};

struct Command {
  CallId id{};
  // The key of the call that enqueued it.
  Digest call_key;
  Gates gates;
  std::shared_ptr<Queue> queue;
  std::shared_ptr<Event> event;
  std::vector<Access> accesses;
  // The memory objects that it uses, if it has to wait.
  std::vector<std::shared_ptr<Object>> keeps_alive;

  std::shared_ptr<Kernel> kernel;
  std::shared_ptr<const KernelArguments> arguments;
  // A fill's pattern or colour.
  std::string pattern;
  // The host's end of a transfer.
  std::optional<Region> upload;
  std::optional<Region> download;
  std::shared_ptr<MappedRegion> mapping;

  // On the recorded side, what the recording says of it. On the live side, what is left to do when it runs.
  std::shared_ptr<Outcome> recorded;
  std::vector<Data> recorded_uploads;
  std::unique_ptr<NativeCall> native;
  std::function<void(Command&)> host_work;
  // Among the live commands that have had to wait, from 1, if they are counted.
  std::uint64_t number = 0;
  // A fault rule has failed it, so it does nothing.
  bool is_doomed = false;
};

// Takes in a command that the driver accepted. The caller adds its event, if it has one, to the table.
Command make_command(Model& model, const Call& call, const Digest& call_key);
// Adds a launch's accesses.
void plan_launch(Model& model, const Call& call, Command& command);

// A command as it is about to run.
struct Execution {
  // Stands for all that decides its results.
  Digest key;
  std::vector<Buried> buried;
};

Execution examine(Model& model, const Command& command, Fields* fields = nullptr);

// What lies beneath an access's memory as it is now. `index` is the access's own.
std::vector<Buried> buried_in(const Access& access, std::size_t index);

// Leaves the command's results in memory. `uploads` are the host's bytes for each access that it replaces.
void commit(Model& model, const Command& command, const Digest& key,
            std::span<const std::shared_ptr<const Origin>> uploads);

// "argument 2 ('gain') of kernel 'blur'", "the memory that it reads".
std::string describe_access(const Command& command, const Access& access);
std::string describe_argument(const Kernel& kernel, std::size_t index);

}  // namespace clmimic

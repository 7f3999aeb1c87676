// OpenCL objects as a replay sees them, on the recorded side and on the live one.
//
// An object's identity says how it was made, and nothing of when or by which thread. Objects that were made alike
// have equal identities, and are told apart only by what they come to hold.
#pragma once

#include <functional>
#include <unordered_map>

#include "icd/file.hpp"
#include "icd/gates.hpp"
#include "icd/transfers.hpp"
#include "replayer/model/content.hpp"
#include "replayer/model/program_library.hpp"

namespace clmimic {

namespace values {
class History;
}  // namespace values

class ObjectTable;
struct Context;
struct Outcome;

// A function of the live program's.
struct UserCallback {
  Word function = 0;
  Word user_data = 0;

  template <typename... Values>
  void call(Values... values) const {
    from_word<void (*)(Values..., void*)>(function)(values..., from_word<void*>(user_data));
  }
};

struct Object : std::enable_shared_from_this<Object> {
  explicit Object(ObjectKind of_kind) : kind(of_kind) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  const ObjectKind kind;
  Digest identity;
  Word handle = 0;
  // The program's own. Other objects keep this one alive without counting here.
  Word references = 0;
  std::shared_ptr<Context> context;
  // A device's platform or parent, a queue's device, a memory object's parent, a kernel's program, an event's queue.
  std::shared_ptr<Object> parent;
  // As the creating call gave them.
  std::string properties;
  std::vector<UserCallback> destructor_callbacks;

 private:
  friend class ObjectTable;
  ObjectTable* table_ = nullptr;
  std::shared_ptr<Object> held_by_program_;
};

template <ObjectKind Kind>
struct ObjectOf : Object {
  static constexpr ObjectKind static_kind = Kind;
  ObjectOf() : Object(Kind) {}
};

struct Platform : ObjectOf<ObjectKind::platform> {
  Word devices_seen = 0;
};

struct Device : ObjectOf<ObjectKind::device> {
  // Known only on the recorded side.
  bool is_cpu = false;
};

// Each is known by its place among the others.
inline Digest platform_identity(Word index) { return combine(ObjectKind::platform, index); }
inline Digest root_device_identity(const Digest& platform, Word index) { return combine(platform, index); }

struct Context : ObjectOf<ObjectKind::context> {
  // Empty if the context was made from a type.
  std::vector<std::shared_ptr<Object>> devices;
  UserCallback notify;
};

struct Queue : ObjectOf<ObjectKind::queue> {
  cl_command_queue_properties flags = 0;
  QueueOrder order;
  // A CPU works in CL_MEM_USE_HOST_PTR memory itself. Another device may have a copy, so what the recording saw in the
  // host's memory after one of its commands is what a replay must show, but no result.
  bool is_on_cpu = false;
  // On the live side: it has had a read whose bytes the recording never saw arrive.
  bool lacks_results = false;
  // On the live side: how many commands have run, and how many of them the program has waited for.
  std::uint64_t commands_run = 0;
  std::uint64_t finished_up_to = 0;
};

struct Sampler : ObjectOf<ObjectKind::sampler> {
  cl_bool normalized_coords = CL_TRUE;
  cl_addressing_mode addressing_mode = CL_ADDRESS_CLAMP;
  cl_filter_mode filter_mode = CL_FILTER_NEAREST;
};

struct MappedRegion {
  Word pointer = 0;
  Region host;
  Region device;
  bool is_writable = false;
  // The map has run, and has put recorded bytes there.
  bool was_filled = false;
  // On the live side, for an image.
  std::unique_ptr<Mapping> memory;
};

// The bytes that a buffer, an image or an SVM allocation shares with all that is made from it.
struct Allocation {
  Storage storage;
  Word size = 0;
  Digest identity;
  // Maps of an SVM allocation that have not been ended.
  std::vector<std::shared_ptr<MappedRegion>> svm_mappings;

  // On the recorded side: the last command of each thread that read it, and the last that wrote it.
  struct User {
    std::uint32_t thread;
    bool wrote;
    std::weak_ptr<Outcome> command;
  };
  std::vector<User> users;
  // Kept by a values::Provenance, if the follower has one.
  std::shared_ptr<values::History> history;

  // On the live side: the program's memory that it uses directly, and where maps and SVM pointers lead.
  std::unique_ptr<Watch> watch;
  std::unique_ptr<Mapping> host_copy;
};

struct Memory : ObjectOf<ObjectKind::memory> {
  ~Memory() override;

  std::shared_ptr<Allocation> allocation;
  MemoryLayout layout;
  cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
  cl_mem_flags flags = 0;
  cl_image_format format{};
  cl_image_desc description{};
  // With CL_MEM_USE_HOST_PTR, where all of it is.
  std::optional<Region> host;
  bool is_in_svm = false;
  std::vector<std::shared_ptr<MappedRegion>> mappings;
};

struct Program : ObjectOf<ObjectKind::program> {
  // Its source or IL.
  std::string text;
  bool has_source = false;
  // What it was made from, with any specialisation constants and the builds so far.
  Digest code;
  std::shared_ptr<const Build> build;
  // It was loaded from a binary that a recorded build made, and building it changes nothing.
  bool is_reloaded = false;
  std::string options;
  // Empty for all the context's.
  std::vector<std::shared_ptr<Object>> devices;
  // On the live side: CL_PROGRAM_BINARY_SIZES as the program last got it, and so the room that it has made.
  std::string binary_sizes_told;
  // Stands for its program-scope variables.
  Digest variables;
};

struct Argument {
  enum class Kind : std::uint8_t { unset, value, local, memory, svm, object };

  Kind kind = Kind::unset;
  std::string bytes;
  // Local memory's size, or a pointer's offset in its allocation.
  Word number = 0;
  // The handle or the SVM pointer.
  Word given = 0;
  Digest identity;
  // A kernel does not keep its arguments alive.
  std::weak_ptr<Object> object;
  std::shared_ptr<Allocation> allocation;
  Region region;
  cl_mem_flags flags = 0;
  bool holds_svm_pointers = false;
};

struct KernelArguments {
  std::vector<Argument> by_index;
  // From clSetKernelExecInfo.
  std::vector<std::shared_ptr<Allocation>> indirect;
};

struct Kernel : ObjectOf<ObjectKind::kernel> {
  std::string name;
  std::shared_ptr<const Build> build;
  const std::vector<KernelParameter>* parameters = nullptr;
  // Shared with commands that have yet to run, and copied before it changes.
  std::shared_ptr<KernelArguments> arguments = std::make_shared<KernelArguments>();

  [[nodiscard]] Word local_bytes() const;
};

struct Event : ObjectOf<ObjectKind::event> {
  ~Event() override;

  cl_command_type type = CL_COMMAND_USER;
  Gates gates;
  // A user event's own.
  std::shared_ptr<Gate> gate;
  // Null until its command has run.
  std::shared_ptr<Outcome> outcome;
  bool is_recorded = false;

  // On the live side: the furthest status that the program has seen, and callbacks that wait for the command.
  cl_int status_seen = CL_QUEUED;
  std::uint64_t place_in_queue = 0;
  bool lacks_results = false;
  std::vector<std::function<void()>> when_run;
};

class ObjectTable {
 public:
  ObjectTable() = default;
  ObjectTable(const ObjectTable&) = delete;
  ObjectTable& operator=(const ObjectTable&) = delete;
  ~ObjectTable();

  [[nodiscard]] Object* find(Word handle) const {
    const auto found = objects_.find(handle);
    return found == objects_.end() ? nullptr : found->second;
  }
  template <typename Type>
  [[nodiscard]] Type* find(Word handle) const {
    Object* object = find(handle);
    return object != nullptr && object->kind == Type::static_kind ? static_cast<Type*>(object) : nullptr;
  }
  template <typename Type>
  [[nodiscard]] std::shared_ptr<Type> share(Word handle) const {
    Type* object = find<Type>(handle);
    if (object == nullptr) {
      return nullptr;
    }
    // Copying is cheaper than locking a weak pointer.
    return object->held_by_program_ ? std::shared_ptr<Type>(object->held_by_program_, object)
                                    : std::shared_ptr<Type>(object->shared_from_this(), object);
  }

  // Gives the program its first reference. An object that had the handle before is lost to the program.
  void add(Word handle, std::shared_ptr<Object> object);
  static void retain(Object& object);
  static void release(Object& object);

  std::function<void(Object&)> on_destruction;

 private:
  friend struct Object;

  std::unordered_map<Word, Object*> objects_;
};

// "a buffer of 4,096 bytes", "kernel 'blur'".
std::string describe(const Object* object);

}  // namespace clmimic

// A recorded process as steps that one thread takes in order. No step holds a recorded address or handle.
//
// Each object and block is made by a step before any other names it, and none names it after its Forget. Only a program
// may be made twice, if it is built again from another text. Every Address and Span lies within its block, and every
// array has as many elements as its count says.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "replayer/values/history.hpp"
#include "traces/records.hpp"

namespace clmimic::script {

// As NVIDIA's -9999 is, which tells of a fault on the device.
constexpr bool is_vendor_error(cl_int status) { return status <= -9000; }

struct ObjectId {
  ObjectKind kind = ObjectKind::none;
  // As `show` prints it, from 1 in each kind. Zero is a null handle.
  std::uint64_t number = 0;
  // The script needs it and the program had none. These are numbered apart.
  bool is_added = false;

  explicit operator bool() const { return number != 0; }
  auto operator<=>(const ObjectId&) const = default;
};

// Host memory from an Allocate, an SVM allocation, or a mapped region. They are numbered together from 1.
using BlockId = std::uint64_t;

struct Address {
  BlockId block = 0;
  Word offset = 0;
};

// Eight bytes of data that stand for a handle or a pointer, and are to be replaced by the new one.
struct Patch {
  Word offset = 0;
  std::variant<ObjectId, Address> value;
};

// Rows of bytes in a block.
struct Span {
  enum class Pitches : std::uint8_t {
    own,
    // Those that clEnqueueMapImage gave for this block replace the region's.
    mapped,
    // The same for a 1D array, whose rows lie the slice pitch apart.
    mapped_layers,
  };

  BlockId block = 0;
  // Its start is an offset in the block.
  Region region;
  Pitches pitches = Pitches::own;
};

// What to pass for one parameter.
struct Operand {
  enum class Kind : std::uint8_t {
    number,   // `number`. A null pointer of any type is the number 0; callbacks are always null.
    object,   // `object`, which may have been released, if the program used it so.
    address,  // `address`.
    bytes,    // A pointer to `bytes` with `patches` applied. Text has no terminator here, and needs one.
    source,   // A pointer to one pointer to the text in `bytes`.
    output,   // A pointer to `number` bytes of room.
  };

  Kind kind = Kind::number;
  Word number = 0;
  ObjectId object = {};
  Address address = {};
  std::string bytes = {};
  std::vector<Patch> patches = {};
};

// A platform or a root device is about to be used for the first time. A device comes after its platform.
struct Find {
  ObjectId object;
  // Null for a platform.
  ObjectId platform;
  // Its place among the recorded platforms, or among all the devices of its platform.
  Word index = 0;
  cl_device_type type = 0;
  // As the driver gave them, so not yet printable.
  std::string name;
  std::string vendor;
};

// Zeroed host memory. For a call that failed it may be far larger than what is ever touched.
struct Allocate {
  BlockId block = 0;
  Word size = 0;
  Word alignment = 0;
};

// Puts recorded bytes in memory.
struct Put {
  Span to;
  // The bytes are `to.region.size()` of the blob's, from `offset` on. A dropped blob reads as zeros.
  Blob blob;
  Word offset = 0;
  // For SVM pointers among them, at offsets from the first.
  std::vector<Patch> patches = {};
};

struct Issue {
  CallId id{};
  // The recorded call that this is, or that it helps to stand in for.
  Serial serial = 0;
  // For a wait that takes the place of another function, that function.
  std::optional<CallId> stands_for = {};
  // The program did not make it. It has no status to match.
  bool is_added = false;
  // One for each parameter.
  std::vector<Operand> operands = {};

  // What the recorded call gave. Nothing if it never returned, or if a callback told of its result.
  std::optional<cl_int> status = {};
  bool never_returned = false;
  // Its queue had been released, or was none, which explains CL_INVALID_COMMAND_QUEUE better than a fault does.
  bool has_invalid_queue = false;
  // It failed, so the trace lacks the bytes that it was to upload, and zeros take their place.
  bool lacks_input = false;

  // The returned object, or those of the output array in order. Empty if the recorded call made none.
  std::vector<ObjectId> made = {};
  ObjectId event = {};
  // What a map or clSVMAlloc returns.
  BlockId block = 0;
  // Of a build: the options that were left out although they may matter, fit for a terminal.
  std::vector<std::string> dropped_options = {};
  // What clSetKernelArg sets, if ScriptOptions asks for results to be described.
  std::shared_ptr<const values::TypedParameter> parameter = {};

  // The function that messages name.
  [[nodiscard]] CallId named_call() const { return stands_for.value_or(id); }
};

// A result is ready in memory. There is none for bytes that the trace lacks or has dropped.
struct Expect {
  Span at;
  // Of `at.region.size()` bytes.
  Blob blob;
  // For SVM pointers among them.
  std::vector<Patch> patches = {};

  // The command that gave it: a read or a map, or any that wrote CL_MEM_USE_HOST_PTR memory.
  Serial serial = 0;
  CallId call{};
  // Where the bytes came from: a memory object, or else SVM. The region is in the root object or the allocation.
  ObjectId memory = {};
  Region origin = {};
  // The types and last writers of the bytes, if ScriptOptions asks for them.
  values::Runs runs = {};
};

// A command has ended, and the program still holds its event.
struct ExpectStatus {
  ObjectId event;
  cl_int status = CL_COMPLETE;
  Serial serial = 0;
  CallId call{};
};

// No later step names it. A block from an Allocate can now be freed; for the rest there is nothing to call.
struct Forget {
  std::variant<ObjectId, BlockId> what;
};

using Step = std::variant<Find, Allocate, Put, Issue, Expect, ExpectStatus, Forget>;

}  // namespace clmimic::script

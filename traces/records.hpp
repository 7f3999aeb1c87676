// The inner layer of a trace: the records in a process's segments.
//
// Calls are numbered by the order of their Begin records. A later record names its call by `calls_since`: how many
// others have begun since that one did.
#pragma once

#include <variant>

#include "icd/call.hpp"
#include "traces/blob.hpp"

namespace clmimic {

using Serial = std::uint64_t;

// Followed by the call's number and its inputs.
struct Begin {
  std::uint32_t thread = 0;
  // A query that the recorder made itself, so that a replay can answer more than the program asked.
  bool by_recorder = false;
  std::uint64_t nanoseconds_since_last = 0;
};

// Followed by the call's number, its result and its outputs.
struct End {
  Serial calls_since = 0;
  std::uint64_t nanoseconds = 0;
  // The driver ran one of the program's callbacks inside the call, on the same thread.
  bool called_back = false;
  // A Completion or an event's Callback is to come.
  bool more_follows = false;
};

enum class Purpose : std::uint8_t {
  upload,
  download,
  overwritten,  // A download that a later one replaced before the program could look.
  host_change,  // What the program put in watched memory, with no call.
  host_result,  // What the device left in watched memory.
  source,
  header,
  binary,
  il,
  kernel_name,
};

struct Data {
  Serial calls_since = 0;
  Purpose purpose{};
  // For watched memory, the memory object or SVM allocation. Otherwise the place in the call's list, if it has one.
  Word object = 0;
  Word offset = 0;
  std::string name;
  Blob blob;
  // For a header: Header::inclusions.
  std::string inclusions{};  // NOLINT(readability-redundant-member-init): so that it may be left out
};

constexpr std::size_t profiling_points = 5;

struct Completion {
  Serial calls_since = 0;
  cl_int status = CL_COMPLETE;
  // From CL_PROFILING_COMMAND_QUEUED on, as many as the driver gave.
  std::vector<cl_ulong> times;
};

enum class CallbackKind : std::uint8_t { event, notification, build, destructor, svm_free, native_kernel };

// Names the call that registered the callback.
struct Callback {
  Serial calls_since = 0;
  CallbackKind kind{};
  std::uint32_t thread = 0;
  cl_int status = 0;
  std::string text;
  std::string private_info;
};

// Opens the records of a process that inherited OpenCL objects: its history starts with that of its parent.
struct Fork {
  std::uint32_t parent = 0;
  std::uint64_t records = 0;
  std::uint64_t commands = 0;
};

// The process called exit.
struct Exit {
  std::int32_t status = 0;
};

// A record's type in the file is its index here.
using Record = std::variant<Begin, End, Data, Completion, Callback, Fork, Exit>;

using RecordBuffer = fmt::memory_buffer;

// `call` is needed for a Begin and an End. The result, which starts with its length, lies in `buffer`.
std::string_view encode_record(const Record& record, const Call* call, RecordBuffer& buffer);

// The first record of `records` with its length, which is taken off them. Throws a Failure if it is malformed.
std::string_view take_record(std::string_view& records);

// Decodes all but the call of a Begin or an End, and returns the bytes that hold that.
std::string_view decode_record(std::string_view bytes, Record& record);
void decode_inputs(std::string_view bytes, Call& call);
// Replaces `call` if it is of another kind, as when only the result is wanted.
void decode_outputs(std::string_view bytes, Call& call);

}  // namespace clmimic

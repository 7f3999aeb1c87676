// What the log holds: all that is needed to make a replay's objects again, with their contents.
//
// Each entry stands alone, so that any can be left out. A launch has all its arguments, and nothing has a wait list,
// because commands are logged in the order in which they ran. Handles and SVM addresses are the program's. An
// allocation is known by the address of the model's object for it.
#pragma once

#include <variant>

#include "icd/findings/call_stack.hpp"
#include "replayer/fallback/stored_call.hpp"
#include "replayer/model/objects.hpp"

namespace clmimic::fallback {

// Of any object but an event. A kernel is always made by name, because drivers list a program's in any order.
struct Creation {
  CallStack stack{};
  StoredCall call;
  // Only sub-devices come several at once.
  std::vector<Word> made;
  std::vector<std::string> code;
  // A memory object's bytes, if it has its own, or a program's variables.
  Word allocation = 0;
  // How far the memory at `host_ptr` reaches.
  Word host_size = 0;
  // Its bytes are in the program's memory, or in SVM.
  bool is_on_host = false;
};

// A build, or another call that changes the object which it names first.
struct Change {
  CallStack stack{};
  StoredCall call;
  cl_int status = CL_SUCCESS;
  // If the build read files, which may since have gone: those, and all that leads to them.
  std::vector<Header> headers;
  std::vector<Header> embedded;
  std::string source;
};

struct Destruction {
  Word handle = 0;
};

struct SvmCreation {
  CallStack stack{};
  Word context = 0;
  cl_svm_mem_flags flags = 0;
  Word size = 0;
  Word alignment = 0;
  Word address = 0;
  Word recorded_address = 0;
  Word allocation = 0;
};

struct SvmDestruction {
  Word address = 0;
};

struct SavedArgument {
  Argument::Kind kind = Argument::Kind::unset;
  // A handle, an SVM pointer or the size of local memory.
  Word word = 0;
  std::string bytes;
  // Pointers in `bytes` are the recording's.
  bool holds_svm_pointers = false;
  // The object was destroyed after the argument was set.
  bool is_gone = false;
};

void save_arguments(const KernelArguments& arguments, std::vector<SavedArgument>& saved);

struct Touch {
  Word allocation = 0;
  Region region;
  bool reads = false;
  bool writes = false;
  // The part of the region that is sure to be overwritten.
  Range replaced;
};

// A launch, a copy or a fill.
struct DeviceWork {
  CallStack stack{};
  StoredCall call;
  std::vector<SavedArgument> arguments;
  std::vector<Touch> touches;
};

// The program uploaded these bytes, or has seen them in the recording.
struct KnownBytes {
  Word allocation = 0;
  Region region;
  Blob blob;
  // Of the region and the blob alike.
  std::vector<Range> parts;
};

// A read whose bytes the recording lacks, so that the program has yet to get them.
struct OwedRead {
  Word allocation = 0;
  Region region;
  Region host;
  // Of what was there. If that has changed, the program has put the memory to another use.
  Digest host_digest;
};

Digest digest_of_host(const Region& host);

using Entry =
    std::variant<Destruction, Creation, Change, SvmCreation, SvmDestruction, DeviceWork, KnownBytes, OwedRead>;

}  // namespace clmimic::fallback

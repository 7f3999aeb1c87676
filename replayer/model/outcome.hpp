// What one recorded command did.
#pragma once

#include "replayer/model/content.hpp"
#include "traces/records.hpp"

namespace clmimic {

// Uploaded bytes beneath the output of a kernel that only stores. Whether they matter depends on whether the kernel
// overwrote them, so they are compared apart from the command's key.
struct Buried {
  // Which of the command's accesses, and where in it.
  std::size_t access = 0;
  Piece piece;
  // The output that lies on top, and the piece's offset in it.
  std::shared_ptr<const Origin> cover;
  Word offset_in_cover = 0;
};

struct Outcome : std::enable_shared_from_this<Outcome> {
  Digest key;
  Serial serial = 0;
  std::uint32_t thread = 0;
  CallId call{};
  // See Queue::is_on_cpu.
  bool was_on_cpu = false;
  std::vector<Buried> buried;
  // For each result in watched memory, what lies beneath it once the command has run.
  std::vector<std::vector<Buried>> buried_after;
  // Other threads' commands that used the same memory earlier.
  std::vector<std::weak_ptr<Outcome>> follows;

  // Downloads, and what was left in watched memory. In each, `object` is the index of the access.
  std::vector<Data> results;
  // It was a read, and the recording ends without its bytes.
  bool lacks_results = false;
  cl_int status = CL_COMPLETE;
  std::array<std::optional<cl_ulong>, profiling_points> times;

  // The answers that polls got, without those that only repeated the one before with no command in between.
  std::vector<cl_int> polls;
  std::size_t next_poll = 0;
  Serial command_before_last_poll = 0;
  // The recording has let go of the event, so nothing more will be learnt.
  bool is_final = false;

  bool is_taken = false;
  // The next one that waits under the same key.
  Outcome* next_alike = nullptr;
};

}  // namespace clmimic

// What the driver answered to one call.
#pragma once

#include <memory>

#include "replayer/model/model.hpp"
#include "traces/call_reader.hpp"

namespace clmimic {

struct Answer {
  cl_int status = CL_SUCCESS;
  // Otherwise the process ended inside the call.
  bool finished = true;
  bool called_back = false;
  // An SVM allocation's address. Of other handles and pointers, 1 unless they were null.
  Word returned = 0;

  // What the output parameters got. A platform or a device stands there as the low half of its identity.
  std::string array;
  std::optional<Word> count;
  std::vector<std::string> values;
  // Kernels' names, binaries, or what new SVM held.
  std::vector<Data> data;

  std::optional<cl_int> callback_status;
  std::vector<Callback> notifications;

  // Whether one can be given in place of the other.
  [[nodiscard]] bool is_like(const Answer& other) const;
  // For a query: whether `array` is all there is to say.
  [[nodiscard]] bool is_whole(const CallSpec& spec) const;
};

using AnswerRef = std::shared_ptr<const Answer>;

void read_answer(const Model& model, const RecordedCall& recorded, Answer& answer);

// The kind of object that a query answers with, if any.
ObjectKind objects_in_answer(const Call& query);

// A query's key with the room that the program gave, which decides between an answer, a size and an error.
Digest exact_query_key(const Call& query, const Digest& key);

// Flushes, waits and reference counting may come more or less often than in the recording. So they are known by
// the last command that their thread ran, and an error among them stays with the command that led to it.
bool follows_its_thread(const CallSpec& spec);

}  // namespace clmimic

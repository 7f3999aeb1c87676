// Calls to whichever driver their handles belong to, with no loader in between.
#pragma once

#include <string>
#include <vector>

#include "icd/call.hpp"

namespace clmimic::rerun {

struct Answer {
  cl_int status = CL_SUCCESS;
  // A handle or a pointer.
  Word returned = 0;
};

// As a loader would, it refuses a call whose first handle is null. It provides errcode_ret itself.
Answer call_driver(CallId id, Arguments arguments);

template <typename... Values>
Answer call_driver(CallId id, Values... values) {
  return call_driver(id, Arguments{to_word(values)...});
}

// The whole answer to a clGet*Info query, or nothing. `subject` is the arguments before the room for the answer.
std::string ask_driver(CallId id, std::initializer_list<Word> subject);

void release(ObjectKind kind, Word handle);

// The same as call_driver, except that a new buffer, image or SVM allocation is filled with one byte.
Answer call_with_filled_memory(CallId id, Arguments arguments, char filler);

}  // namespace clmimic::rerun

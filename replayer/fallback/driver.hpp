// The simulator's library, and the calls that a takeover makes to it.
#pragma once

#include <unordered_map>

#include "icd/takeover.hpp"
#include "replayer/fallback/entries.hpp"

namespace clmimic::fallback {

class Driver {
 public:
  // Throws a Failure if the library is missing, or refuses its settings.
  explicit Driver(const TakeoverHost& host);

  // These take the replayer's call stacks.
  CallStack import(CallStack stack);
  void call_from(CallStack stack) { takeover.impose_stack(import(stack)); }

  template <typename... Values>
  CallOutcome call(CallId id, Values... values) const {
    return attempt(takeover.calls(), spec_of(id), {to_word(values)...});
  }
  // What it makes gets these handles; see Takeover::impose_handles.
  CallOutcome issue(const StoredCall& call, std::span<const Word> handles = {}) const;

  void retain(ObjectKind kind, Word handle) const;
  void release(ObjectKind kind, Word handle) const;
  // The argument has the simulator's handles and addresses.
  [[nodiscard]] cl_int set_argument(Word kernel, std::size_t index, const SavedArgument& argument) const;
  // Each is empty if the query fails.
  [[nodiscard]] std::string program_info(Word program, cl_program_info query) const;
  [[nodiscard]] std::string build_info(Word program, Word device, cl_program_build_info query) const;
  // Of all its devices, as indented lines.
  [[nodiscard]] std::string build_log(Word program) const;
  // The answer to one of a program's queries that gives a word for each device.
  [[nodiscard]] std::vector<Word> program_list(Word program, cl_program_info query) const;

  Takeover& takeover;

 private:
  template <typename... Values>
  std::string ask(CallId id, Values... question) const;

  std::unordered_map<CallStack, CallStack> stacks_;
};

// For a call that the recorded driver accepted.
std::string refusal_text(CallId id, cl_int status);

}  // namespace clmimic::fallback

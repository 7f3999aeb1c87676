// What the profile made of the call that this thread is in. The reactions themselves are declared in result.hpp.
#pragma once

#include <functional>

#include "icd/journal.hpp"
#include "sim/runtime/core/result.hpp"
#include "sim/vendor/conduct.hpp"

namespace clmimic::sim {

// Only a call that has conditions to meet, or a journal to go into, has one. It is in force while it lives.
class CallNotes {
 public:
  explicit CallNotes(CallId id);
  CallNotes(const CallNotes&) = delete;
  CallNotes& operator=(const CallNotes&) = delete;
  ~CallNotes();

  CallId call;
  // The simulator is asking itself something, so a broken rule is no more than an error.
  bool is_own_query = false;
  // Those whose conditions the call meets.
  std::vector<const ConditionalRule*> conditional_rules;
  // Told of a crash or a hang just before it happens.
  std::function<void(Journal::Entry::Kind, std::string_view answer)> on_end;

  // Why the call failed, or else why it passed although the specification refuses it. Empty if neither.
  std::string reason;
  std::optional<Rule> broken_rule;

 private:
  CallNotes* outer_;
};

// Whether the current call is the simulator's, and not the program's.
bool is_own_query();

// As `react`. `reason` is for people: it names the part of the profile, and its evidence.
Status react_for(Reaction reaction, std::string_view reason);

}  // namespace clmimic::sim
